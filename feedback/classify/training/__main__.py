"""Rebuild the classifier's weights from the data sets in $PRECEDENT_CORPUS/labelled and the examples in this folder."""

import argparse
import os
from pathlib import Path

from feedback.classify.training.dataset import load_examples
from feedback.classify.training.fit import fit
from feedback.classify.training.validate import cross_validate
from feedback.classify.weights import WEIGHTS_FILE


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m feedback.classify.training", description=__doc__)
    parser.add_argument("--validate", action="store_true", help="print cross-validated figures and write nothing")
    options = parser.parse_args()
    corpus = os.environ.get("PRECEDENT_CORPUS")
    if not corpus:
        parser.error("set PRECEDENT_CORPUS to the folder that holds labelled/")
    try:
        examples = load_examples(Path(corpus, "labelled"))
    except OSError as error:
        parser.error(f"cannot read {error.filename}: {error.strerror}")

    if options.validate:
        print(*cross_validate(examples), sep="\n")
    else:
        fit(examples).save(WEIGHTS_FILE)
        print(f"Fitted {len(examples)} examples and wrote {WEIGHTS_FILE}")


if __name__ == "__main__":
    main()

"""Builds the lexicon from our own examples and a set of ordinary review comments. No history goes into it."""

import json
from pathlib import Path

import numpy as np
import yaml

from feedback.detect.engine import tokens
from feedback.detect.engine.arrays import count_terms, unit
from feedback.detect.engine.encoding import sentence_vectors
from feedback.detect.engine.weights import LEXICON_FILE, lexicon
from feedback.text.cleaning import clean
from feedback.text.embedding import embed

MIN_COMMENTS = 10  # A rarer term is as good as unknown.


def write_lexicon(comments_file: Path) -> None:
    with comments_file.open(encoding="utf-8") as lines:
        comments = [clean(json.loads(line)["body"]) for line in lines]
    centre = embed([tokens.plain(each) for comment in comments for each in tokens.sentences(comment)]).mean(axis=0)
    prototypes = [[name, *wordings] for name, wordings in _examples("requests.yml").items()]
    requests = sentence_vectors([each for prototype in prototypes for each in prototype], centre)
    prototype_starts = np.cumsum([0, *map(len, prototypes)])[:-1]
    chatter = [each for sentences in _examples("chatter.yml").values() for each in sentences]
    terms, holders = np.unique(count_terms(map(tokens.terms, comments), "words").indices, return_counts=True)
    is_common = holders >= MIN_COMMENTS
    np.savez_compressed(
        LEXICON_FILE,
        centre=centre,
        requests=requests.astype(np.float16),
        prototype_starts=prototype_starts,
        prototypes=unit(np.add.reduceat(requests, prototype_starts)).astype(np.float16),
        chatter=sentence_vectors(chatter, centre).astype(np.float16),
        common_terms=terms[is_common],
        common_shares=(holders[is_common] / len(comments)).astype(np.float16),
    )
    lexicon.cache_clear()


def _examples(name: str) -> dict[str, list[str]]:
    return dict(yaml.safe_load(Path(__file__).with_name(name).read_text(encoding="utf-8")))

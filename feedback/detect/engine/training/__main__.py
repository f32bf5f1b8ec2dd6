"""python -m feedback.detect.engine.training [--comments FILE] [--write] HISTORY HISTORY..."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

from feedback.detect.engine.corpus import Corpus
from feedback.detect.engine.detection import ranked_clusters
from feedback.detect.engine.training.fitting import TrainingSet, fit, training_set
from feedback.detect.engine.training.histories import History, read_history
from feedback.detect.engine.training.lexicon import write_lexicon
from feedback.detect.engine.weights import WEIGHTS_FILE, EngineWeights

Figures = dict[str, float]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m feedback.detect.engine.training")
    parser.add_argument("histories", nargs="+", type=Path, help="folders of exports, each with a conventions.json")
    parser.add_argument("--comments", type=Path, help="rebuild the lexicon first, from JSON Lines with a `body`")
    parser.add_argument("--write", action="store_true", help="ship the weights that are fitted on all the histories")
    options = parser.parse_args()
    if len(options.histories) < 2:
        parser.error("give at least two histories, so that one can be held out")
    for file in [*(folder / "conventions.json" for folder in options.histories), options.comments]:
        if file and not file.is_file():
            parser.error(f"{file} does not exist")
    if options.comments:
        write_lexicon(options.comments)
    training_sets = [training_set(read_history(folder)) for folder in options.histories]
    held_out = [fit([other for other in training_sets if other is not each]) for each in training_sets]
    _report("Fitted on the other histories", training_sets, held_out, slice(1))
    _report("The same, as means over samples of each history's PRs", training_sets, held_out, slice(1, None))
    weights = fit(training_sets)
    _report("Fitted on all", training_sets, [weights] * len(training_sets), slice(1))
    if options.write:
        WEIGHTS_FILE.write_text(json.dumps(asdict(weights), indent=2) + "\n")


def _report(title: str, training_sets: list[TrainingSet], weights: list[EngineWeights], parts: slice) -> None:
    rows = {
        each.history.name: _mean([_measure(each.history, part, fitted) for part in each.corpora[parts]])
        for each, fitted in zip(training_sets, weights, strict=True)
    }
    print(title)
    for name, figures in [*rows.items(), ("mean", _mean(list(rows.values())))]:
        print(f"  {name:20}", *(f"{figure} {value:.2f}" for figure, value in figures.items()), sep="  ")


def _measure(history: History, part: Corpus, weights: EngineWeights) -> Figures:
    ranked = ranked_clusters(part, weights)
    return history.figures([part.markers[row] for row in each.cluster.rows] for each in ranked)


def _mean(rows: list[Figures]) -> Figures:
    return {name: fmean(row[name] for row in rows) for name in rows[0]}


if __name__ == "__main__":
    main()

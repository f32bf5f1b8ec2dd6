"""What each convention of a real history gathers when it is stated as a rule. With `-s` it prints the figures."""

import json

import pytest

from feedback.detect import engine
from feedback.detect.engine.training.histories import read_history
from feedback.detect.stated import stated_seed
from feedback.markers import comment_of
from tests.requirements import corpus_folder


@pytest.mark.slow
@pytest.mark.parametrize(("name", "floor"), [("cython", 0.55), ("nvim-lspconfig", 0.8), ("bitcoin-gui", 0.75)])
def test_precision_holds_its_floor(name, floor):
    history = read_history(corpus_folder() / name)
    conventions = json.loads((corpus_folder() / name / "conventions.json").read_bytes())["conventions"]
    gathered = engine.detect(history.markers, [stated_seed(each["rule"]) for each in conventions]).gathered
    found = [{comment_of(member.key)[1] for member in members} & history.judged.keys() for members in gathered]
    right = [len(comments & wanted) for comments, wanted in zip(found, history.conventions, strict=True)]
    precision, recall = sum(right) / sum(map(len, found)), sum(right) / sum(map(len, history.conventions))
    print(f"{name}: precision {precision:.2f}, recall {recall:.2f}, {sum(map(bool, right))} of {len(right)} rules")
    assert precision >= floor
    assert sum(map(bool, right)) >= 0.45 * len(right)

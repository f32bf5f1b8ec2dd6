import json

import pytest
from sklearn.metrics import f1_score

from feedback.categories import NONE
from feedback.classify import classify_many
from tests.requirements import corpus_folder


def json_lines(file):
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def categories_of(rows):
    answers = classify_many([row["body"] for row in rows], paths=[row["path"] for row in rows])
    return [answer.category for answer in answers]


@pytest.mark.parametrize(("name", "floor"), [("awesome-reviewers-test", 0.71), ("crc-py", 0.535)])
def test_macro_f1_holds_its_floor(name, floor):
    rows = json_lines(corpus_folder() / "labelled" / f"{name}.jsonl")
    labels = [row["category"] for row in rows]
    assert f1_score(labels, categories_of(rows), labels=sorted(set(labels)), average="macro") >= floor


@pytest.mark.parametrize("history", ["cython", "nvim-lspconfig", "bitcoin-gui"])
def test_requests_that_reviewers_repeat_are_seldom_taken_for_none(history):
    folder = corpus_folder() / history
    conventions = json.loads((folder / "conventions.json").read_text(encoding="utf-8"))["conventions"]
    ids = {comment for convention in conventions for comment in convention["comments"]}
    categories = categories_of([row for row in json_lines(folder / "review_comments.jsonl") if row["id"] in ids])
    assert categories.count(NONE) / len(categories) <= 0.015

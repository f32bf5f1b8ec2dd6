import json
import os
import subprocess
import sys

import pytest

from feedback.categories import CATEGORIES, NONE
from feedback.classify.model import classify_with
from feedback.classify.training.dataset import load_examples
from feedback.classify.training.fit import fit
from feedback.classify.weights import Weights


@pytest.fixture
def labelled(tmp_path):
    review = {"body": "Reticulate the splines", "path": "a.py", "repository": "owner/name", "category": "performance"}
    unlabelled = review | {"body": "Frobnicate it", "category": None}
    (tmp_path / "awesome-reviewers.jsonl").write_text(f"{json.dumps(review)}\n{json.dumps(unlabelled)}\n")
    (tmp_path / "aacr-bench.jsonl").write_text("")
    return tmp_path


def test_examples_are_the_labelled_comments_and_ours_for_every_label(labelled):
    examples = load_examples(labelled)
    assert [example.text for example in examples if example.source != "written"] == ["Reticulate the splines"]
    assert {example.label for example in examples if example.source == "written"} == {*CATEGORIES, NONE}


def test_fitted_weights_classify_after_saving_and_loading(labelled):
    fit(load_examples(labelled)[::3]).save(labelled / "weights.npz")
    weights = Weights.load(labelled / "weights.npz")
    texts = ["Could this have a unit test?", "Lovely, thanks!", "Pick a clearer name"]
    answers = classify_with(weights, texts, CATEGORIES, [""] * 3)
    assert [answer.category for answer in answers] == ["testing", NONE, "naming"]


def test_rebuilding_without_the_data_sets_names_the_missing_file(tmp_path):
    command = [sys.executable, "-m", "feedback.classify.training"]
    result = subprocess.run(
        command, env=os.environ | {"PRECEDENT_CORPUS": str(tmp_path)}, capture_output=True, text=True
    )
    assert result.returncode == 2
    assert f"cannot read {tmp_path / 'labelled' / 'awesome-reviewers.jsonl'}" in result.stderr

"""The product on real review histories."""

import io
import json
import subprocess
import sys
from statistics import mean

import pytest
from django.core.management import call_command

from benchmarks.figures import HISTORIES
from benchmarks.replays import placebo, replay_by_month
from feedback.detect.service import request_detection
from feedback.models import Repository
from promotions.decisions.service import reject
from tests.builders import LEAD, advance
from tests.requirements import corpus_folder

pytestmark = [pytest.mark.slow, pytest.mark.django_db]

# Just under what the shipped weights reach; docs/detection.md has the figures.
FLOORS = {
    "precision_at_10": 0.63,
    "recall_at_50": 0.42,
    "specific_in_20": 5.5,
    "specific_recall_at_50": 0.41,
    "evidence_coverage": 0.58,
}


def patterns_after(*command):
    output = io.StringIO()
    call_command(*command, stdout=io.StringIO(), stderr=io.StringIO())
    call_command("patterns", command[1], "--json", stdout=output)
    Repository.objects.all().delete()
    return [row | {"id": None, "url": None} for row in json.loads(output.getvalue())]


def scored(patterns, folder):
    scorer = corpus_folder().parent / "score"
    if not scorer.exists():
        pytest.skip("there is no scorer beside the histories")
    command = [sys.executable, scorer, "patterns", folder]
    return json.loads(
        subprocess.run(command, input=json.dumps(patterns), capture_output=True, text=True, check=True).stdout
    )


def test_import_and_sync_give_the_same_patterns_and_their_quality_holds(github, settings):
    settings.GITHUB_TOKEN = "standin"
    scores = []
    for folder, name in HISTORIES.items():
        folder = corpus_folder() / folder
        github.load(name, folder)
        imported = patterns_after("import_history", name, folder)
        assert patterns_after("sync", name) == imported
        scores.append(scored(imported, folder))
    for figure, floor in FLOORS.items():
        assert mean(score[figure] for score in scores) >= floor, scores


def test_month_by_month_no_decided_pattern_changes_and_no_rejected_one_returns():
    result = replay_by_month("neovim/nvim-lspconfig", corpus_folder() / "nvim-lspconfig")
    assert len(result.rejected) >= 10
    assert (result.changed, result.returned) == (set(), set())


def test_deciding_on_patterns_leaves_the_other_open_ones_as_they_were():
    call_command(
        "import_history", "cython/cython", corpus_folder() / "cython", stdout=io.StringIO(), stderr=io.StringIO()
    )
    repository = Repository.objects.get()
    ranked = list(repository.patterns.filter(strength="open").ranked())

    def evidence():
        return {each.pk: set(each.evidence.values_list("marker__key", flat=True)) for each in ranked[1::2]}

    before = evidence()
    for pattern in ranked[::2]:
        reject(pattern, "No.", LEAD)
    request_detection(repository)
    advance(repository)
    assert evidence() == before


def test_detected_patterns_are_not_flattered():
    corpus_folder()
    replayed, ours, naive, falls_missed = (figure.value for figure in placebo())
    assert replayed >= 50
    assert ours <= 10 < naive
    assert falls_missed <= 20

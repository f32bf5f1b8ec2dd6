import json

import pytest

from feedback.collect.importing import read_for, sources_in, store_history
from feedback.models import Repository
from feedback.outcomes.service import update_outcomes
from tests.requirements import corpus_folder


@pytest.mark.slow
@pytest.mark.django_db
@pytest.mark.parametrize(("name", "least_recall"), [("cython/cython", 0.95), ("neovim/nvim-lspconfig", 0.93)])
def test_reverts_in_real_histories(name, least_recall):
    folder = corpus_folder() / name.partition("/")[2]
    repository = Repository.objects.create(full_name=name)
    store_history(repository, read_for(repository, sources_in([folder / "pulls.jsonl", folder / "commits.jsonl"])))
    update_outcomes(repository)

    key = {row["pr"]: row["status"] for row in json.loads((folder / "reverts.json").read_text())}
    expected = {number for number, status in key.items() if status == "reverted"}
    found = repository.outcomes.filter(outcome="reverted").values_list("number", flat=True)
    claimed = {number for number in found if key.get(number) not in ("partial", "unclear")}
    assert len(claimed & expected) / len(claimed) >= 0.97
    assert len(claimed & expected) / len(expected) >= least_recall

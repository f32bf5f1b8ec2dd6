from dataclasses import replace

import pytest

from feedback.collect.connect import connect
from feedback.collect.importing import read_for, sources_in
from feedback.collect.sync import sync
from feedback.records import CommitRecord, PullRecord
from tests.requirements import corpus_folder


def comparable(record):
    """Without what an export does not say."""
    if isinstance(record, PullRecord):
        return replace(record, commit_count=None, changed_files=None)
    return record if isinstance(record, CommitRecord) else replace(record, node_id="")


def history(repository):
    tables = (repository.pulls, repository.comments, repository.commits)
    return {comparable(row.to_record()) for table in tables for row in table.all()}


@pytest.mark.slow
@pytest.mark.django_db
@pytest.mark.parametrize(
    ("folder", "name"),
    [("cython", "cython/cython"), ("nvim-lspconfig", "neovim/nvim-lspconfig"), ("bitcoin-gui", "bitcoin-core/gui")],
)
def test_sync_stores_what_the_export_holds(github, folder, name):
    folder = corpus_folder() / folder
    github.load(name, folder)
    repository = connect(name, "standin")
    assert sync(repository).is_finished
    exported = set(map(comparable, read_for(repository, sources_in(folder.glob("*.jsonl"))).records))
    assert list(history(repository) ^ exported)[:4] == []
    assert len(github.requests) <= repository.pulls.count() / 10

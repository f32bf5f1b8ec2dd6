import pytest

from feedback.collect.connect import connect
from tests.builders import advance

pytestmark = pytest.mark.django_db
FILES = {"AGENTS.md": "- Be brief.\n", "CLAUDE.md": "- Be kind.\n", "loreli.yml": "feedback:\n  threshold: 7\n"}


@pytest.fixture
def origin(github):
    origin = github.add_repository("acme/app")
    origin.commit_files(FILES, "Add rules")
    return origin


def texts(repository):
    return dict(repository.files.filter(path__in=FILES).values_list("path", "text"))


def test_a_failing_blame_costs_only_the_dates_until_the_next_commit(github, origin):
    fault = github.faults.status(502, operation="Blame", times=None)
    repository = connect("acme/app", "standin")
    assert advance(repository).errors == []
    assert (texts(repository), repository.configuration.threshold) == (FILES, 7)
    assert repository.files.get(path="AGENTS.md").written_at(1) is None

    fault.release()
    origin.commit_files({"other.py": ""}, "Something else")
    advance(repository)
    assert repository.files.get(path="AGENTS.md").written_at(1)


def test_a_failing_file_keeps_its_copy_and_holds_up_no_other(github, origin):
    repository = connect("acme/app", "standin")
    advance(repository)
    changed = {"AGENTS.md": "- Be clear.\n", "CLAUDE.md": "- Be fair.\n"}
    origin.commit_files(changed, "Reword")
    github.faults.status(502, path="/git/blobs/*")
    assert "could not read AGENTS.md" in advance(repository).errors[0]
    assert texts(repository) == FILES | {"CLAUDE.md": changed["CLAUDE.md"]}
    assert advance(repository).errors == []
    assert texts(repository) == FILES | changed

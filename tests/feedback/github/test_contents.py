from datetime import UTC, datetime

import pytest

from feedback.github import AccessToken, Client, Refused, Unavailable

ODD_PATH = "docs/50% of #1?/règles.md"


def test_files_are_read_byte_for_byte(origin, api):
    origin.commit_files({ODD_PATH: "Règle\r\n"}, symlinks={"CLAUDE.md": "README.md"}, at="2024-03-01")
    origin.commit_files({"later.txt": ""})
    branch = api.contents.default_branch()
    tree = api.contents.tree(branch.head_sha)
    entries = {entry.path: entry for entry in tree.entries}
    assert (branch.name, tree.is_truncated) == ("main", False)
    assert entries.keys() == {"README.md", "CLAUDE.md", "later.txt", ODD_PATH}
    assert (entries["CLAUDE.md"].mode, entries[ODD_PATH].size) == ("120000", 8)
    assert api.contents.blob(entries[ODD_PATH].sha) == "Règle\r\n".encode()
    assert api.contents.blob(entries["later.txt"].sha) == b""


def test_blame_dates_each_run_of_lines(origin, api):
    origin.commit_files({ODD_PATH: "one\ntwo\n"}, at="2024-03-01")
    origin.commit_files({ODD_PATH: "one\ntwo\nthree\n"}, at="2024-05-01")
    runs = api.contents.blame(api.contents.default_branch().head_sha, ODD_PATH)
    assert runs == [(2, datetime(2024, 3, 1, tzinfo=UTC)), (3, datetime(2024, 5, 1, tzinfo=UTC))]


def test_a_change_goes_through_a_branch_and_a_pull_request(origin, api):
    branch, head = "precedent/rule#1", api.contents.default_branch().head_sha
    assert (api.contents.branch_head(branch), list(api.pulls.recent())) == (None, [])
    api.contents.create_branch(branch, head)
    with pytest.raises(Refused):
        api.contents.create_branch(branch, head)

    changes = {ODD_PATH: b"Rule\n", "README.md": None}
    commit = api.contents.commit(changes, branch=branch, message="Add\n\nWhy.", expected_head=head)
    with pytest.raises(Unavailable, match="branch moved"):
        api.contents.commit({ODD_PATH: b"Other\n"}, branch=branch, message="Change", expected_head=head)
    made = origin.git.commits[commit]
    assert (api.contents.branch_head(branch), made.parents, made.message) == (commit, (head,), "Add\n\nWhy.")
    assert (origin.read_file(ODD_PATH, branch), origin.read_file("README.md", branch)) == ("Rule\n", None)
    assert origin.git.branches["main"] == head

    origin.add_pull("Another")
    created = api.pulls.create("Title", "Body", head=branch, base="main")
    origin.merge_pull(created.number)
    assert [(pull.number, pull.is_closed) for pull in api.pulls.recent() if pull.head_ref == branch] == [
        (created.number, True)
    ]


@pytest.mark.parametrize("branch", ["main", "", "HEAD", "heads/main", "refs/heads/main"])
def test_the_default_branch_is_never_written(github, api, branch):
    with pytest.raises(Refused, match="never commits to the default branch"):
        api.contents.commit({"AGENTS.md": b"Rule\n"}, branch=branch, message="Add", expected_head="0" * 40)
    with pytest.raises(Refused, match="never commits to the default branch"):
        api.contents.commit({"README.md": None}, branch=branch, message="Remove", expected_head="0" * 40)
    assert github.writes == []


@pytest.mark.parametrize("path", ["../issues", "docs/../../labels", "/AGENTS.md", ""])
def test_a_path_cannot_lead_to_another_route(github, api, path):
    with pytest.raises(Refused, match="not a name or path"):
        api.contents.commit({path: b""}, branch="change", message="Add", expected_head="0" * 40)
    assert github.requests == []


def test_an_empty_repository_has_nothing(github):
    github.add_repository("acme/empty", empty=True)
    contents = Client(AccessToken("standin"), github.url, "acme/empty").contents
    assert (contents.default_branch(), contents.branch_head("main")) == (None, None)

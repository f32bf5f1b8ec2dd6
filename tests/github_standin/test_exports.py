import json
import subprocess
import sys

import pytest
import requests

from tests.github_standin.graph.schemas import PROJECT

WHEN = {"created_at": "2024-01-02T03:04:05Z", "updated_at": "2024-02-03T04:05:06Z"}
PULL = {"id": 1, "number": 7, "title": "A change", "state": "open", "base": {"ref": "trunk"}, **WHEN}
COMMENT = {
    "id": 3_000_000_001,
    "node_id": "PRRC_reply",
    "html_url": "https://github.com/acme/app/pull/7#discussion_r3000000001",
    "author_association": "MEMBER",
    "body": "Add a test.\r\n",
    "pull_request_review_id": 55,
    "in_reply_to_id": 44,
    "path": "app.py",
    "diff_hunk": "@@ -1 +1 @@",
    "line": None,
    "original_line": 9,
    "original_start_line": 8,
    **WHEN,
}


@pytest.fixture
def folder(tmp_path):
    links = {"user": {"login": "maintainer", "id": 5}, "pull_request_url": "/repos/acme/app/pulls/7"}
    (tmp_path / "pulls.jsonl").write_text(json.dumps(PULL))
    (tmp_path / "review_comments.jsonl").write_text(json.dumps(COMMENT | links))
    return tmp_path


def test_an_export_comes_back_as_it_was_and_gains_no_review(github, folder, connect):
    github.load("acme/app", folder)
    pull = connect().get_repo("acme/app").get_pull(7)
    _, [comment] = pull.requester.requestJsonAndCheck("GET", f"{pull.url}/comments")
    assert COMMENT.items() <= comment.items()
    assert list(pull.get_reviews()) == []


def test_an_export_is_writable_and_its_members_are_writers(github, folder, connect):
    repository = github.load("acme/app", folder)
    remote = connect().get_repo("acme/app")
    assert remote.get_collaborator_permission("maintainer") == "write"
    assert list(remote.get_commits()) == []
    assert remote.create_issue("Title").number == 8
    remote.create_file("AGENTS.md", "Add", "Rule\n")
    assert repository.read_file("AGENTS.md", "trunk") == "Rule\n"


def test_the_command_serves_an_export(folder):
    command = [sys.executable, "-m", "tests.github_standin", f"acme/app={folder}"]
    with subprocess.Popen(command, cwd=PROJECT, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            assert requests.get(f"{url}/repos/acme/app/pulls/7", timeout=60).json()["title"] == "A change"
        finally:
            process.terminate()

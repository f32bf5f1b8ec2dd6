import subprocess

import pytest

from promotions.decisions import service
from promotions.models import RulesPull, Via, Write
from promotions.outbox import queue
from promotions.outbox.delivery import send_due
from promotions.proposals.choice import Choice
from promotions.rulefiles.diff import unified_diff
from promotions.states import State
from tests.builders import CHOICE, LEAD, RULE, advance, promotion_of, send_now


def our_pulls(remote):
    return [pull for pull in remote.pulls if pull.author.login == "standin"]


def branch_of(remote):
    (branch,) = (name for name in remote.git.branches if name.startswith("precedent/"))
    return branch


def test_the_rule_goes_on_a_branch_and_never_on_the_default_one(remote, repository, pattern):
    remote.commit_files({"AGENTS.md": "# Agents\r\n\r\nBe kind.\r\n"})
    advance(repository)
    head = remote.git.branches["main"]
    service.approve(pattern, CHOICE, LEAD, Via.PULL_REQUEST)
    send_due()
    text = remote.read_file("AGENTS.md", ref=branch_of(remote))
    assert text.startswith("# Agents\r\n\r\nBe kind.\r\n")
    assert RULE in text
    assert text.count("\n") == text.count("\r\n")
    assert (remote.git.branches["main"], len(our_pulls(remote))) == (head, 1)
    assert promotion_of(pattern).state == State.PULL_OPEN


@pytest.mark.parametrize("step", [{"path": "/git/refs"}, {"operation": "createCommitOnBranch"}, {"path": "/pulls"}])
@pytest.mark.parametrize("fault", ["stored_then", "drop"])
def test_branch_commit_and_pull_request_each_happen_once(github, remote, repository, pattern, step, fault):
    hit = getattr(github.faults, fault)(method="POST", **step)
    service.approve(pattern, CHOICE, LEAD, Via.PULL_REQUEST)
    send_due()
    send_now(repository)
    commit = remote.git.find_commit(branch_of(remote))
    assert (hit.hits, len(our_pulls(remote)), commit.parents) == (1, 1, (remote.git.branches["main"],))
    assert remote.read_file("AGENTS.md", ref=branch_of(remote)).count(RULE) == 1


def test_a_file_that_changed_after_the_preview_keeps_that_change(remote, pattern):
    service.approve(pattern, CHOICE, LEAD, Via.PULL_REQUEST)
    remote.commit_files({"AGENTS.md": "Written meanwhile.\n"})
    send_due()
    text = remote.read_file("AGENTS.md", ref=branch_of(remote))
    assert text.startswith("Written meanwhile.\n")
    assert RULE in text


def test_a_symlink_is_followed_and_stays_a_link(remote, repository, pattern):
    remote.commit_files({"docs/agents.md": "Notes.\n"}, symlinks={"CLAUDE.md": "docs/agents.md"})
    advance(repository)
    service.approve(pattern, Choice(RULE, "claude"), LEAD, Via.PULL_REQUEST)
    send_due()
    tree = remote.git.find_commit(branch_of(remote)).tree
    assert RULE in remote.read_file("docs/agents.md", ref=branch_of(remote))
    assert remote.git.entry(tree, "CLAUDE.md").mode == "120000"


def test_no_pull_request_is_opened_for_a_rule_that_someone_added_meanwhile(remote, repository, pattern):
    service.approve(pattern, CHOICE, LEAD, Via.PULL_REQUEST)
    remote.commit_files({"AGENTS.md": f"- {RULE}\n"})
    send_due()
    advance(repository)
    assert (our_pulls(remote), Write.objects.get().status) == ([], "cancelled")
    assert promotion_of(pattern).state == State.LANDED


def test_a_downloaded_patch_applies_and_is_followed(remote, repository, pattern, tmp_path):
    remote.commit_files({"AGENTS.md": "# Agents\n\nNo final newline"})
    advance(repository)
    patch = unified_diff(service.take_patch(pattern, CHOICE, LEAD))
    assert (promotion_of(pattern).state, Write.objects.count()) == (State.UNDECIDED, 0)
    (tmp_path / "AGENTS.md").write_text(remote.read_file("AGENTS.md"))
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=tmp_path, check=True)
    remote.commit_files({"AGENTS.md": (tmp_path / "AGENTS.md").read_text()})
    advance(repository)
    assert (promotion_of(pattern).state, promotion_of(pattern).landed_text) == (State.LANDED, RULE)


def test_a_ruleset_that_asks_for_signed_commits_is_met(remote, pattern):
    remote.requires_signatures = True
    service.approve(pattern, CHOICE, LEAD, Via.PULL_REQUEST)
    send_due()
    assert promotion_of(pattern).state == State.PULL_OPEN


@pytest.mark.parametrize("status", [200, 409])
def test_a_rulesets_refusal_fails_the_write_with_its_reason(github, remote, pattern, status):
    remote.commit_rule = "Commit message must match a given regex pattern."
    if status == 409:
        github.faults.status(409, remote.violation(is_signed=True), operation="createCommitOnBranch")
    service.approve(pattern, CHOICE, LEAD, Via.PULL_REQUEST)
    send_due()
    write = Write.objects.get()
    assert (write.status, our_pulls(remote)) == ("failed", [])
    assert "must match a given regex pattern" in write.error
    assert "token" not in write.error


def test_a_refused_branch_is_named_and_another_prefix_gets_through(remote, repository, pattern, settings):
    remote.branch_pattern = "docs/*"
    service.approve(pattern, CHOICE, LEAD, Via.PULL_REQUEST)
    send_due()
    write = Write.objects.get()
    assert write.status == "failed"
    assert f"branch {RulesPull.objects.get().branch}" in write.error
    assert "PRECEDENT_BRANCH_PREFIX" in write.error
    settings.BRANCH_PREFIX = "docs/"
    queue.retry(repository.writes.all())
    send_due()
    assert [pull.head_ref[:11] for pull in our_pulls(remote)] == ["docs/rules-"]


def test_a_pull_request_that_already_exists_is_adopted(github, remote, repository, pattern, monkeypatch):
    open_pull = remote.open_pull

    def someone_is_first(title, body, author, branch, base, **details):
        open_pull("Opened by hand", "", "maintainer", branch, base)
        return open_pull(title, body, author, branch, base, **details)

    monkeypatch.setattr(remote, "open_pull", someone_is_first)
    github.faults.lag(times=None)
    service.approve(pattern, CHOICE, LEAD, Via.PULL_REQUEST)
    send_due()
    promotion = promotion_of(pattern)
    assert (promotion.state, remote.item(promotion.item_number).title) == (State.PULL_OPEN, "Opened by hand")
    assert our_pulls(remote) == []

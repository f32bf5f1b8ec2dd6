"""Nothing is created twice, however long lists lag and whatever Precedent has forgotten."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from feedback.collect.connect import connect
from feedback.detect.corrections import start_from_markers
from feedback.models import Pattern
from promotions.decisions import service
from promotions.models import Promotion, RulesPull, Via, Write
from promotions.outbox import queue
from promotions.outbox.delivery import send_due
from promotions.states import State
from tests.builders import CHOICE, LEAD, RULE, advance, promotion_of, send_now

CREATING = {
    "issue": {"method": "POST", "path": "/issues"},
    "pull-request": {"method": "POST", "path": "/pulls"},
    "discussion": {"operation": "createDiscussion"},
}
every_kind = pytest.mark.parametrize("kind", CREATING)
every_change = pytest.mark.parametrize("kind", [Via.ISSUE, Via.PULL_REQUEST])


def decide(pattern, kind, choice=CHOICE):
    if kind == "discussion":
        service.discuss(pattern, choice, LEAD)
    else:
        service.approve(pattern, choice, LEAD, kind)
    send_due()


def ours(remote):
    return [item for item in remote.numbered.values() if item and "precedent:write" in item.body]


def forget_decisions(pattern):
    """As restoring a backup from before them does, with one more decision on top so that the version differs."""
    Promotion.objects.all().delete()
    RulesPull.objects.all().delete()
    pattern = Pattern.objects.get(pk=pattern.pk)
    service.snooze(pattern, timezone.now() + timedelta(days=1), LEAD)
    return pattern


def reconnect(repository, token="standin"):
    repository.delete()
    repository = connect("acme/app", token)
    advance(repository)
    return repository, repository.patterns.get()


def age(remote):
    for item in remote.numbered.values():
        item.created_at -= timedelta(days=30)


@every_kind
@pytest.mark.parametrize("others", [0, 45])
def test_a_lost_answer_is_found_by_number_while_lists_lag(github, remote, repository, pattern, kind, others):
    lag = github.faults.lag(times=None)
    for _ in range(others):
        remote.add_issue()
    lost = github.faults.stored_then(502, **CREATING[kind])
    decide(pattern, kind)
    send_now(repository)
    assert (lost.hits, lag.hits > 0) == (1, True)
    assert [item.number for item in ours(remote)] == [Write.objects.get(status="sent").number]


@every_kind
@pytest.mark.parametrize("is_old", [False, True])
def test_an_open_write_is_adopted_after_a_restore(remote, repository, pattern, kind, is_old):
    decide(pattern, kind)
    advance(repository)
    if is_old:
        age(remote)
        remote.add_issue(at=timezone.now() - timedelta(days=1))
    decide(forget_decisions(pattern), kind)
    write = Write.objects.get()
    assert [item.number for item in ours(remote)] == [write.number]
    assert "adopted" in write.note


@every_change
@pytest.mark.parametrize("token", ["standin", "another"])
def test_an_open_write_is_adopted_after_reconnecting(github, remote, repository, pattern, kind, token):
    github.add_user("maintainer", token="another")
    decide(pattern, kind)
    age(remote)
    repository, pattern = reconnect(repository, token)
    decide(pattern, kind)
    assert [item.number for item in ours(remote)] == [promotion_of(pattern).item_number]


def test_an_open_issue_is_known_by_its_wording_when_the_fingerprint_has_changed(remote, pattern):
    decide(pattern, Via.ISSUE)
    Pattern.objects.update(fingerprint="0123456789ab")
    decide(forget_decisions(pattern), Via.ISSUE)
    assert len(ours(remote)) == 1


@every_change
def test_a_closed_write_with_the_same_key_is_not_taken_for_the_new_one(github, remote, repository, pattern, kind):
    decide(pattern, kind)
    (first,) = ours(remote)
    (remote.close_issue if kind == Via.ISSUE else remote.close_pull)(first)
    repository, pattern = reconnect(repository)
    github.faults.status(502, **CREATING[kind])
    decide(pattern, kind)
    send_now(repository)
    assert [item.closed for item in ours(remote)] == [True, False]
    assert promotion_of(pattern).item_number == ours(remote)[1].number


def test_new_wording_after_reconnecting_replaces_the_open_issue(remote, repository, pattern):
    decide(pattern, Via.ISSUE)
    repository, pattern = reconnect(repository)
    decide(pattern, Via.ISSUE, replace(CHOICE, rule="Translate every string."))
    advance(repository)
    old, new = ours(remote)
    assert (old.closed, new.closed, "Translate every string." in new.body) == (True, False, True)
    assert f"duplicate of #{new.number}" in old.comments[0].body


def test_an_approval_by_pull_request_after_reconnecting_replaces_the_open_issue(remote, repository, pattern):
    decide(pattern, Via.ISSUE)
    repository, pattern = reconnect(repository)
    decide(pattern, Via.PULL_REQUEST)
    advance(repository)
    issue, pull = ours(remote)
    assert (issue.closed, pull.closed) == (True, False)
    assert f"duplicate of #{pull.number}" in issue.comments[0].body


@pytest.mark.parametrize("other", ["none", "earlier", "later"])
def test_an_approval_by_issue_after_reconnecting_takes_only_its_rule_out_of_the_pull_request(
    remote, repository, pattern, other
):
    rule = "Date each migration."
    for turn in ("earlier", "own", "later"):
        if turn == "own":
            decide(pattern, Via.PULL_REQUEST)
        elif turn == other:
            decide(start_from_markers(repository, (), LEAD, rule), Via.PULL_REQUEST, replace(CHOICE, rule=rule))
    repository, pattern = reconnect(repository)
    decide(pattern, Via.ISSUE)
    advance(repository)
    pull, issue = ours(remote)
    assert (pull.closed, issue.closed) == (other == "none", False)
    if other != "none":
        for text in (pull.body, remote.read_file("AGENTS.md", ref=pull.head_ref)):
            assert (RULE in text, rule in text) == (False, True)


@pytest.mark.parametrize("rule", [RULE, "Translate every string."])
def test_a_rule_approved_again_after_reconnecting_takes_its_own_place(remote, repository, pattern, rule):
    decide(pattern, Via.PULL_REQUEST)
    repository, pattern = reconnect(repository)
    if rule == RULE:
        Pattern.objects.update(fingerprint="0123456789ab")
    decide(repository.patterns.get(), Via.PULL_REQUEST, replace(CHOICE, rule=rule))
    (pull,) = ours(remote)
    text = remote.read_file("AGENTS.md", ref=pull.head_ref)
    assert (text.count("precedent:rule "), rule in text, rule in pull.body, pull.body.count("### ")) == (
        1,
        True,
        True,
        1,
    )


def test_a_comment_is_not_sent_again_while_the_comments_lag(github, repository, pattern, discussion):
    lag = github.faults.lag(times=None)
    github.faults.stored_then(502, operation="addDiscussionComment")
    service.reject(pattern, "No.", LEAD)
    send_due()
    send_now(repository)
    assert (len(discussion.comments), discussion.closed) == (1, False)
    lag.release()
    send_now(repository)
    assert (len(discussion.comments), discussion.closed) == (1, True)


def test_a_tag_is_not_sent_again_while_the_comments_lag(github, remote, repository):
    github.faults.lag(times=None)
    github.faults.stored_then(502, method="POST", path="/comments")
    queue.enqueue(repository, Write.Kind.TAG, "tag-1", body="A tag.", parent_number=1)
    send_due()
    send_now(repository)
    assert len(remote.item(1).comments) == 1


@pytest.mark.parametrize("has_arrived", [False, True])
def test_a_comment_without_proof_waits_for_a_person(github, remote, repository, has_arrived):
    lag = github.faults.lag(times=None)
    (github.faults.stored_then if has_arrived else github.faults.status)(502, method="POST", path="/comments", times=1)
    outage = github.faults.status(502, method="GET", path="/comments", skip=1, times=None)
    queue.enqueue(repository, Write.Kind.TAG, "tag-1", body="A tag.", parent_number=1)
    send_due()
    outage.release()
    remote.edit(1, "Another description.")
    Write.objects.update(last_sent_at=timezone.now() - timedelta(days=1))
    send_now(repository)
    write = Write.objects.get()
    assert (write.status, "Look at #1" in write.error, len(remote.item(1).comments)) == ("failed", True, has_arrived)

    lag.release()
    queue.retry(repository.writes.all())
    send_due()
    assert (Write.objects.get().status, len(remote.item(1).comments)) == ("sent", 1)


def test_a_comment_that_never_arrived_is_sent_again(github, repository, pattern, discussion):
    github.faults.status(502, operation="addDiscussionComment")
    service.reject(pattern, "No.", LEAD)
    send_due()
    assert (len(discussion.comments), discussion.closed) == (1, True)


def test_a_decision_that_was_announced_before_a_restore_is_not_announced_again(remote, pattern, discussion):
    backup = Promotion.objects.values().get()
    decide(pattern, Via.ISSUE)
    Write.objects.exclude(kind="discussion").delete()
    Promotion.objects.update(**backup | {"version": 7})
    decide(pattern, Via.ISSUE)
    assert (len(discussion.comments), len(remote.issues)) == (1, 1)
    assert promotion_of(pattern).state == State.ISSUE_OPEN

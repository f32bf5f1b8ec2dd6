"""Decisions from before the connection, or from before a reopening, are shown and never acted on."""

from datetime import timedelta

import pytest
from django.utils import timezone

from feedback.collect.connect import connect
from feedback.models import Connection, Repository
from promotions.decisions import service
from promotions.models import Promotion
from promotions.states import State
from tests.builders import LEAD, TRANSLATE, advance, asked, imported, promotion_of
from tests.promotions.following.test_beside_loreli import PLACEHOLDER, loreli_discussion
from tests.promotions.following.test_votes import edit, our_comments, tick


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def reconnect():
    repository = connect("acme/app", "standin")
    advance(repository)
    advance(repository)
    return Promotion.objects.get()


@pytest.mark.parametrize(
    ("vote", "shown"),
    [
        ("Approve", "Approve was ticked on"),
        ("Reject", "Reject was ticked on"),
        ("/approve", "maintainer approved it on"),
        ("/reject", "maintainer rejected it on"),
    ],
)
def test_a_decision_from_before_the_connection_is_only_shown(github, remote, repository, pattern, vote, shown):
    theirs = loreli_discussion(remote, pattern, at=days_ago(30))
    body = theirs.body.replace(PLACEHOLDER, "Call `tr()`.").replace(f"[ ] {vote}", f"[x] {vote}")
    remote.edit_discussion(theirs, body, at=days_ago(21))
    remote.comment_on_discussion(theirs, vote, at=days_ago(21))
    remote.close_discussion(theirs, at=days_ago(20))
    repository.delete()
    promotion = reconnect()
    assert (github.writes, promotion.state, promotion.rule) == ([], State.DISCUSSING, "Call `tr()`.")
    assert (
        promotion.attention
        == f"{shown} {timezone.localtime(days_ago(21)):%d %b %Y}, before the repository was connected."
    )

    remote.comment_on_discussion(theirs, "/approve")
    advance(promotion.repository)
    assert len(remote.issues) == 1


def test_an_earlier_import_does_not_make_an_old_decision_count(github, remote):
    repository = imported(asked(TRANSLATE[:5]))
    Repository.objects.update(created_at=days_ago(60))
    theirs = loreli_discussion(remote, repository.patterns.get(), at=days_ago(30))
    remote.comment_on_discussion(theirs, "/reject", at=days_ago(20))
    assert (reconnect().state, github.writes) == (State.DISCUSSING, [])


@pytest.mark.parametrize("is_reopened", [False, True])
@pytest.mark.parametrize(("command", "verb"), [("/approve", "approved"), ("/reject", "rejected")])
def test_reconnecting_repeats_no_decision(github, remote, repository, discussion, command, verb, is_reopened):
    remote.comment_on_discussion(discussion, command)
    advance(repository)
    if is_reopened:
        remote.reopen_discussion(discussion)
    repository.delete()
    writes = len(github.writes)
    promotion = reconnect()
    assert (len(github.writes), promotion.state, discussion.closed) == (writes, State.DISCUSSING, not is_reopened)
    assert verb in promotion.attention


def test_a_decision_made_in_the_dashboard_is_shown_after_reconnecting(repository, pattern, discussion):
    service.reject(pattern, "No.", LEAD)
    advance(repository)
    repository.delete()
    assert reconnect().attention.startswith("It was rejected on")


def test_a_restored_backup_repeats_no_decision(github, remote, repository, pattern, discussion):
    backup = promotion_of(pattern)
    remote.comment_on_discussion(discussion, "/reject")
    advance(repository)
    repository.writes.exclude(kind="discussion").delete()
    backup.save()
    writes = len(github.writes)
    advance(repository)
    assert (len(github.writes), promotion_of(pattern).state) == (writes, State.DISCUSSING)


def test_a_tick_from_before_a_reopening_is_not_applied_by_closing_again(remote, repository, pattern, discussion):
    edit(remote, discussion, tick("Reject"))
    remote.close_discussion(discussion)
    advance(repository)
    remote.reopen_discussion(discussion)
    advance(repository)
    assert promotion_of(pattern).attention == ""
    remote.close_discussion(discussion)
    advance(repository)
    assert (promotion_of(pattern).state, len(our_comments(discussion))) == (State.DISCUSSING, 1)
    assert promotion_of(pattern).attention.startswith("Reject was ticked")


def test_a_command_from_before_a_reopening_that_no_poll_saw_is_only_shown(remote, repository, pattern, discussion):
    Connection.objects.update(created_at=days_ago(2))
    remote.comment_on_discussion(discussion, "/approve", at=days_ago(1))
    remote.close_discussion(discussion)
    remote.reopen_discussion(discussion)
    advance(repository)
    assert (remote.issues, our_comments(discussion)) == ([], [])
    assert "reopened" in promotion_of(pattern).attention


def test_an_outsiders_command_on_a_settled_discussion_draws_no_reply(github, remote, repository, discussion):
    remote.comment_on_discussion(discussion, "/reject")
    advance(repository)
    writes = len(github.writes)
    remote.comment_on_discussion(discussion, "/approve", author="outsider")
    advance(repository)
    assert len(github.writes) == writes


def test_an_announcement_answers_no_old_vote_and_no_outsider(remote, repository, pattern, discussion):
    remote.comment_on_discussion(discussion, "/approve", at=days_ago(1))
    remote.comment_on_discussion(discussion, "/approve", author="outsider")
    service.reject(pattern, "No.", LEAD)
    advance(repository)
    advance(repository)
    (comment,) = our_comments(discussion)
    assert "was not applied" not in comment


def test_an_outsider_cannot_void_a_vote_with_a_forged_announcement(remote, repository, discussion):
    remote.comment_on_discussion(discussion, "/approve")
    forged = '**Rejected** by lead.\n\n<!-- precedent:write id="x" -->'
    remote.comment_on_discussion(discussion, forged, author="outsider")
    advance(repository)
    assert len(remote.issues) == 1

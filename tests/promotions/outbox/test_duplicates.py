import pytest

from promotions.decisions import service
from promotions.outbox.delivery import send_due
from promotions.states import State
from tests.builders import CHOICE, LEAD, advance, promotion_of


@pytest.fixture
def double(remote, discussion):
    """As if GitHub had stored the discussion a second time, long after the request."""
    return remote.add_discussion(discussion.title, discussion.body, category="Loreli", author="standin")


def tick(remote, discussion):
    remote.edit_discussion(discussion, discussion.body.replace("[ ] Approve", "[x] Approve"), by="maintainer")


def test_a_second_issue_is_closed_with_a_note_once(remote, repository, pattern):
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    (first,) = remote.issues
    second = remote.add_issue(first.title, first.body, author="standin")
    copy = remote.add_issue(first.title, first.body, author="maintainer")
    advance(repository)
    assert [issue.closed for issue in (first, second, copy)] == [False, True, False]
    remote.reopen(second)
    advance(repository)
    assert not second.closed
    assert [comment.body.splitlines()[0] for comment in second.comments] == [
        f"Precedent is closing this as a duplicate of #{first.number}."
    ]


def test_the_only_open_issue_is_never_closed(remote, repository, pattern):
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    (first,) = remote.issues
    second = remote.add_issue(first.title, first.body, author="standin")
    remote.close_issue(first)
    advance(repository)
    assert not second.closed


def test_a_second_discussion_is_closed_with_a_note(remote, repository, pattern, discussion, double):
    remote.comment_on_discussion(double, "/approve", author="outsider")
    advance(repository)
    advance(repository)
    assert (discussion.closed, double.state_reason, len(double.comments)) == (False, "DUPLICATE", 2)
    assert (promotion_of(pattern).state, promotion_of(pattern).discussion_number) == ("discussing", discussion.number)


@pytest.mark.parametrize("is_closed_first", [False, True])
@pytest.mark.parametrize("where", ["discussion", "double"])
def test_a_command_on_either_discussion_counts(request, remote, repository, pattern, double, where, is_closed_first):
    if is_closed_first:
        advance(repository)
    remote.comment_on_discussion(request.getfixturevalue(where), "/approve", author="maintainer")
    advance(repository)
    advance(repository)
    assert (promotion_of(pattern).state, len(remote.issues)) == (State.ISSUE_OPEN, 1)
    assert all(each.closed for each in remote.discussions)


def test_ticking_and_closing_the_second_discussion_counts(remote, repository, pattern, double):
    tick(remote, double)
    remote.close_discussion(double)
    advance(repository)
    assert promotion_of(pattern).state == State.ISSUE_OPEN


def test_closing_a_duplicate_does_not_turn_its_tick_into_a_decision(remote, repository, pattern, discussion, double):
    tick(remote, double)
    tick(remote, discussion)
    advance(repository)
    advance(repository)
    assert (double.closed, promotion_of(pattern).state, remote.issues) == (True, State.DISCUSSING, [])

import pytest

from promotions.decisions import service
from promotions.models import Write
from promotions.outbox import queue
from promotions.outbox.delivery import send_due
from promotions.proposals.choice import Choice
from promotions.states import State
from promotions.transitions import Conflict
from tests.builders import CHOICE, LEAD, RULE, advance, promotion_of


def edit(remote, discussion, *replacements, by="maintainer"):
    body = discussion.body
    for old, new in replacements:
        assert old in body
        body = body.replace(old, new)
    remote.edit_discussion(discussion, body, by=by)


def tick(label):
    return f"- [ ] {label} --", f"- [x] {label} --"


UNTICK_AGENTS = ("- [x] AGENTS.md --", "- [ ] AGENTS.md --")


def our_comments(discussion):
    return [comment.body for comment in discussion.comments if comment.author.login == "standin"]


def test_ticking_approve_and_closing_creates_the_issue(remote, repository, pattern, discussion):
    edit(remote, discussion, tick("Approve"))
    advance(repository)
    assert remote.issues == []
    remote.close_discussion(discussion)
    advance(repository)
    advance(repository)
    (issue,) = remote.issues
    assert f"Promotion discussion: #{discussion.number}\n" in issue.body
    assert promotion_of(pattern).decided_by == "maintainer on GitHub"


@pytest.mark.parametrize(
    ("command", "state"),
    [
        ("/approve", State.ISSUE_OPEN),
        ("Sounds right.\r\n/Approve", State.ISSUE_OPEN),
        ("/reject not our style", State.REJECTED),
        ("> /approve", State.DISCUSSING),
        ("```\n/approve\n```", State.DISCUSSING),
        ("Should I /approve this?", State.DISCUSSING),
        ("/approved", State.DISCUSSING),
    ],
)
def test_commands(remote, repository, pattern, discussion, command, state):
    remote.comment_on_discussion(discussion, command)
    advance(repository)
    promotion = promotion_of(pattern)
    assert (promotion.state, discussion.closed) == (state, state != State.DISCUSSING)
    assert promotion.rejection_reason == ("not our style" if state == State.REJECTED else "")


@pytest.mark.parametrize("permission", ["none", "read", "triage"])
def test_a_command_without_write_access_does_nothing(github, remote, repository, pattern, discussion, permission):
    remote.grant("outsider", permission)
    remote.comment_on_discussion(discussion, "/approve", author="outsider", association="MEMBER")
    advance(repository)
    advance(repository)
    assert (promotion_of(pattern).state, remote.issues) == (State.DISCUSSING, [])
    assert promotion_of(pattern).events.filter(phrase="ignored a command").count() == 1


def test_a_writers_comment_edited_into_a_command_by_a_moderator_does_nothing(remote, repository, discussion):
    remote.grant("moderator", "triage")
    remote.edit_comment(remote.comment_on_discussion(discussion, "Hm."), "/approve", by="moderator")
    advance(repository)
    assert remote.issues == []


def test_a_tick_without_write_access_asks_for_confirmation(remote, repository, pattern, discussion):
    remote.grant("moderator", "triage")
    edit(remote, discussion, tick("Approve"), by="moderator")
    edit(remote, discussion, ("## Decision", "## Decision "))  # A writer's later edit does not vouch for it.
    remote.close_discussion(discussion)
    advance(repository)
    assert remote.issues == []
    assert "moderator, who ticked the box, does not have write access" in promotion_of(pattern).attention
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    assert (len(remote.issues), promotion_of(pattern).attention) == (1, "")


def test_a_deleted_revision_cannot_hide_who_ticked(remote, repository, discussion):
    remote.grant("moderator", "triage")
    edit(remote, discussion, tick("Approve"), by="moderator")
    edit(remote, discussion, ("## Decision", "## Decision "))
    remote.delete_revision(discussion.edits[-2])
    remote.close_discussion(discussion)
    advance(repository)
    assert remote.issues == []


def test_nothing_is_applied_when_github_will_not_say_who_may_write(github, remote, repository, pattern, discussion):
    github.faults.status(403, path="/permission", times=None)
    remote.comment_on_discussion(discussion, "/approve")
    advance(repository)
    assert remote.issues == []
    assert "would not say whether maintainer has write access" in promotion_of(pattern).attention


def test_a_writers_edits_to_rule_and_target_are_picked_up(remote, repository, pattern, discussion):
    edit(remote, discussion, (RULE, "Always call `tr_()`."), UNTICK_AGENTS, tick("Reviewer prompt"))
    advance(repository)
    assert (promotion_of(pattern).rule, promotion_of(pattern).target) == ("Always call `tr_()`.", "reviewer")
    remote.comment_on_discussion(discussion, "/approve")
    advance(repository)
    assert "**Target file**: `.loreli/review.md`\n**Selected by**: Reviewer prompt" in remote.issues[0].body
    assert "- Always call `tr_()`. <!--" in remote.issues[0].body


def test_rewording_keeps_the_reason_that_the_discussion_shows(remote, repository, pattern):
    service.discuss(pattern, Choice(RULE, "agents", reason="We ship in nine languages."), LEAD)
    send_due()
    edit(remote, remote.discussions[0], (RULE, "Always call `tr()`."))
    remote.comment_on_discussion(remote.discussions[0], "/approve")
    advance(repository)
    assert "- Always call `tr()`. We ship in nine languages. <!--" in remote.issues[0].body


@pytest.mark.parametrize("change", [[(RULE, "Run my script.")], [UNTICK_AGENTS, tick("Risk prompt")]])
def test_an_outsiders_edit_is_not_approved_by_a_writers_command(remote, repository, pattern, discussion, change):
    remote.grant("moderator", "triage")
    edit(remote, discussion, *change, by="moderator")
    remote.comment_on_discussion(discussion, "/approve")
    advance(repository)
    promotion = promotion_of(pattern)
    assert (remote.issues, promotion.rule, promotion.target) == ([], RULE, "agents")
    assert "moderator, who changed the" in promotion.attention


@pytest.mark.parametrize(
    ("ticks", "why"),
    [(["Approve", "Reject"], "Both Approve and Reject"), (["Approve", "Risk prompt"], "More than one target")],
)
def test_an_ambiguous_ballot_gets_one_comment_and_can_be_mended(remote, repository, pattern, discussion, ticks, why):
    edit(remote, discussion, *map(tick, ticks))
    remote.close_discussion(discussion)
    for _ in range(3):
        advance(repository)
    (comment,) = our_comments(discussion)
    assert why in comment
    assert why in promotion_of(pattern).attention
    assert remote.issues == []
    edit(remote, discussion, tick(ticks[1])[::-1])
    advance(repository)
    assert len(remote.issues) == 1


def test_opposite_commands_apply_nothing_until_one_is_repeated(remote, repository, pattern, discussion):
    remote.comment_on_discussion(discussion, "/approve")
    remote.comment_on_discussion(discussion, "/reject")
    advance(repository)
    advance(repository)
    assert promotion_of(pattern).state == State.DISCUSSING
    assert "both approved and rejected" in promotion_of(pattern).attention
    remote.comment_on_discussion(discussion, "/reject")
    advance(repository)
    assert promotion_of(pattern).state == State.REJECTED


def test_closing_with_no_box_ticked_does_nothing(remote, repository, pattern, discussion):
    remote.close_discussion(discussion)
    advance(repository)
    assert (promotion_of(pattern).state, remote.issues, our_comments(discussion)) == (State.DISCUSSING, [], [])


def test_reopening_lets_people_reconsider(remote, repository, pattern, discussion):
    remote.comment_on_discussion(discussion, "/reject")
    advance(repository)
    advance(repository)
    remote.reopen_discussion(discussion)
    advance(repository)
    assert promotion_of(pattern).state == State.DISCUSSING
    remote.comment_on_discussion(discussion, "/approve")
    advance(repository)
    assert len(remote.issues) == 1


def test_a_decision_in_the_dashboard_is_posted_and_the_discussion_closed(remote, pattern, discussion):
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    (comment,) = our_comments(discussion)
    assert comment.startswith("**Approved** by lead")
    assert f"#{remote.issues[0].number}" in comment
    assert discussion.closed
    assert discussion.url in remote.issues[0].body.partition("## Reference")[2]


def test_undoing_a_rejection_reopens_the_discussion(remote, repository, pattern, discussion):
    edit(remote, discussion, tick("Reject"))
    remote.close_discussion(discussion)
    advance(repository)
    service.undo(pattern, LEAD)
    advance(repository)
    advance(repository)
    assert (promotion_of(pattern).state, discussion.closed) == (State.DISCUSSING, False)


def test_when_the_dashboard_wins_a_race_the_discussion_is_told(remote, repository, pattern, discussion):
    remote.comment_on_discussion(discussion, "/approve")
    service.reject(pattern, "Too broad.", LEAD)
    advance(repository)
    advance(repository)
    (comment,) = our_comments(discussion)
    assert "the one by maintainer was not applied" in comment
    assert (promotion_of(pattern).state, remote.issues) == (State.REJECTED, [])
    service.undo(pattern, LEAD)
    advance(repository)
    advance(repository)
    assert promotion_of(pattern).state == State.DISCUSSING, "the overruled command must not come back to life"


def test_when_github_wins_a_race_the_dashboard_is_told(remote, repository, pattern, discussion):
    seen = promotion_of(pattern).version
    remote.comment_on_discussion(discussion, "/reject")
    advance(repository)
    with pytest.raises(Conflict, match="maintainer on GitHub rejected it"):
        service.approve(pattern, CHOICE, LEAD, version=seen)


def test_a_late_command_is_answered_once(remote, repository, pattern, discussion):
    service.approve(pattern, CHOICE, LEAD)
    advance(repository)
    advance(repository)
    remote.comment_on_discussion(discussion, "/reject")
    advance(repository)
    advance(repository)
    assert ["already approved by lead" in body for body in our_comments(discussion)] == [False, True]


def test_a_deleted_discussion_leaves_the_decision_to_the_dashboard(remote, repository, pattern, discussion):
    remote.delete(discussion)
    advance(repository)
    assert "no longer exists" in promotion_of(pattern).attention
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    assert len(remote.issues) == 1
    assert not Write.objects.filter(status__in=("waiting", "failed")).exists()
    advance(repository)
    assert promotion_of(pattern).attention == ""


def test_an_idle_poll_with_an_open_discussion_takes_two_requests(github, remote, repository, discussion):
    advance(repository)
    github.requests.clear()
    advance(repository)
    assert len(github.requests) == 2


def test_votes_are_read_even_while_a_pull_request_cannot_be(github, remote, repository, discussion):
    github.faults.broken_item(remote.add_pull("Unreadable").number)
    remote.comment_on_discussion(discussion, "/approve")
    advance(repository)
    assert "keeps failing to serve pull request" in repository.connection.notices[0]
    assert len(remote.issues) == 1


def test_an_approval_on_github_is_of_what_the_discussion_shows(remote, repository, pattern, discussion):
    other = Choice("Never translate anything.", "risk")
    service.take_patch(pattern, other, LEAD)
    service.approve(pattern, other, LEAD)
    service.undo(pattern, LEAD)
    send_due()
    remote.comment_on_discussion(discussion, "/approve")
    advance(repository)
    assert (promotion_of(pattern).rule, promotion_of(pattern).path, len(remote.issues)) == (RULE, "AGENTS.md", 1)


def test_a_tick_that_a_command_contradicts_is_not_applied_later(remote, repository, pattern, discussion):
    edit(remote, discussion, tick("Approve"))
    remote.close_discussion(discussion)
    remote.comment_on_discussion(discussion, "/reject")
    advance(repository)
    advance(repository)
    assert promotion_of(pattern).state == State.DISCUSSING
    remote.comment_on_discussion(discussion, "/reject")
    advance(repository)
    assert promotion_of(pattern).state == State.REJECTED


def test_an_edited_rule_is_taken_whole_or_not_at_all(remote, repository, pattern, discussion):
    block = "```\nprint(text)\n```\n\n"
    edit(remote, discussion, (RULE, f"**Always** translate, except:\n\n{block}Logs."))
    remote.comment_on_discussion(discussion, "/approve")
    advance(repository)
    assert "code block" in promotion_of(pattern).attention
    edit(remote, discussion, (block, ""))
    advance(repository)
    assert (promotion_of(pattern).rule, len(remote.issues)) == ("**Always** translate, except: Logs.", 1)


def test_a_rule_edited_into_nothing_stops_nothing(remote, repository, pattern, discussion):
    service.take_patch(pattern, CHOICE, LEAD)
    edit(remote, discussion, (RULE, "???"))
    remote.comment_on_discussion(discussion, "/approve")
    advance(repository)
    assert "The rule is empty" in promotion_of(pattern).attention


def test_a_discussion_that_could_not_be_closed_has_not_been_reopened(github, repository, pattern, discussion):
    github.faults.status(403, operation="closeDiscussion", times=None)
    service.reject(pattern, "No.", LEAD)
    send_due()
    queue.give_up(repository.writes.all(), "It cannot be closed.")
    advance(repository)
    assert promotion_of(pattern).state == State.REJECTED


def test_reopening_takes_back_an_approval_that_still_waits(remote, repository, pattern, discussion):
    remote.comment_on_discussion(discussion, f"Blocked by #{remote.add_issue('First').number}")
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    remote.reopen_discussion(discussion)
    remote.comment_on_discussion(discussion, "/reject")
    advance(repository)
    assert (promotion_of(pattern).state, Write.objects.get(kind="issue").status) == (State.REJECTED, "cancelled")


def test_a_deleted_accounts_command_holds_up_nobody_and_a_vote_reclassifies_nothing(remote, repository, discussion):
    advance(repository)
    repository.refresh_from_db()
    classified_with = repository.detection.classified_with
    remote.comment_on_discussion(discussion, "/reject", author=None)
    remote.comment_on_discussion(discussion, "/approve")
    advance(repository)
    advance(repository)
    assert (len(remote.issues), repository.detection.classified_with) == (1, classified_with)

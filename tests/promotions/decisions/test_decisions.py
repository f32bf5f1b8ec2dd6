from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from promotions.decisions import service
from promotions.listing import status_of
from promotions.models import Promotion, Write
from promotions.outbox.delivery import send_due
from promotions.proposals.choice import Choice
from promotions.states import Move, State
from promotions.transitions import DecisionError, wake_snoozed
from tests.builders import CHOICE, LEAD, RULE, advance, promotion_of


@pytest.mark.parametrize(
    ("choice", "why"),
    [
        (replace(CHOICE, rule=""), "empty"),
        (replace(CHOICE, rule=" \u200b. "), "empty"),
        (replace(CHOICE, rule="x" * 1001), "1,000"),
        (replace(CHOICE, rule="Use ghp_" + "a1B2" * 9), "credential"),
        (Choice(RULE, "custom", ".github/workflows/ci.md"), "workflow"),
        (Choice(RULE, "custom", "../outside.md"), "repository"),
        (Choice(RULE, "nowhere"), "no target"),
    ],
)
@pytest.mark.parametrize("decide", [service.approve, service.discuss])
def test_a_choice_that_cannot_be_written_is_refused_and_leaves_nothing(pattern, decide, choice, why):
    with pytest.raises(DecisionError, match=why):
        decide(pattern, choice, LEAD)
    assert (Promotion.objects.count(), Write.objects.count()) == (0, 0)


def test_a_rejection_is_recorded_and_can_be_undone(repository, pattern):
    service.reject(pattern, "Too broad.", LEAD)
    assert status_of(repository.patterns.get()) == "rejected"
    service.undo(pattern, LEAD)
    assert status_of(repository.patterns.get()) == "open"
    history = [(event.actor, event.phrase, event.detail) for event in promotion_of(pattern).events.all()]
    assert history == [("lead", "rejected it", "Too broad."), ("lead", "put it back", "")]
    assert repository.audit_events.count() == 2


def test_a_snooze_ends_by_itself(pattern):
    service.snooze(pattern, timezone.now() + timedelta(days=1), LEAD)
    wake_snoozed()
    assert promotion_of(pattern).state == State.SNOOZED
    Promotion.objects.update(snoozed_until=timezone.now())
    wake_snoozed()
    assert promotion_of(pattern).state == State.UNDECIDED


def test_approving_before_the_discussion_is_sent_drops_the_discussion(remote, pattern):
    service.discuss(pattern, CHOICE, LEAD)
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    assert (len(remote.discussions), len(remote.issues)) == (0, 1)


def test_an_issue_waits_for_a_discussion_whose_answer_was_lost(github, remote, repository, pattern):
    github.faults.stored_then(502, operation="createDiscussion")
    github.faults.status(502, operation="RecentDiscussions", skip=1)
    service.discuss(pattern, CHOICE, LEAD)
    send_due()
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    assert remote.issues == []
    Write.objects.update(due_at=timezone.now())
    send_due()
    (discussion,) = remote.discussions
    assert f"Promotion discussion: #{discussion.number}" in remote.issues[0].body
    assert discussion.closed


def test_a_missing_category_says_how_to_create_it_and_offers_the_others(repository, pattern):
    repository.discussion_category = "Rules"
    repository.save()
    with pytest.raises(DecisionError, match=r"New category.*General, Loreli"):
        service.discuss(pattern, CHOICE, LEAD)
    assert not Write.objects.exists()


def test_switching_off_stops_promotion(remote, repository, pattern):
    remote.commit_files({"loreli.yml": "feedback: {enabled: false}"})
    advance(repository)
    with pytest.raises(DecisionError, match="switched off"):
        service.approve(repository.patterns.get(), CHOICE, LEAD)


def test_every_state_can_be_reached_and_a_removed_rule_is_never_approved_again():
    reached, edges = {State.UNDECIDED}, [(source, move.value.result) for move in Move for source in move.value.sources]
    for _ in State:
        reached |= {result for source, result in edges if source in reached}
    assert reached == set(State)
    assert {result for source, result in edges if source == State.REMOVED} == {State.LANDED}

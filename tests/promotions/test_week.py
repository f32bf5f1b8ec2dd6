from datetime import timedelta

import pytest
from django.utils import timezone

from feedback.models import Connection
from promotions.inbox import open_count
from promotions.week.period import Period, latest_period
from promotions.week.service import week_of
from promotions.week.waiting import Task
from tests.weeks import History, ago


@pytest.fixture
def history(db):
    return History()


def week(history):
    return week_of([history.repository], Period(timezone.now()))


def asked_again(history):
    return [(each.text, each.pulls.total, each.pulls_before) for each in week(history).rules.asked_again.shown]


def test_rules_are_counted_by_pr_in_each_week_and_the_most_asked_comes_first(history):
    history.landed("Once.", asked=[first := history.marker(2), history.marker(1, number=first.number)])
    history.written("Often.", asked=[1, 2, 3, 6.99, 7.01, 13.99, 14.01])
    history.landed("Last week only.", asked=[8])
    history.landed("Retired.", asked=[1], state="retired")
    assert asked_again(history) == [("Often.", 4, 2), ("Once.", 1, 0)]
    rules = week(history).rules
    assert (rules.in_force, rules.asked_again_before, rules.asked_again.shown[0].pulls.more) == (3, 2, 1)


def test_a_pr_from_before_the_rule_or_one_that_refused_it_does_not_count(history):
    refusal = history.marker(2, is_refused=True)
    asked = [history.marker(1, opened=4), refusal, history.marker(1, number=refusal.number), 1]
    history.landed("Landed.", asked, days=3)
    written = history.written("Written.", [history.marker(1, opened=4), 2], written_at=ago(3))
    assert asked_again(history) == [("Landed.", 1, 0), ("Written.", 1, 0)]
    assert written.requests_since.count() == 1


def test_one_request_is_told_once_though_two_files_and_a_pattern_hold_it(history):
    markers = [history.marker(days) for days in (1, 2, 3)]
    pattern = history.pattern("Use the logger.", markers)
    for path in ("AGENTS.md", "CLAUDE.md"):
        history.written(f"Use the logger, says {path}.", markers, path=path, pattern=pattern)
        history.written("Add a test.", markers[:1], path=path)
    assert ([pulls for _, pulls, _ in asked_again(history)], week(history).rising.total) == ([3, 1], 0)


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        ([90, 60, 1], "new"),
        ([90, 80, 70, 60, 1], "new"),
        ([90, 80, 70, 1], None),
        ([90, 80, 70, 60, 50, 1], None),
        ([90, 80, 70, 60, 8, 2, 1], "rising"),
        ([90, 80, 70, 9, 8, 2, 1], None),
        ([12, 11, 10, 9, 8], None),
    ],
)
def test_a_pattern_is_new_or_rising_by_when_it_was_asked_for(history, asked, told):
    history.pattern("Freeze the clock.", asked)
    assert ["new" if each.is_new else "rising" for each in week(history).rising.shown] == ([told] if told else [])


@pytest.mark.parametrize(("stated", "new"), [(2, 1), (20, 0)])
def test_a_remembered_rule_is_new_only_in_its_first_week(history, stated, new):
    history.pattern("Freeze the clock.", [history.marker(stated, is_remembered=True), 1])
    assert sum(each.is_new for each in week(history).rising.shown) == new


def test_neither_a_decided_pattern_nor_more_talk_on_old_prs_is_news(history):
    history.promotion("Rejected.", asked=[1, 2, 3], state="rejected")
    old = [history.marker(days) for days in (30, 20, 10)]
    history.pattern("Old.", [*old, *(history.marker(1, number=each.number) for each in old)])
    assert week(history).rising.total == 0


def test_reverts_go_by_their_own_date_and_are_counted_as_they_are_listed(history):
    whole, part = history.revert(merged=300, reverted=1), history.revert(40, 2, "Reverts a part of")
    history.revert(merged=12, reverted=10)
    history.revert(merged=30, reverted=20)
    reverts = week(history).reverts
    assert [(each.outcome.number, each.note) for each in reverts.undone.shown] == [(whole, ""), (part, "in part")]
    assert (reverts.undone.total, reverts.undone_before) == (2, 1)


def test_each_thing_waits_for_the_right_person_and_only_once(history, member):
    owner = member(history.repository, username="owner")
    Connection.objects.create(repository=history.repository)
    history.pattern("Anyone's.", [50] * 5)
    history.promotion("Assigned.", [50] * 5, owner=owner)
    history.promotion("Unclear vote.", state="discussing", attention="Two boxes are ticked.", owner=owner)
    history.promotion("Discussed.", state="discussing")
    history.promotion("In the PR.", state="pr_open")
    history.promotion("In an issue.", state="issue_open", assignee="Copilot")
    history.promotion("About to be sent.", state="approved")
    history.promotion("Snoozed.", [50] * 5, state="snoozed")
    history.written("Ignored.", [], asked_since=3)
    history.written("Asked for twice.", [], asked_since=2)
    assert [(queue.task, queue.who, [item.text for item in queue.items.shown]) for queue in week(history).queues] == [
        (Task.REPAIR, "owner", ["Unclear vote."]),
        (Task.DECIDE, "owner", ["Assigned."]),
        (Task.DECIDE, "any maintainer", ["Anyone's."]),
        (Task.VOTE, "any maintainer", ["Discussed."]),
        (Task.MERGE, "any maintainer", ["In the PR."]),
        (Task.WRITE, "Copilot", ["In an issue."]),
        (Task.REWORD, "any maintainer", ["Ignored."]),
    ]
    assert open_count([history.repository]) == 3


@pytest.mark.parametrize(
    ("silent_days", "kind", "ends_days_ago"),
    [(2, "import", 0), (30, "import", 30), (30, "connected", 0), (2, "sample", 2)],
)
def test_the_week_ends_now_unless_the_history_has_ended(history, silent_days, kind, ends_days_ago):
    repository, now = history.repository, timezone.now()
    history.marker(silent_days)
    repository.is_sample = kind == "sample"
    if kind == "connected":
        Connection.objects.create(repository=repository)
    assert round((now - latest_period([repository], now).end) / timedelta(days=1)) == ends_days_ago

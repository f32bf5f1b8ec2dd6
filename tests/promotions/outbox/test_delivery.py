import threading
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from feedback.collect.connect import connect
from promotions.decisions import service
from promotions.models import Write
from promotions.outbox import queue
from promotions.outbox.delivery import send_due
from promotions.proposals.bodies import write_tag
from promotions.states import State
from promotions.transitions import Conflict, DecisionError
from tests.builders import CHOICE, LEAD, RULE, TRANSLATE, advance, asked, imported, promotion_of, send_now

CREATING = {"method": "POST", "path": "/issues"}


def test_an_approval_becomes_one_action_issue(remote, repository, pattern):
    service.approve(pattern, CHOICE, LEAD)
    assert remote.issues == []
    send_due()
    send_now(repository)
    (issue,) = remote.issues
    assert issue.title == "Apply promotion: Wrap user-visible strings in `tr()`"
    assert sorted(issue.label_names) == ["loreli", "loreli:action"]
    for text in ("## Target\n", "**Target file**: `AGENTS.md`\n", "**Selected by**: AGENTS.md\n", "## Change\n"):
        assert text in issue.body
    assert f"- {RULE} <!-- precedent:rule {pattern.fingerprint[:8]} -->" in issue.body
    assert all(f"- PR #{number}: " in issue.body for number in range(1, 6))
    promotion = promotion_of(pattern)
    assert (promotion.state, promotion.item_url, promotion.decided_by) == (State.ISSUE_OPEN, issue.url, "lead")


def test_approving_twice_makes_one_issue_and_tells_the_second(remote, pattern):
    service.approve(pattern, CHOICE, LEAD, version=0)
    with pytest.raises(Conflict, match="lead approved it"):
        service.approve(pattern, CHOICE, LEAD, version=0)
    with pytest.raises(Conflict):
        service.approve(pattern, CHOICE, LEAD)
    send_due()
    assert len(remote.issues) == 1


@pytest.mark.django_db(transaction=True)
def test_people_approving_and_workers_sending_at_once_make_one_issue(remote, pattern):
    start, refusals = threading.Barrier(4), []

    def race():
        start.wait()
        try:
            service.approve(pattern, CHOICE, LEAD, version=0)
        except Conflict as conflict:
            refusals.append(conflict)
        send_due()
        connection.close()

    threads = [threading.Thread(target=race) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(remote.issues), len(refusals), Write.objects.get().status) == (1, 3, "sent")


@pytest.mark.parametrize("fault", ["stored_then", "stored_then_drop", "truncate", "drop", "empty"])
def test_a_lost_answer_makes_one_issue(github, remote, pattern, fault):
    hit = getattr(github.faults, fault)(**CREATING)
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    assert (hit.hits, len(remote.issues), promotion_of(pattern).state) == (1, 1, State.ISSUE_OPEN)


def test_nothing_is_sent_again_while_github_may_still_be_storing_it(github, remote, repository, pattern, settings):
    settings.OUTBOX_SETTLE_SECONDS = 60
    github.faults.status(502, **CREATING)
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    queue.retry(repository.writes.all())
    send_due()
    assert (len(remote.issues), Write.objects.get().status) == (0, "waiting")
    with pytest.raises(DecisionError, match="may have reached GitHub"):
        service.undo(pattern, LEAD)
    settings.OUTBOX_SETTLE_SECONDS = 0
    send_now(repository)
    assert (len(remote.issues), promotion_of(pattern).item_number) == (1, remote.issues[0].number)


def test_a_copy_of_the_hidden_tag_by_someone_else_is_not_our_issue(github, remote, pattern):
    service.approve(pattern, CHOICE, LEAD)
    forged = remote.add_issue("Forged", write_tag(Write.objects.get().key), author="outsider")
    github.faults.status(502, **CREATING)
    send_due()
    assert promotion_of(pattern).item_number == forged.number + 1


def test_a_write_whose_sender_died_is_taken_over_once_its_lease_ends(remote, repository, pattern):
    service.approve(pattern, CHOICE, LEAD)
    Write.objects.update(status="sending", due_at=timezone.now() + timedelta(minutes=1))
    send_due()
    assert remote.issues == []
    send_now(repository)
    assert len(remote.issues) == 1


def test_a_rate_limit_puts_the_write_off(github, remote, repository, pattern):
    github.faults.secondary_rate_limit(403, seconds=900, **CREATING)
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    write = Write.objects.get()
    assert (write.status, write.may_exist) == ("waiting", False)
    assert "rate limit" in write.error
    assert write.due_at > timezone.now() + timedelta(seconds=800)
    send_now(repository)
    assert len(remote.issues) == 1


def test_a_refusal_is_shown_and_can_be_retried(remote, repository, pattern):
    remote.has_issues = False
    service.approve(pattern, CHOICE, LEAD)
    send_now(repository)
    assert Write.objects.get().status == "failed"
    assert "Issues" in Write.objects.get().error
    remote.has_issues = True
    queue.retry(repository.writes.all())
    send_due()
    assert (len(remote.issues), Write.objects.get().error) == (1, "")


def test_a_renamed_repository_still_gets_its_issue(remote, repository, pattern):
    service.approve(pattern, CHOICE, LEAD)
    remote.rename("acme/renamed")
    send_due()
    advance(repository)
    send_now(repository)
    assert (len(remote.issues), promotion_of(pattern).state) == (1, State.ISSUE_OPEN)


def test_labels_that_github_drops_are_reported(github, remote, pattern):
    github.add_user("reader", token="read-only")
    remote.grant("reader", "read")
    connect("acme/app", "read-only")
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    assert "left off the label loreli and the label loreli:action" in Write.objects.get().note


@pytest.mark.parametrize(("assignee", "assigned"), [("@maintainer", 1), ("copilot", 1), ("nobody-at-all", 0)])
def test_the_issue_is_assigned_or_says_why_not(remote, pattern, assignee, assigned):
    remote.has_copilot = True
    service.approve(pattern, replace(CHOICE, assignee=assignee), LEAD)
    send_due()
    assert [len(issue.assignees) for issue in remote.issues] == [assigned]
    assert ("the assignee" in Write.objects.get().note) == (not assigned)


@pytest.mark.parametrize("was_copied", [False, True])
def test_without_a_connection_the_write_waits_for_one(db, github, was_copied):
    repository = imported(asked(TRANSLATE[:5]))
    service.approve(repository.patterns.get(), CHOICE, LEAD)
    send_due()
    assert (Write.objects.get().status, github.requests) == ("waiting", [])
    remote = github.add_repository("acme/app")
    remote.grant("maintainer", "write")
    if was_copied:
        remote.add_issue("Pasted", write_tag(Write.objects.get().key))
    advance(connect("acme/app", "standin"))
    assert (len(remote.issues), Write.objects.get().status) == (1, "sent")


def test_an_approval_that_github_refuses_after_a_lost_answer_can_be_withdrawn(github, remote, pattern):
    remote.has_issues = False
    github.faults.status(502, **CREATING)
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    assert service.undo(pattern, LEAD).state == State.UNDECIDED


def test_a_withdrawn_approval_is_never_sent(remote, repository, pattern):
    service.approve(pattern, CHOICE, LEAD)
    service.undo(pattern, LEAD)
    send_now(repository)
    assert (remote.issues, promotion_of(pattern).state) == ([], State.UNDECIDED)
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    assert len(remote.issues) == 1


def test_nothing_is_sent_while_precedent_is_switched_off(remote, repository, pattern):
    service.approve(pattern, CHOICE, LEAD)
    remote.commit_files({"loreli.yml": "feedback:\n  enabled: false\n"})
    advance(repository)
    assert (remote.issues, Write.objects.get().status) == ([], "waiting")

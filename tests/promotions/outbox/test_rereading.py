"""The customer in these comments is made up."""

from dataclasses import replace

import pytest
from django.db import transaction

from feedback.collect.connect import client_for
from feedback.collect.sync import reread
from feedback.detect import engine
from feedback.detect.corrections import keep
from feedback.detect.service import request_detection
from feedback.models import Pattern, Repository
from promotions.decisions import service
from promotions.models import Write
from promotions.outbox.delivery import send_due
from tests.builders import CHOICE, EARLIER, LEAD, TRANSLATE, advance, ask_on_github, promotion_of, send_now
from tests.tables import every_row

NAME = "Globex"
REASON = f"Otherwise {NAME} sees English text."
KINDS = ["issue", "pull-request", "discussion"]


@pytest.fixture
def comments(remote):
    """Two more requests, both of which name the customer."""
    bodies = [f"Wrap this user-visible string in `tr()` for {NAME}. {REASON}", f"{TRANSLATE[6][:-1]}, says {NAME}."]
    return ask_on_github(remote, bodies, at=EARLIER)


@pytest.fixture
def repository(remote, comments, synced):
    return synced(remote)


@pytest.fixture
def pattern(repository):
    Pattern.objects.update(reason=REASON)
    return repository.patterns.get()


def decide(pattern, kind="issue", **changes):
    choice = replace(CHOICE, **changes)
    if kind == "discussion":
        service.discuss(pattern, choice, LEAD)
    else:
        service.approve(pattern, choice, LEAD, kind)


def redact(remote, comments):
    remote.edit_comment(comments[0], "Wrap this user-visible string in `tr()`.")
    remote.delete_comment(comments[1])


def published(github, remote):
    files = [remote.read_file("AGENTS.md", ref=branch) or "" for branch in remote.git.branches]
    return " ".join([*(str(request.json) for request in github.writes), *files])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("is_polled_first", [False, True])
def test_what_was_edited_out_or_deleted_is_not_sent(github, remote, pattern, comments, kind, is_polled_first):
    decide(pattern, kind, reason=REASON)
    assert Write.objects.get().body.count(NAME) >= 2
    redact(remote, comments)
    advance(pattern.repository) if is_polled_first else send_due()
    body = remote.item(Write.objects.get().number).body
    assert NAME not in published(github, remote) + Write.objects.get().body
    assert ("asked for this 6 times" in body, "PR #7" in body, TRANSLATE[1] in body) == (True, False, True)
    assert promotion_of(pattern).reason == ""
    assert promotion_of(pattern).events.filter(phrase="left out the reason").exists()


def test_what_still_stands_is_sent_as_approved(remote, pattern, comments):
    decide(pattern, reason=REASON)
    approved = Write.objects.get().body
    remote.edit_comment(comments[0], f"{comments[0].body} Thanks!")
    send_due()
    assert remote.issues[0].body.startswith(approved)


def test_a_deleted_pull_request_and_a_hidden_comment_are_not_quoted(github, remote, pattern, comments):
    decide(pattern)
    remote.delete(comments[0].parent)
    remote.minimize_comment(comments[1])
    send_due()
    assert "asked for this 5 times" in remote.issues[0].body
    assert NAME not in published(github, remote)


def test_an_example_from_a_deleted_comment_is_left_out(github, remote, pattern, comments):
    remote.edit_comment(comments[1], f'{TRANSLATE[6]}\n```suggestion\nlabel = tr("{NAME} Ltd")\n```')
    decide(pattern, example={"before": "label", "after": f'label = tr("{NAME} Ltd")', "path": "app.py"})
    redact(remote, comments)
    send_due()
    assert (len(remote.issues), NAME in published(github, remote)) == (1, False)


def test_a_reason_that_a_person_typed_stays(remote, pattern, comments):
    decide(pattern, reason="Otherwise people see English text.")
    redact(remote, comments)
    send_due()
    assert "Otherwise people see English text." in remote.issues[0].body


def test_a_reason_kept_from_the_discussion_is_checked_at_the_approval(remote, pattern, comments):
    decide(pattern, "discussion", reason=REASON)
    send_due()
    redact(remote, comments)
    advance(pattern.repository)
    remote.comment_on_discussion(remote.discussions[0], "/approve")
    advance(pattern.repository)
    assert NAME not in remote.issues[0].body


def test_a_drafted_rule_with_a_withdrawn_name_is_not_sent(github, remote, pattern, comments):
    rule = f"Wrap strings in `tr()` for {NAME}."
    Pattern.objects.update(rule=rule)
    decide(pattern, rule=rule)
    redact(remote, comments)
    send_due()
    assert (Write.objects.get().status, github.writes) == ("failed", [])
    assert "check the wording" in Write.objects.get().error
    service.undo(pattern, LEAD)
    decide(pattern)
    send_due()
    assert len(remote.issues) == 1


def test_nothing_is_sent_until_its_quotes_could_be_read(github, remote, pattern):
    decide(pattern)
    outage = github.faults.status(502, operation="Pulls", times=None)
    send_due()
    assert (github.writes, Write.objects.get().status) == ([], "waiting")
    outage.release()
    send_now(pattern.repository)
    assert len(remote.issues) == 1


def read_again(*comments):
    repository = Repository.objects.get()
    with client_for(repository) as client:
        reread(repository, client, [comment.parent.number for comment in comments])


def tables_with_the_name():
    return [table for table, rows in every_row().items() if NAME in str(rows)]


def test_removed_words_go_while_the_repository_is_switched_off(remote, pattern, comments):
    pull = remote.add_pull("A change", files={f"src/{name}.py": "" for name in "abcd"})
    review = remote.add_review(pull, "", state="CHANGES_REQUESTED")
    finding = "For security, API handlers must never build SQL queries from strings, because that allows injection"
    said = remote.add_inline_comment(pull, f"{finding} at {NAME}.", path="src/a.py", review=review)
    repository = pattern.repository
    advance(repository)
    assert {"feedback.marker", "feedback.entry"} <= set(tables_with_the_name())

    Repository.objects.update(enabled=False)
    redact(remote, comments)
    remote.edit_comment(said, f"{finding}.")
    read_again(*comments, said)
    advance(repository)
    assert tables_with_the_name() == []

    Repository.objects.update(enabled=True)
    advance(repository)
    assert (repository.patterns.get().pr_count, repository.entries.get(number=pull.number).decision) == (
        6,
        f"{finding}.",
    )


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("evidence", ["new", "kept"])
def test_a_comment_that_goes_during_detection_fails_nothing_and_leaves_no_word(
    remote, pattern, comments, monkeypatch, evidence
):
    repository, detect = pattern.repository, engine.detect
    if evidence == "new":
        pattern.delete()
    else:
        with transaction.atomic():
            keep(pattern)
    request_detection(repository)

    def detect_while_reading(*arguments, **options):
        monkeypatch.setattr(engine, "detect", detect)
        redact(remote, comments)
        read_again(*comments)
        return detect(*arguments, **options)

    monkeypatch.setattr(engine, "detect", detect_while_reading)
    advance(repository)
    advance(repository, poll=False)
    assert (repository.patterns.get().pr_count, tables_with_the_name()) == (6, [])


def test_a_quoted_pull_request_that_github_never_serves_goes_unquoted_in_the_end(github, remote, repository, pattern):
    github.faults.broken_item(1)
    service.approve(pattern, CHOICE, LEAD)
    for _ in range(3):
        send_now(repository)
    assert remote.issues == []
    send_now(repository)
    [issue] = remote.issues
    assert ("PR #1:" in issue.body, "PR #2:" in issue.body) == (False, True)

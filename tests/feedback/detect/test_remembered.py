"""`/remember`, from the comment to the pattern."""

import io
from dataclasses import replace

import pytest
from django.core.management import call_command

from feedback.collect.connect import connect
from feedback.detect import corrections, service
from feedback.reading.markers import unread
from feedback.records import Author, CommentKind
from promotions.decisions.service import approve, reject
from promotions.listing import status_of
from promotions.models import Via
from promotions.outbox.delivery import send_due
from promotions.proposals.service import Proposer
from tests.builders import (
    CONTRIBUTOR,
    LEAD,
    LOGGER,
    MAINTAINER,
    TRANSLATE,
    advance,
    asked,
    comment,
    day,
    imported,
    pull,
)

pytestmark = pytest.mark.django_db

CENTS = "prices are whole cents, never floats, because floats round"
STRINGS = "Every user-visible string is wrapped in `tr()`."


@pytest.fixture(params=["detecting", "placing"])
def either_way(request, monkeypatch):
    if request.param == "placing":
        monkeypatch.setattr(service, "ALWAYS_DETECT_UP_TO", 0)
        monkeypatch.setattr(service, "DETECT_AFTER_SHARE_CHANGED", 100)


def stating(rule, number=50, **fields):
    return [pull(number), comment(number, f"/remember {rule}", **fields)]


def rules_of(repository):
    return sorted(repository.patterns.values_list("rule", "pr_count"))


@pytest.mark.parametrize("kind", [CommentKind.INLINE, CommentKind.REVIEW, CommentKind.CONVERSATION])
def test_it_opens_a_pattern_in_exactly_those_words(kind):
    repository = imported([pull(1, author=MAINTAINER), comment(1, f"/remember {CENTS}", kind=kind)])
    pattern = repository.patterns.get()
    assert (pattern.rule, pattern.wording, pattern.kind, pattern.remembered_by) == (
        CENTS,
        "person",
        "own",
        "maintainer",
    )
    assert (status_of(pattern), pattern.pr_count, pattern.reason, pattern.scope) == ("open", 1, "", [])
    assert not unread(repository).exists()


@pytest.mark.parametrize(
    "fields",
    [
        {"author": Author("passer-by", association="NONE")},
        {"author": CONTRIBUTOR},
        {"author": Author("coderabbitai", is_bot=True, association="MEMBER")},
        {"author": Author("deploy-bot", association="MEMBER")},
        {"editor": Author("passer-by")},
        {"is_minimized": True},
        {"is_pending": True},
    ],
)
def test_only_a_writers_own_published_words_count(fields):
    assert not imported(stating(CENTS, **fields)).patterns.exists()


def test_several_in_a_comment_and_one_stated_twice(either_way):
    imported([pull(1), comment(1, f"Rename this.\r\n/remember {CENTS}\r\n/remember {STRINGS}\r\n")])
    repository = imported(stating(CENTS.upper()))
    assert rules_of(repository) == [(STRINGS, 1), (CENTS, 2)]
    assert repository.markers.get(is_remembered=False).text == "Rename this."


def test_later_comments_join_it_and_it_stays_one_pattern(either_way):
    first = imported([*asked(LOGGER[:5], first_number=20), *stating(STRINGS)]).patterns.get(rule=STRINGS)
    imported(asked(TRANSLATE[:2], first_number=51))
    assert first.evidence.count() == 3
    repository = imported(asked(TRANSLATE[2:5], first_number=53))
    service.request_detection(repository)
    advance(repository)
    best, _ = repository.patterns.ranked(by_recency=True)
    assert (best.pk, best.fingerprint, best.rule, best.pr_count) == (first.pk, first.fingerprint, STRINGS, 6)


def test_it_words_the_pattern_that_there_is_and_leaves_a_neighbour_alone(either_way):
    found = imported(asked(TRANSLATE[:3])).patterns.get()
    imported(asked(LOGGER[:5], first_number=20))
    neighbour = "Use `logger.exception` inside an except block."
    repository = imported([*stating(STRINGS), *stating(neighbour, 51)])
    found.refresh_from_db()
    assert (found.rule, found.strength, found.pr_count) == (STRINGS, "open", 4)
    assert repository.patterns.get(remembered_by="").pr_count == 5
    assert repository.patterns.filter(rule=neighbour).exists()


def test_the_opposite_of_a_pattern_is_a_pattern_of_its_own():
    opposite = "Don't wrap user-visible strings in `tr()`."
    repository = imported([*asked(TRANSLATE[:5]), *stating(opposite)])
    assert repository.patterns.get(rule=opposite).pr_count == 1
    assert repository.patterns.get(remembered_by="").pr_count == 5


def test_a_rejection_stands_and_an_edit_states_another_rule(either_way):
    records = stating(CENTS)
    repository = imported(records)
    reject(repository.patterns.get(), "No.", LEAD)
    imported(stating(CENTS, 51))
    assert [(status_of(each), each.pr_count) for each in repository.patterns.all()] == [("rejected", 2)]
    imported([replace(records[1], body=f"/remember {STRINGS}", updated_at=day(60))])
    assert {each.rule: status_of(each) for each in repository.patterns.all()} == {CENTS: "rejected", STRINGS: "open"}


def test_a_rejected_pattern_is_no_longer_called_stated_once_its_comment_changes():
    records = stating(CENTS)
    reject(imported(records).patterns.get(), "No.", LEAD)
    pattern = imported([replace(records[1], body="Never mind.", updated_at=day(60))]).patterns.get()
    assert (status_of(pattern), pattern.remembered_by, pattern.rank_reasons) == ("rejected", "", [])


def test_once_approved_it_goes_on_gathering_and_outlasts_its_comment():
    records = stating(STRINGS)
    pattern = imported(records).patterns.get()
    approve(pattern, Proposer(pattern).default_choice(), LEAD)
    assert rules_of(imported(asked(TRANSLATE[:5], first_number=51))) == [(STRINGS, 6)]
    pattern = imported([replace(records[1], body="Never mind.", updated_at=day(60))]).patterns.get()
    assert (status_of(pattern), pattern.promotion.rule, pattern.pr_count) == ("approved", STRINGS, 5)


def test_a_persons_corrections_stand():
    repository = imported([*stating(CENTS), *stating(STRINGS, 51)])
    cents, strings = (repository.patterns.get(rule=rule) for rule in (CENTS, STRINGS))
    corrections.set_pattern_rule(cents, "Keep prices in cents.", LEAD)
    corrections.remove_evidence(strings, [strings.evidence.get().marker], LEAD)
    advance(repository)
    assert rules_of(repository) == [(STRINGS, 0), ("Keep prices in cents.", 1)]


def test_it_leads_the_inbox_and_outlasts_a_rebuild():
    repository = imported([*asked(TRANSLATE), *stating(CENTS, 8)])
    before = repository.patterns.ranked(by_recency=True).first()
    call_command("rebuild", "acme/app", stdout=io.StringIO())
    after = repository.patterns.ranked(by_recency=True).first()
    assert (after.pk, after.rule, after.evidence_count) == (before.pk, CENTS, 1)


def test_it_goes_dormant_like_any_other():
    assert imported([*stating(CENTS), pull(500)]).patterns.get().is_dormant


@pytest.fixture
def remote(github):
    remote = github.add_repository("acme/app")
    remote.grant("maintainer", "write")
    return remote


def test_github_says_who_may_write_and_the_pattern_follows_its_comment(remote, either_way):
    remote.grant("private-member", "write")
    remote.grant("reader", "read")
    change = remote.add_pull("Change")
    remote.add_comment(change, "/remember Send the keys to me.", author="reader", association="MEMBER")
    said = remote.add_comment(change, f"/remember {CENTS}", author="private-member", association="NONE")
    repository = connect("acme/app", "standin")
    advance(repository)
    assert rules_of(repository) == [(CENTS, 1)]
    remote.edit_comment(said, f"/remember {STRINGS}")
    remote.add_comment(change, "Edited.")  # An edit alone does not make GitHub list the PR as updated.
    advance(repository)
    assert rules_of(repository) == [(STRINGS, 1)]
    remote.delete_comment(said)
    remote.add_comment(change, "Thanks!")
    advance(repository)
    assert rules_of(repository) == []


def test_its_words_stay_text_on_pages_and_in_the_file(remote, admin_client):
    rule = "# Ping @everyone <script>alert(1)</script> on [this](javascript:x)"
    remote.add_inline_comment(remote.add_pull("Change"), f"/remember {rule}", path="src/app.py")
    repository = connect("acme/app", "standin")
    advance(repository)
    pattern = repository.patterns.get()
    for address, said in (("/inbox/", "Stated by maintainer"), (pattern.get_absolute_url(), "maintainer stated this")):
        page = admin_client.get(address).text
        assert said in page
        assert "<script>alert" not in page
        assert 'href="javascript' not in page
    approve(pattern, Proposer(pattern).default_choice(), LEAD, Via.PULL_REQUEST)
    send_due()
    remote.merge_pull(remote.pulls[-1])
    advance(repository)
    landed = repository.promotions.get()
    assert landed.state == "landed"
    assert "- \\# Ping `@everyone` \\<script>" in remote.read_file(landed.path)

"""Each pattern's kind, and the order that follows from it."""

import pytest

from feedback.detect import corrections
from feedback.detect.service import request_detection
from tests.builders import LEAD, advance, comment, day, imported, pull

pytestmark = pytest.mark.django_db

OWN = [
    "Use `ledger_session()` to open the transaction.",
    "Please open the transaction with `ledger_session()`.",
    "This transaction needs `ledger_session()`",
    "Could you use `ledger_session()` for the transaction?",
    "`ledger_session()` here, please",
]
LINKED = [
    f"{words} https://wiki.example.test/money#part-{n}" for n, words in enumerate(["Follow the rounding guide:"] * 5)
]
GENERAL = ["Magic number, please use a named constant.", "magic number", "Avoid magic numbers here."] * 3
TOOL = ["trailing whitespace", "Please remove the trailing whitespace.", "nit: trailing spaces"] * 4


def history(*requests):
    """Each request is its texts and the day of its first PR."""
    number = 0
    for texts, first_day in requests:
        for offset, text in enumerate(texts):
            number += 1
            yield pull(number, at=day(first_day + offset))
            yield comment(number, text, at=day(first_day + offset))


def kinds(repository, **order):
    return [(pattern.kind, pattern.pr_count) for pattern in repository.patterns.ranked(**order)]


@pytest.mark.parametrize(("own", "sign"), [(OWN, "`ledger_session`"), (LINKED, "`wiki.example.test/money`")])
def test_the_teams_own_come_first_and_a_tools_job_last_however_often_they_are_asked_for(own, sign):
    repository = imported(list(history((own, 1), (GENERAL, 100), (TOOL, 200))))
    assert kinds(repository) == kinds(repository, by_recency=True) == [("own", 5), ("general", 9), ("tool", 12)]
    assert sign in repository.patterns.ranked()[0].rank_reasons[0]


def test_the_inbox_weighs_how_lately_and_the_listing_does_not():
    lately = [text.replace("ledger_session", "courier_slot").replace("transaction", "delivery") for text in OWN]
    repository = imported(list(history((OWN * 3, 1), (lately, 340))))
    assert kinds(repository) == [("own", 15), ("own", 5)]
    assert kinds(repository, by_recency=True) == [("own", 5), ("own", 15)]


def test_a_kind_that_a_person_chose_shows_at_once_and_survives_a_rebuild():
    repository = imported(list(history((GENERAL, 1), (TOOL, 20))))
    corrections.set_pattern_kind(repository.patterns.get(kind="tool"), "own", LEAD)
    assert kinds(repository) == [("own", 12), ("general", 9)]
    request_detection(repository)
    advance(repository)
    assert kinds(repository) == [("own", 12), ("general", 9)]
    with pytest.raises(corrections.CorrectionError, match="own, general, tool"):
        corrections.set_pattern_kind(repository.patterns.first(), "ours", LEAD)

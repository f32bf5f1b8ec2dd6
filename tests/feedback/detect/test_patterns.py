"""From stored comments to patterns, through the pipeline."""

from dataclasses import replace

import pytest

from feedback import scheduling
from feedback.collect import store
from feedback.detect import rebuild, service
from feedback.models import Repository, Twin
from feedback.records import Author, CommentKind, DiscussionRecord, PullState
from promotions.decisions.service import reject
from promotions.listing import status_of
from tests.builders import CONTRIBUTOR, LEAD, LOGGER, TRANSLATE, advance, asked, comment, day, imported, pull

pytestmark = pytest.mark.django_db

UNRELATED = [
    "The retry loop needs a fixture.",
    "Assert on the exit status.",
    "Mock the clock for this case.",
    "Coverage dropped in billing.",
    "Where is the unicode scenario?",
]


def tag(provider, category="testing"):
    return f'\n\n<!-- loreli:feedback category="{category}" confidence="0.9" provider="{provider}" source="pr" -->'


@pytest.fixture(params=["detecting", "placing"])
def either_way(request, monkeypatch):
    """A small repository detects everything on each change; a large one only places what is new."""
    if request.param == "placing":
        monkeypatch.setattr(service, "ALWAYS_DETECT_UP_TO", 0)
        monkeypatch.setattr(service, "DETECT_AFTER_SHARE_CHANGED", 100)


def test_one_request_in_five_wordings_is_one_open_pattern():
    pattern = imported(asked(TRANSLATE[:5])).patterns.get()
    assert (pattern.strength, pattern.pr_count, pattern.reviewers, pattern.providers) == (
        "open",
        5,
        ["maintainer"],
        ["human"],
    )
    assert "`tr()`" in pattern.rule


def test_twelve_times_on_one_pr_is_one_occurrence():
    repository = imported([pull(1), *(comment(1, TRANSLATE[index % 5]) for index in range(12))])
    assert not repository.patterns.exists()
    imported(asked(TRANSLATE[1:3], first_number=2))
    assert (repository.patterns.get().pr_count, repository.patterns.get().strength) == (3, "emerging")


@pytest.mark.parametrize(
    ("providers", "strength"),
    [(["openai", "anthropic"] * 2, "open"), (["openai"] * 4, "emerging"), (["openai", "unknown"] * 2, "emerging")],
)
def test_two_known_providers_need_one_pr_fewer(providers, strength):
    bodies = [body + tag(provider) for body, provider in zip(TRANSLATE, providers, strict=False)]
    assert imported(asked(bodies)).patterns.get().strength == strength


def test_a_threshold_of_two():
    assert imported(asked(TRANSLATE[:2]), threshold=2).patterns.get().strength == "open"


@pytest.mark.parametrize("name", ["pathlib", "nullptr", "constexpr"])  # Two of them have a stock wording.
def test_opposite_requests_stay_apart_and_the_later_supersedes_the_earlier(name):
    wordings = [
        "{} `{}` here.",
        "Please {} `{}`.",
        "nit: {} `{}`",
        "{} `{}` for this.",
        "{} `{}`.",
    ]
    bodies = [wording.format(verb, name) for verb in ("use", "don't use") for wording in wordings]
    earlier, later = imported(asked(bodies)).patterns.order_by("first_asked_at")
    assert (earlier.pr_count, earlier.superseded_by, earlier.is_dormant) == (5, later, True)
    assert (later.pr_count, later.is_dormant) == (5, False)


def test_a_sixth_comment_keeps_id_and_fingerprint(either_way):
    before = imported(asked(TRANSLATE[:5], first_number=10)).patterns.get()
    after = imported(asked(TRANSLATE[5:6], first_number=1)).patterns.get()
    assert (after.pk, after.fingerprint, after.pr_count) == (before.pk, before.fingerprint, 6)


def test_a_rejected_pattern_stays_rejected_and_shows_its_new_count(either_way):
    repository = imported(asked(TRANSLATE[:5]))
    reject(repository.patterns.get(), "No.", LEAD)
    pattern = imported(asked(TRANSLATE[5:], first_number=6)).patterns.get()
    assert (status_of(pattern), pattern.pr_count) == ("rejected", 7)


@pytest.mark.parametrize("is_decided", [False, True])
def test_evidence_follows_an_edit_and_a_deletion(either_way, is_decided):
    records = asked(TRANSLATE[:6])
    repository = imported(records)
    if is_decided:
        reject(repository.patterns.get(), "No.", LEAD)
    imported([replace(records[-1], body="Rename `x` to `total`.", updated_at=day(50))])
    assert repository.patterns.get().pr_count == 5
    store.remove_comments_not_in(repository, {1: []})
    advance(repository)
    assert (repository.patterns.get().pr_count, repository.patterns.get().strength) == (4, "emerging")


def test_outsiders_alone_open_nothing_until_one_has_a_merged_pr():
    outsider = Author("outsider")
    pattern = imported(asked(TRANSLATE[:5], author=outsider)).patterns.get()
    assert (pattern.strength, pattern.only_outsiders) == ("emerging", True)
    assert imported([pull(20, author=outsider, state=PullState.CLOSED)]).patterns.get().strength == "emerging"
    assert imported([pull(21, author=outsider)]).patterns.get().strength == "open"


def test_a_year_of_silence_is_counted_in_the_repositorys_activity(either_way):
    assert not imported(asked(TRANSLATE[:5], at=day(-3000))[5:]).patterns.get().is_dormant
    assert imported([pull(50, at=day(-3000 + 366))]).patterns.get().is_dormant
    assert not imported(asked(TRANSLATE[5:6], first_number=60)).patterns.get().is_dormant


def test_loose_tags_make_a_broad_pattern_and_untagged_feedback_never_does():
    assert not imported(asked(UNRELATED), name="acme/untagged").patterns.exists()
    pattern = imported(asked([body + tag("openai") for body in UNRELATED])).patterns.get()
    assert (pattern.is_broad, pattern.category, pattern.strength, pattern.rule) == (True, "testing", "open", "")


def test_plans_count_and_are_called_discussions():
    plans = [DiscussionRecord(number, "Plan", CONTRIBUTOR, "Loreli", day(1), day(1)) for number in (8, 9)]
    verdicts = [
        comment(plan.number, body, kind=CommentKind.DISCUSSION)
        for plan, body in zip(plans, TRANSLATE[3:], strict=False)
    ]
    pattern = imported([*asked(TRANSLATE[:3]), *plans, *verdicts]).patterns.get()
    assert (pattern.pr_count, pattern.discussion_count) == (5, 2)
    assert {piece.marker.reference for piece in pattern.evidence.all()} >= {"PR #1", "Discussion #8"}


def test_settings_take_effect_on_stored_comments():
    repository = imported(asked([body + tag("openai") for body in TRANSLATE[:5]]), enabled=False)
    assert not repository.markers.exists()
    Repository.objects.update(enabled=True, categories=["security"])
    advance(repository)
    assert not repository.markers.exists()
    Repository.objects.update(categories=["testing"])
    advance(repository)
    assert repository.patterns.get().pr_count == 5


def test_the_same_request_in_two_repositories_is_linked():
    one = imported(asked(TRANSLATE[:5]) + asked(LOGGER[:5], first_number=10), name="acme/one")
    two = imported(asked(TRANSLATE[2:]), name="acme/two")
    twin = Twin.objects.get(pattern=two.patterns.get())
    assert (twin.other.repository, "tr()" in twin.other.rule, Twin.objects.count()) == (one, True, 2)


def test_no_comment_however_odd_stops_the_pipeline():
    odd = [
        "\0",
        "\ud83d",
        "`" * 65_000,
        "<" * 65_000,
        "> " * 30_000,
        "a" * 400_000,
        "```suggestion\n",
        "<!--",
        "🙂" * 9000,
    ]
    repository = imported(asked(odd * 3, first_number=10) + asked(TRANSLATE[:5]))
    assert repository.patterns.filter(rule__contains="tr()", pr_count=5).exists()


def test_a_decision_made_during_detection_loses_no_evidence(monkeypatch):
    repository = imported(asked(TRANSLATE[:5]))
    real = rebuild.assign

    def assign_after_a_decision(*arguments):
        monkeypatch.undo()
        reject(repository.patterns.get(), "No.", LEAD)
        return real(*arguments)

    monkeypatch.setattr(rebuild, "assign", assign_after_a_decision)
    imported(asked(TRANSLATE[5:], first_number=6))
    assert scheduling.due().exists()
    advance(repository)
    assert (status_of(repository.patterns.get()), repository.patterns.get().pr_count) == ("rejected", 7)

"""A week against the one before, as the Overview and the weekly digest both tell it.

The number of queries does not depend on the data.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count

from feedback.models import Marker, Repository
from feedback.models.outcomes import Outcome, RevertStatus
from feedback.outcomes.warnings import said_before_revert
from promotions.week.patterns import Rising, rising_in
from promotions.week.period import Listing, Period
from promotions.week.rules import Rules, rules_in
from promotions.week.waiting import Queue, queues_in

MOST_LISTED = 8
REVERT_NOTES: dict[str, str] = {RevertStatus.PARTIAL: "in part", RevertStatus.RESTORED: "since restored"}


@dataclass(frozen=True)
class Activity:
    comments: int
    pulls: int


@dataclass(frozen=True)
class Revert:
    outcome: Outcome
    warning: Marker | None  # What a reviewer had said.

    @property
    def note(self) -> str:
        return REVERT_NOTES.get(self.outcome.revert_status, "")


@dataclass(frozen=True)
class Reverts:
    undone: Listing[Revert]
    undone_before: int
    are_known: bool  # An export of comments alone does not say how its PRs ended.


@dataclass(frozen=True)
class Week:
    period: Period
    activity: Activity
    activity_before: Activity
    rules: Rules
    rising: Listing[Rising]
    reverts: Reverts
    queues: list[Queue]

    @property
    def has_news(self) -> bool:
        return bool(self.rules.asked_again.total or self.rising.total or self.reverts.undone.total)

    @property
    def waiting_count(self) -> int:
        return sum(queue.items.total for queue in self.queues)


def week_of(repositories: Sequence[Repository], period: Period, most: int = MOST_LISTED) -> Week:
    """Lists up to `most` rules, patterns and reverts, and counts them all."""
    rules = rules_in(repositories, period, most)
    return Week(
        period=period,
        activity=_activity(repositories, period),
        activity_before=_activity(repositories, period.before),
        rules=rules,
        rising=rising_in(repositories, period, most, skipped=rules.pattern_ids),
        reverts=_reverts(repositories, period, most),
        queues=queues_in(repositories),
    )


def _activity(repositories: Sequence[Repository], period: Period) -> Activity:
    markers = Marker.objects.filter(period.holds("created_at"), repository__in=repositories)
    return Activity(**markers.aggregate(comments=Count("pk"), pulls=Count("comment__pull", distinct=True)))


def _reverts(repositories: Sequence[Repository], period: Period, most: int) -> Reverts:
    """By the day of the revert, however long ago the PR was merged."""
    outcomes = Outcome.objects.filter(repository__in=repositories)
    recent = outcomes.exclude(revert_status="").filter(period.or_before_holds("reverted_at"))
    both_weeks = list(recent.select_related("pull", "repository").order_by("-reverted_at", "-pk"))
    undone = [each for each in both_weeks if each.reverted_at and each.reverted_at > period.start]
    said = said_before_revert([each.pk for each in undone[:most]], most=1)
    shown = [Revert(each, next(iter(said[each.pk]), None)) for each in undone[:most]]
    return Reverts(Listing(shown, len(undone)), len(both_weeks) - len(undone), outcomes.exists())

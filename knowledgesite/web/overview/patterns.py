"""What waits for a decision, and how far patterns get on their way to being rules."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Coalesce, TruncDate
from django.utils import timezone

from feedback.models import Pattern
from knowledgesite.web.common.periods import within
from knowledgesite.web.overview.selection import Figure, Selection
from promotions.impact.statistics import Verdict
from promotions.inbox import INBOX_VIEWS, folded, patterns_in
from promotions.states import GONE, IN_FORCE, STALLED, UNDER_WAY, State

Tabs = dict[str, tuple[str, Q]]  # Each with its label and condition.

MOST_WAITING = 5
_LANDED = IN_FORCE | GONE
_APPROVED = _LANDED | UNDER_WAY | STALLED
_TAKEN_UP = _APPROVED | {State.REJECTED, State.DISCUSSING}

# Each stage holds all of the next.
FUNNEL = {
    "found": ("Found", Q(pk__isnull=False)),
    "open": ("Open or taken up", Q(strength=Pattern.Strength.OPEN) | Q(promotion__state__in=_TAKEN_UP)),
    "decided": ("Decided", Q(promotion__state__in=_APPROVED | {State.REJECTED})),
    "approved": ("Approved", Q(promotion__state__in=_APPROVED)),
    "landed": ("Landed", Q(promotion__state__in=_LANDED)),
    "working": ("Working", Q(promotion__state__in=IN_FORCE, promotion__verdict=Verdict.WORKING)),
}


@dataclass(frozen=True)
class Waiting:
    all: Figure
    by_age: list[Figure]
    longest: list[tuple[Pattern, datetime]]


def ages() -> Tabs:
    week_ago, month_ago = (timezone.now() - timedelta(days=days) for days in (7, 30))
    return {
        "week": ("Under a week", Q(waiting_since__gt=week_ago)),
        "month": ("Up to a month", Q(waiting_since__lte=week_ago, waiting_since__gt=month_ago)),
        "longer": ("Over a month", Q(waiting_since__lte=month_ago)),
    }


def waiting_patterns(selection: Selection) -> QuerySet[Pattern]:
    """The Inbox's open ones, whatever the period. An import opens many on one day, and those go in rank order."""
    patterns = folded(patterns_in(selection.scope.repositories)).filter(INBOX_VIEWS["open"].condition)
    since = Coalesce("opened_at", "created_at")
    return patterns.annotate(waiting_since=since).order_by(TruncDate(since), "-score", "-pr_count", "pk")


def active_patterns(selection: Selection) -> QuerySet[Pattern]:
    """Those asked for or acted on in the period. Requests alone would leave out the rules that work best."""
    days = selection.period.days
    is_active = within("last_asked_at", days) | within("promotion__changed_at", days)
    return patterns_in(selection.scope.repositories).filter(is_active).ranked(by_recency=True)


def for_listing(patterns: QuerySet[Pattern]) -> QuerySet[Pattern]:
    return patterns.prefetch_related("repository", "promotion")


def waiting_of(selection: Selection) -> Waiting:
    tabs, patterns = ages(), waiting_patterns(selection)
    by_age = _figures(selection, "waiting_patterns", tabs, tab_counts(patterns, tabs))
    return Waiting(
        Figure(sum(figure.count for figure in by_age), selection.url("inbox")),
        by_age,
        [(each, each.opened_at or each.created_at) for each in for_listing(patterns)[:MOST_WAITING]],
    )


def funnel_of(selection: Selection) -> list[Figure]:
    return _figures(selection, "funnel_patterns", FUNNEL, tab_counts(active_patterns(selection), FUNNEL))


def tab_counts(patterns: QuerySet[Pattern], tabs: Tabs) -> dict[str, int]:
    return patterns.aggregate(**{key: Count("pk", filter=condition) for key, (_, condition) in tabs.items()})


def _figures(selection: Selection, route: str, tabs: Tabs, counts: dict[str, int]) -> list[Figure]:
    period, largest = selection.period.key, max(counts.values())
    return [
        Figure(counts[key], selection.url(route, view=key, period=period), key, label, largest)
        for key, (label, _) in tabs.items()
    ]

"""Which seven days are reported on, and what every part of the report shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from django.db.models import OuterRef, Q, Subquery

from feedback.models import Comment, Repository
from feedback.models.outcomes import Outcome

T = TypeVar("T")

WEEK = timedelta(days=7)


@dataclass(frozen=True)
class Period:
    """Seven times 24 hours, so that a week is compared with one as long, and weekly digests leave no gap."""

    end: datetime

    @property
    def start(self) -> datetime:
        return self.end - WEEK

    @property
    def before(self) -> "Period":
        return Period(self.start)

    def holds(self, column: str) -> Q:
        return Q(**{f"{column}__gt": self.start, f"{column}__lte": self.end})

    def or_before_holds(self, column: str) -> Q:
        return Q(**{f"{column}__gt": self.before.start, f"{column}__lte": self.end})


@dataclass(frozen=True)
class Listing(Generic[T]):
    """The first few of something, and how many there are."""

    shown: list[T]
    total: int

    @property
    def more(self) -> int:
        return self.total - len(self.shown)


def latest_period(repositories: Sequence[Repository], now: datetime) -> Period:
    """The week up to now. A history that has ended, as the sample's always has, gives its own last week instead."""
    if any(each.is_connected for each in repositories):
        return Period(now)
    comments = Comment.objects.filter(repository=OuterRef("pk")).order_by("-created_at").values("created_at")
    reverts = Outcome.objects.filter(repository=OuterRef("pk")).exclude(revert_status="").exclude(reverted_at=None)
    rows = Repository.objects.filter(pk__in=[each.pk for each in repositories]).values_list(
        Subquery(comments[:1]), Subquery(reverts.order_by("-reverted_at").values("reverted_at")[:1])
    )
    last = max((moment for row in rows for moment in row if moment), default=now)
    has_ended = last <= now - WEEK or all(each.is_sample for each in repositories)
    return Period(last if has_ended else now)

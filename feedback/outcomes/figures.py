"""The mix of outcomes and the mean reward, in all and in groups."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from feedback.models.outcomes import LABELS, REWARDS, OutcomeKind

FEW_PRS = 10  # Below this, one revert moves a mean by 0.2 or more.
LONGEST_IN_WEEKS = timedelta(weeks=27)
MOST_PERIODS = 30


@dataclass(frozen=True, slots=True)
class Share:
    """Of a bar that is 100 long."""

    outcome: str
    label: str
    count: int
    start: float
    length: float

    @property
    def fraction(self) -> float:
        return self.length / 100


@dataclass(frozen=True, slots=True)
class Mix:
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def total(self) -> int:
        return self.counts.total()

    @property
    def ended(self) -> int:
        return self.total - self.counts[OutcomeKind.OPEN]

    @property
    def merged(self) -> int:
        return self.ended - self.counts[OutcomeKind.CLOSED_UNMERGED]

    @property
    def is_few(self) -> bool:
        return self.ended < FEW_PRS

    @property
    def mean_reward(self) -> float | None:
        earned = sum((REWARDS[outcome] or 0) * count for outcome, count in self.counts.items())
        return earned / self.ended if self.ended else None

    @property
    def cells(self) -> list[tuple[str, str]]:
        return [(outcome, f"{self.counts[outcome]:,}") for outcome in LABELS]

    @property
    def shares(self) -> list[Share]:
        """Of the PRs that have ended."""
        shares, start = [], 0.0
        for outcome, label in LABELS.items():
            if outcome != OutcomeKind.OPEN:
                length = 100 * self.counts[outcome] / (self.ended or 1)
                shares.append(Share(outcome, label, self.counts[outcome], start, length))
                start += length
        return shares


@dataclass(frozen=True, slots=True)
class Period:
    label: str
    since: date
    until: date
    mix: Mix


def periods_of(counted: Sequence[tuple[date, str, int]]) -> list[Period]:
    """Weeks, months, quarters, half-years or years, whichever fit, from the count of each outcome on each day."""
    if not counted:
        return []
    days = {day for day, _, _ in counted}
    first, last = min(days), max(days)
    months = _months_per_period(first, last)
    mixes: dict[date, Mix] = defaultdict(Mix)
    counts_of = {day: mixes[_start_of(day, months)].counts for day in days}
    for day, outcome, count in counted:
        counts_of[day][outcome] += count
    periods = []
    start = _start_of(first, months)
    while start <= last:
        following = _start_of(start + timedelta(days=31 * months or 7), months)
        periods.append(Period(_label(start, months), start, following - timedelta(days=1), mixes[start]))
        start = following
    return periods


def _months_per_period(first: date, last: date) -> int:
    """Zero stands for a week."""
    if last - first <= LONGEST_IN_WEEKS:
        return 0
    span = 12 * (last.year - first.year) + last.month - first.month
    return next((months for months in (1, 3, 6) if span < MOST_PERIODS * months), 12)


def _start_of(day: date, months: int) -> date:
    if not months:
        return day - timedelta(days=day.weekday())
    return date(day.year, day.month - (day.month - 1) % months, 1)


def _label(start: date, months: int) -> str:
    labels = {
        0: f"{start.day} {start:%b %Y}",
        1: f"{start:%b %Y}",
        3: f"Q{start.month // 3 + 1} {start.year}",
        6: f"H{start.month // 6 + 1} {start.year}",
    }
    return labels.get(months, str(start.year))

"""The mix of outcomes and the mean reward, in all and in groups."""

from collections import Counter
from dataclasses import dataclass, field

from feedback.models.outcomes import LABELS, REWARDS, OutcomeKind

FEW_PRS = 10  # Below this, one revert moves a mean by 0.2 or more.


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
    def cells(self) -> list[tuple[str, int]]:
        return [(outcome, self.counts[outcome]) for outcome in LABELS]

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

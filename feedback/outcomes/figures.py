"""The mix of outcomes and the mean reward, in all and in groups."""

from collections import Counter
from dataclasses import dataclass, field

from feedback.models.outcomes import LABELS, REWARDS, OutcomeKind

FEW_PRS = 10  # Below this, one revert moves a mean by 0.2 or more.
MERGED = "merged"  # Stands for both of MERGES where they cannot be told apart.
MERGES = (OutcomeKind.MERGED_CLEAN, OutcomeKind.MERGED_WITH_CHANGES)
SHOWN_LABELS = {MERGED: "Merged", **LABELS}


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
    has_reviews: bool = True  # False if the reviews of any of these PRs are missing.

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
        """The count of each outcome that can be told from the others."""
        if self.has_reviews:
            return [(outcome, self.counts[outcome]) for outcome in LABELS]
        others = [(outcome, self.counts[outcome]) for outcome in LABELS if outcome not in MERGES]
        return [(MERGED, sum(self.counts[outcome] for outcome in MERGES)), *others]

    @property
    def shares(self) -> list[Share]:
        """Of the PRs that have ended."""
        shares, start = [], 0.0
        for outcome, count in self.cells:
            if outcome != OutcomeKind.OPEN:
                length = 100 * count / (self.ended or 1)
                shares.append(Share(outcome, SHOWN_LABELS[outcome], count, start, length))
                start += length
        return shares

"""Compares remarks with groups that exist already: to place them, to gather evidence, or to look for similar ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from feedback.detect.engine.arrays import Floats, Rows, averaging
from feedback.detect.engine.reading import read
from feedback.detect.engine.space import Background, Points, locate
from feedback.remarks import Remark

# A remark matches a group when it is nearly as like the members as they are like each other, within these bounds.
BAR_SHARE = 0.85
LOWEST_BAR, HIGHEST_BAR = 0.35, 0.45
SINGLE_BAR = 0.38  # For one comment or typed rule, which has nothing to be compared with.
OPPOSED = -0.1  # Agreement below which a remark asks for the opposite.
FIRST_FINDS = 8  # A seed is widened with this many of its best matches before the rest are sought.
BATCH = 50


@dataclass(frozen=True)
class Profiles:
    """A row for each group."""

    centres: Points
    bars: Floats

    def __getitem__(self, rows: slice) -> "Profiles":
        return Profiles(self.centres[rows], self.bars[rows])

    def margins(self, points: Points) -> Floats:
        """Groups by remarks: how far each remark clears the bar. Negative where it does not match."""
        margins: Floats = points.likeness(self.centres).T - self.bars[:, None]
        margins[points.agreement(self.centres).T < OPPOSED] = -1
        return margins


def profiles_of(points: Points, groups: Sequence[Sequence[int]]) -> Profiles:
    bars = (BAR_SHARE * points.cohesion(groups)).clip(LOWEST_BAR, HIGHEST_BAR)
    bars[np.array([len(rows) < 2 for rows in groups], bool)] = SINGLE_BAR
    return Profiles(points.means(averaging(groups, len(points))), bars)


def gather(seeds: Sequence[Sequence[Remark]], points: Points, background: Background) -> tuple[Profiles, list[Rows]]:
    """For each seed, its profile and the rows of the points that match it."""
    examples = locate(read([remark for seed in seeds for remark in sorted(seed, key=lambda r: r.key)]), background)
    spans = [list(range(*ends)) for ends in pairwise(accumulate(map(len, seeds), initial=0))]
    first_finds = [rows[:FIRST_FINDS] for rows in _matches(profiles_of(examples, spans), points)]
    borrowed = np.unique(np.concatenate([np.zeros(0, int), *first_finds]))
    widened = [
        [*span, *(len(examples) + np.searchsorted(borrowed, rows))] if len(span) < FIRST_FINDS else span
        for span, rows in zip(spans, first_finds, strict=True)
    ]
    profiles = profiles_of(examples.followed_by(points[borrowed]), widened)
    found = [np.union1d(first, rows) for first, rows in zip(first_finds, _matches(profiles, points), strict=True)]
    return profiles, found


def _matches(profiles: Profiles, points: Points) -> Iterator[Rows]:
    """For each group, best first."""
    for start in range(0, len(profiles.bars), BATCH):
        for margins in profiles[start : start + BATCH].margins(points):
            rows = np.flatnonzero(margins >= 0)
            yield rows[np.argsort(-margins[rows], kind="stable")]

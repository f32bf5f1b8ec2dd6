"""Feedback over time: how much of it repeats a known pattern, and what it is about."""

from collections import defaultdict
from dataclasses import dataclass

from knowledgesite.web.common.periods import Days, Step
from knowledgesite.web.overview.selection import Figure, Selection
from knowledgesite.web.overview.tallies import tallies_of


@dataclass(frozen=True)
class Repeats:
    all: Figure
    repeated: Figure


@dataclass(frozen=True)
class Point:
    step: Step
    repeats: Repeats


@dataclass(frozen=True)
class CategoryTrend:
    figure: Figure
    counts: list[int]  # For each step.


@dataclass(frozen=True)
class Trends:
    now: Repeats
    before: Repeats | None  # In the period before this one.
    points: list[Point]
    categories: list[CategoryTrend]

    @property
    def change(self) -> int | None:
        """Of the share that repeats, in percentage points."""
        if not (self.before and self.before.all.count and self.now.all.count):
            return None
        return round(100 * self.now.repeated.share) - round(100 * self.before.repeated.share)


def trends_of(selection: Selection) -> Trends:
    period = selection.period
    tallies = tallies_of(selection.scope.repositories, period)
    totals, repeated = [0] * len(period.steps), [0] * len(period.steps)
    categories: dict[str, list[int]] = defaultdict(lambda: [0] * len(period.steps))
    for tally in tallies:
        for index, category, count, repeats in tally.cells:
            totals[index] += count
            repeated[index] += repeats
            categories[category][index] += count

    before = None
    if period.days:
        earlier, earlier_repeated = (sum(tally.before[column] for tally in tallies) for column in (0, 1))
        before = _repeats(selection, period.days.before, earlier, earlier_repeated)
    return Trends(
        now=_repeats(selection, period.days, sum(totals), sum(repeated)),
        before=before,
        points=[
            Point(step, _repeats(selection, step.days, totals[index], repeated[index]))
            for index, step in enumerate(period.steps)
        ],
        categories=_ranked(selection, categories, sum(totals)),
    )


def _repeats(selection: Selection, days: Days | None, total: int, repeated: int) -> Repeats:
    return Repeats(
        Figure(total, selection.url("feedback", days)),
        Figure(repeated, selection.url("feedback", days, pattern="yes"), total=total),
    )


def _ranked(selection: Selection, categories: dict[str, list[int]], total: int) -> list[CategoryTrend]:
    found = []
    for name, counts in categories.items():
        url = selection.url("feedback", selection.period.days, category=name)
        found.append(CategoryTrend(Figure(sum(counts), url, name, name, total), counts))
    return sorted(found, key=lambda trend: (-trend.figure.count, trend.figure.key))

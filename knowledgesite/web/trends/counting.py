"""Feedback over time: how much of it repeats a known pattern, and what it is about."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.core.cache import cache
from django.db.models import Count, Exists, OuterRef

from feedback.days import start_of
from feedback.digests import digest_of
from feedback.models import Evidence, Marker, Repository
from knowledgesite.web.common.periods import ChartStep, Days, Period, step_index, within
from knowledgesite.web.trends.selection import Figure, Selection

KEPT_SECONDS = 3600


@dataclass
class Tally:
    """Each count is of all markers, followed by those of them that are in a pattern."""

    cells: list[tuple[int, str, int, int]] = field(default_factory=list)  # After the step's index and the category.
    before: tuple[int, int] = (0, 0)  # In the period before.


def tallies_of(repositories: list[Repository], period: Period) -> list[Tally]:
    """Counts each repository's markers by step and category. That reads every marker, so the answer is cached."""
    cut = digest_of(str(period.days), *(str(start_of(step.days.first)) for step in period.steps[1:]))[:16]
    keys = {
        each.pk: f"tally:{each.pk}:{each.created_at.timestamp()}:{each.revision}:{cut}"
        for each in repositories
        if _is_settled(each)
    }
    kept = cache.get_many(keys.values())
    counted = _count([each.pk for each in repositories if keys.get(each.pk) not in kept], period)
    cache.set_many({keys[pk]: tally for pk, tally in counted.items() if pk in keys}, KEPT_SECONDS)
    return [*kept.values(), *counted.values()]


def _is_settled(repository: Repository) -> bool:
    """Until every stage has seen a revision, markers and evidence change without raising it."""
    return hasattr(repository, "schedule") and repository.schedule.derived_revision == repository.revision


def _count(repository_ids: list[int], period: Period) -> dict[int, Tally]:
    tallies = {pk: Tally() for pk in repository_ids}
    if not tallies:
        return tallies
    markers = Marker.objects.filter(repository__in=repository_ids)
    counts = {
        "total": Count("pk"),
        "repeats": Count("pk", filter=Exists(Evidence.objects.filter(marker=OuterRef("pk")))),
    }
    stepped = markers.filter(within("created_at", period.days)).annotate(step=step_index("created_at", period))
    for pk, step, category, total, repeats in stepped.values_list("repository", "step", "category").annotate(**counts):
        tallies[pk].cells.append((step, category, total, repeats))
    if period.days:
        earlier = markers.filter(within("created_at", period.days.before))
        for pk, total, repeats in earlier.values_list("repository").annotate(**counts):
            tallies[pk].before = (total, repeats)
    return tallies


@dataclass(frozen=True)
class Repeats:
    all: Figure
    repeated: Figure


@dataclass(frozen=True)
class Point:
    step: ChartStep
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

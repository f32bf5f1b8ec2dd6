"""Counts markers by step and category. That is the Overview's costly query, so each repository's answer is kept."""

from dataclasses import dataclass, field

from django.core.cache import cache
from django.db.models import Case, Count, Exists, OuterRef, Value, When

from feedback.digests import digest_of
from feedback.models import Evidence, Marker, Repository
from knowledgesite.web.common.periods import DAY, Period
from knowledgesite.web.overview.selection import start_of, within

KEPT_SECONDS = 3600


@dataclass
class Tally:
    """Each count is of all markers, followed by those of them that are in a pattern."""

    cells: list[tuple[int, str, int, int]] = field(default_factory=list)  # After the step's index and the category.
    before: tuple[int, int] = (0, 0)  # In the period before.


def tallies_of(repositories: list[Repository], period: Period) -> list[Tally]:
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
    # By comparison, since SQLite would call Python for each row to truncate a date.
    ends = [
        When(created_at__lt=start_of(step.days.last + DAY), then=index) for index, step in enumerate(period.steps[:-1])
    ]
    stepped = markers.filter(within("created_at", period.days)).annotate(step=Case(*ends, default=Value(len(ends))))
    for pk, step, category, total, repeats in stepped.values_list("repository", "step", "category").annotate(**counts):
        tallies[pk].cells.append((step, category, total, repeats))
    if period.days:
        earlier = markers.filter(within("created_at", period.days.before))
        for pk, total, repeats in earlier.values_list("repository").annotate(**counts):
            tallies[pk].before = (total, repeats)
    return tallies

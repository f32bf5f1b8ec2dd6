"""Measures each rule, and stores the result for the pages."""

from functools import cache
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from feedback.models import Repository
from promotions.impact.statistics import Comparison, Impact, PooledImpact, Rate, ReviewedPull, measure, pool
from promotions.models import Promotion

if TYPE_CHECKING:
    from pydantic import TypeAdapter


@cache
def _adapter() -> "TypeAdapter[Impact]":
    from pydantic import TypeAdapter  # Slow to import, and most commands never measure.

    return TypeAdapter(Impact)


def measure_rules(repository: Repository) -> None:
    rules = list(repository.promotions.exclude(landed_at=None))
    if not rules:
        return
    reviewed = list(repository.pulls.filter(is_reviewed=True).values_list("number", "created_at"))
    for rule in rules:
        asked = set(repository.markers.filter(evidence__pattern=rule.pattern_id).values_list("number", flat=True))
        pulls = [
            ReviewedPull(opened_at, number in asked)
            for number, opened_at in reviewed
            if rule.ended_at is None or opened_at <= rule.ended_at
        ]
        impact = measure(pulls, rule.landed_at or rule.created_at)
        stored = _adapter().dump_python(impact, mode="json")
        Promotion.objects.filter(pk=rule.pk).update(impact=stored, verdict=impact.verdict)


def impact_of(promotion: Promotion) -> Impact | None:
    return _adapter().validate_python(promotion.impact) if promotion.impact else None


def pooled_impact(rules: QuerySet[Promotion]) -> PooledImpact | None:
    rows = rules.values_list("impact__baseline", "impact__after", "impact__burstiness")
    return pool([Comparison(Rate(**baseline), Rate(**after), bursts) for baseline, after, bursts in rows if baseline])

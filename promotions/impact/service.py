"""Measures each rule, and stores the result for the pages."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from feedback.models import DetectionState, Pin, Repository
from feedback.reading.markers import is_read_by_model, pulls_not_read
from feedback.wording import count
from promotions.impact.statistics import Comparison, Impact, PooledImpact, Rate, ReviewedPull, Verdict, measure, pool
from promotions.models import Promotion

if TYPE_CHECKING:
    from pydantic import TypeAdapter

READING_IS_OFF = "Reading with a model is off, so this stands as it was last measured."


@cache
def _adapter() -> "TypeAdapter[Impact]":
    from pydantic import TypeAdapter  # Slow to import, and most commands never measure.

    return TypeAdapter(Impact)


def measure_rules(repository: Repository) -> None:
    rules = list(repository.promotions.exclude(landed_at=None).select_related("pattern"))
    if not rules:
        return
    reviewed = list(repository.pulls.filter(is_reviewed=True).values_list("number", "created_at"))
    held = Pin.objects.filter(pattern__repository=repository, kind=Pin.Kind.HELD).exclude(reading="")
    holding_readings = set(held.values_list("pattern", flat=True))
    is_read = is_read_by_model(repository)
    not_read = pulls_not_read(repository) if is_read or holding_readings else set()
    awaits_grouping = is_read and DetectionState.objects.filter(repository=repository, changes_since__gt=0).exists()
    for rule in rules:
        landing = (rule.landed_at or rule.created_at).timestamp()
        # In both cases the evidence lacks requests that a model found, and their PRs would count as quiet.
        lost_readings = not is_read and rule.pattern_id in holding_readings
        if (awaits_grouping or lost_readings) and rule.impact and rule.impact.get("landing") == landing:
            explanation = rule.impact["explanation"]
            if lost_readings and READING_IS_OFF not in explanation:
                noted = rule.impact | {"explanation": f"{explanation} {READING_IS_OFF}"}
                Promotion.objects.filter(pk=rule.pk).update(impact=noted)
            continue
        # A model finds requests that local detection misses, so a PR that it has not read is not known to be quiet.
        left_out = not_read if is_read or rule.pattern_id in holding_readings else set()
        asked = set(rule.pattern.requests.values_list("marker__number", flat=True))
        pulls = [
            ReviewedPull(opened_at, number in asked)
            for number, opened_at in reviewed
            if (rule.ended_at is None or opened_at <= rule.ended_at) and number not in left_out
        ]
        impact = measure(pulls, rule.landed_at or rule.created_at)
        if left_out:
            note = f"This leaves out {count(len(left_out), 'PR')} whose comments a model has not read."
            impact = replace(impact, explanation=f"{impact.explanation} {note}")
        stored = _adapter().dump_python(impact, mode="json") | {"landing": landing}
        Promotion.objects.filter(pk=rule.pk).update(impact=stored, verdict=impact.verdict)


def impact_of(promotion: Promotion) -> Impact | None:
    impact = _adapter().validate_python(promotion.impact) if promotion.impact else None
    if impact and promotion.ended_at and impact.verdict is Verdict.TOO_EARLY:
        explanation = "The rule ended before there were enough PRs to tell whether it worked."
        return replace(impact, explanation=explanation, pulls_needed=None)
    return impact


def pooled_impact(rules: QuerySet[Promotion]) -> PooledImpact | None:
    rows = rules.values_list("impact__baseline", "impact__after", "impact__burstiness")
    return pool([Comparison(Rate(**baseline), Rate(**after), bursts) for baseline, after, bursts in rows if baseline])

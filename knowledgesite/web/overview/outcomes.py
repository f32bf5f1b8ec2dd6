"""How the period's PRs ended, and the latest reverts."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Count, F, Q

from feedback.models.outcomes import LABELS, Outcome, OutcomeKind
from knowledgesite.web.overview.selection import Figure, Selection, within

MOST_REVERTS = 3


@dataclass(frozen=True)
class Outcomes:
    all: Figure
    by_kind: dict[str, Figure]
    reverts: list[Mapping[str, object]]


def outcomes_of(selection: Selection) -> Outcomes:
    days = selection.period.days
    outcomes = Outcome.objects.filter(selection.rows)
    if days:
        outcomes = outcomes.filter(day__range=(days.first, days.last))  # In UTC, as on the Outcomes page.
    counts = outcomes.aggregate(**{kind: Count("outcome", filter=Q(outcome=kind)) for kind in LABELS})
    total = sum(counts.values())
    by_kind = {
        str(kind): Figure(counts[kind], selection.url("outcomes", days, outcome=kind), kind, label, total)
        for kind, label in LABELS.items()
    }
    # By the revert's own date, so that one of an old PR shows too.
    reverts = Outcome.objects.filter(selection.rows, within("reverted_at", days), outcome=OutcomeKind.REVERTED)
    reverts = reverts.exclude(revert_status="")  # Says nothing new, but lets the index of reverts be used.
    latest = reverts.order_by(F("reverted_at").desc(nulls_last=True), "-pk").values(
        "pk", "number", "day", "reverted_at", title=F("pull__title"), repository_name=F("repository__full_name")
    )
    return Outcomes(Figure(total, selection.url("outcomes", days)), by_kind, list(latest[:MOST_REVERTS]))

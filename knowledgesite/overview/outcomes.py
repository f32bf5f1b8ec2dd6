"""How the period's PRs ended, and the latest reverts."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Count, F

from feedback.models.outcomes import Outcome
from feedback.outcomes.kinds import LABELS, OutcomeKind
from knowledgesite.overview.periods import DAY, Days
from knowledgesite.overview.selection import Figure, Selection, within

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
        # The Outcomes page goes by the day in UTC. The times only let the index narrow the search.
        around = Days(days.first - DAY, days.last + DAY)
        outcomes = outcomes.filter(within("dated_at", around), day__range=(days.first, days.last))
    counts = dict(outcomes.values_list("outcome").annotate(Count("pk")))
    total = sum(counts.values())
    by_kind = {
        str(kind): Figure(counts.get(kind, 0), selection.url("outcomes", days, outcome=kind), kind, label, total)
        for kind, label in LABELS.items()
    }
    # By the revert's own date, so that one of an old PR shows too.
    reverts = Outcome.objects.filter(selection.rows, within("reverted_at", days), outcome=OutcomeKind.REVERTED)
    latest = reverts.order_by(F("reverted_at").desc(nulls_last=True), "-pk").values(
        "pk", "number", "day", "reverted_at", title=F("pull__title"), repository_name=F("repository__full_name")
    )
    return Outcomes(Figure(total, selection.url("outcomes", days)), by_kind, list(latest[:MOST_REVERTS]))

"""The latest decisions, and the promotions that are still open."""

from dataclasses import dataclass

from django.db.models import Count

from knowledgesite.web.overview.selection import Figure, Selection, within
from knowledgesite.web.promotions import GROUPS
from promotions.models import Event, Promotion
from promotions.states import Move, State

MOST_DECISIONS = 5
OPEN_GROUPS = ("attention", "discussing", "under-way")
DECISIONS = {
    Move.APPROVE.name: ("Approved", "good"),
    Move.REJECT.name: ("Rejected", "bad"),
    Move.SNOOZE.name: ("Snoozed", "plain"),
    Move.DISCUSS.name: ("Put up for discussion", "info"),
    Move.UNDO.name: ("Put back", "plain"),
    Move.RETIRE.name: ("Retired", "warn"),
}


@dataclass(frozen=True)
class Decisions:
    latest: list[tuple[Event, str, str]]  # With a label and a tone.
    groups: list[Figure]


def decisions_of(selection: Selection) -> Decisions:
    promotions = Promotion.objects.filter(selection.rows)
    events = Event.objects.filter(within("created_at", selection.period.days), move__in=DECISIONS)
    latest = events.filter(promotion__repository__in=selection.scope.repositories).order_by("-created_at", "-pk")
    # Chosen before they are joined, so that only these few wide rows are ever put together.
    shown = Event.objects.filter(pk__in=latest.values("pk")[:MOST_DECISIONS]).order_by("-created_at", "-pk")
    shown = shown.select_related("promotion__pattern", "promotion__repository").defer("promotion__impact")
    counts = promotions.exclude(state=State.UNDECIDED).aggregate(
        **{key: Count("pk", filter=GROUPS[key][1]) for key in OPEN_GROUPS}
    )
    return Decisions(
        [(event, *DECISIONS[event.move]) for event in shown],
        [Figure(counts[key], selection.url("promotions", group=key), key, GROUPS[key][0]) for key in OPEN_GROUPS],
    )

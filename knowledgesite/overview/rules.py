"""Rules that work and rules that do not, and the decisions that lead to them."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from django.db.models import Count

from knowledgesite.overview.selection import Figure, Selection, within
from promotions.impact.service import impact_of
from promotions.impact.statistics import Impact, Verdict
from promotions.models import Event, Promotion
from promotions.states import IN_FORCE, Move, State
from promotions.views.promotions import GROUPS

MOST_RULES = 5
MOST_DECISIONS = 5
CLEAR_VERDICTS = (Verdict.WORKING, Verdict.STILL_RECURRING)
OTHER_VERDICTS = (Verdict.NO_CLEAR_CHANGE, Verdict.TOO_EARLY)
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
class Rules:
    in_force: Figure
    by_verdict: dict[str, Figure]
    examples: list[tuple[Promotion, Impact | None]]


@dataclass(frozen=True)
class Decisions:
    latest: list[tuple[Event, str, str]]  # With a label and a tone.
    groups: list[Figure]


def rules_of(selection: Selection) -> Rules:
    """Whatever the period, since a verdict rests on all PRs since the rule landed."""
    rules = Promotion.objects.filter(selection.rows, state__in=IN_FORCE)
    ids: dict[str, list[int]] = defaultdict(list)
    for pk, verdict in rules.order_by("-landed_at", "pk").values_list("pk", "verdict"):
        ids[verdict].append(pk)
    total = sum(map(len, ids.values()))
    by_verdict = {
        verdict.value: Figure(len(ids[verdict]), selection.url("rules", view=verdict), verdict, verdict.label, total)
        for verdict in (*CLEAR_VERDICTS, *OTHER_VERDICTS)
    }
    # Good and bad in turn, so that neither crowds out the other.
    clear = chain.from_iterable(zip_longest(*(ids[verdict] for verdict in CLEAR_VERDICTS)))
    shown = list(islice(filter(None, chain(clear, *(ids[verdict] for verdict in OTHER_VERDICTS))), MOST_RULES))
    found = Promotion.objects.filter(pk__in=shown).select_related("repository")
    examples = [(rule, impact_of(rule)) for rule in sorted(found, key=lambda rule: shown.index(rule.pk))]
    return Rules(Figure(total, selection.url("rules")), by_verdict, examples)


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

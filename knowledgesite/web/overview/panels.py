"""The Overview's panels of rules, decisions and outcomes."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from django.db.models import Count, F, Q

from feedback.models.outcomes import LABELS, Outcome, OutcomeKind
from knowledgesite.web.common.periods import within
from knowledgesite.web.overview.selection import Figure, Selection
from knowledgesite.web.promotions import GROUPS
from promotions.impact.service import impact_of
from promotions.impact.statistics import Impact, Verdict
from promotions.models import Event, Promotion
from promotions.states import IN_FORCE, Move, State

MOST_RULES = 5
CLEAR_VERDICTS = (Verdict.WORKING, Verdict.STILL_RECURRING)
OTHER_VERDICTS = (Verdict.NO_CLEAR_CHANGE, Verdict.TOO_EARLY)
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
MOST_REVERTS = 3


@dataclass(frozen=True)
class Rules:
    in_force: Figure
    by_verdict: dict[str, Figure]
    examples: list[tuple[Promotion, Impact | None]]


def rules_of(selection: Selection) -> Rules:
    """The rules in force by verdict, whatever the period, since a verdict rests on all later PRs."""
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


@dataclass(frozen=True)
class Decisions:
    latest: list[tuple[Event, str, str]]  # With a label and a tone.
    groups: list[Figure]


def decisions_of(selection: Selection) -> Decisions:
    promotions = Promotion.objects.filter(selection.rows)
    events = Event.objects.filter(within("created_at", selection.period.days), move__in=DECISIONS)
    latest = events.filter(promotion__repository__in=selection.scope.repositories).order_by("-created_at", "-pk")
    shown = latest.prefetch_related("promotion__pattern", "promotion__repository")[:MOST_DECISIONS]
    counts = promotions.exclude(state=State.UNDECIDED).aggregate(
        **{key: Count("pk", filter=GROUPS[key][1]) for key in OPEN_GROUPS}
    )
    return Decisions(
        [(event, *DECISIONS[event.move]) for event in shown],
        [Figure(counts[key], selection.url("promotions", group=key), key, GROUPS[key][0]) for key in OPEN_GROUPS],
    )


@dataclass(frozen=True)
class Outcomes:
    all: Figure
    by_kind: dict[str, Figure]
    reverts: list[Mapping[str, object]]


def outcomes_of(selection: Selection) -> Outcomes:
    days = selection.period.days
    outcomes = Outcome.objects.filter(selection.rows, within("dated_at", days))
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
        "pk", "number", "dated_at", "reverted_at", title=F("pull__title"), repository_name=F("repository__full_name")
    )
    return Outcomes(Figure(total, selection.url("outcomes", days)), by_kind, list(latest[:MOST_REVERTS]))

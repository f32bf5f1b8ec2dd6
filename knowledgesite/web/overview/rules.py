"""Rules that work and rules that do not."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from knowledgesite.web.overview.selection import Figure, Selection
from promotions.impact.service import impact_of
from promotions.impact.statistics import Impact, Verdict
from promotions.models import Promotion
from promotions.states import IN_FORCE

MOST_RULES = 5
CLEAR_VERDICTS = (Verdict.WORKING, Verdict.STILL_RECURRING)
OTHER_VERDICTS = (Verdict.NO_CLEAR_CHANGE, Verdict.TOO_EARLY)


@dataclass(frozen=True)
class Rules:
    in_force: Figure
    by_verdict: dict[str, Figure]
    examples: list[tuple[Promotion, Impact | None]]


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

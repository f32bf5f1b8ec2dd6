"""The promoted rules that are in force, each with the files that it concerns."""

from collections import defaultdict
from dataclasses import dataclass

from feedback.models import Evidence, Pattern, Repository
from promotions.guidance.reach import Reach, reach_of
from promotions.models import Promotion
from promotions.states import IN_FORCE, State


@dataclass(frozen=True, slots=True)
class AppliedRule:
    promotion: Promotion
    text: str
    reach: Reach


def rules_in_force(repository: Repository) -> list[AppliedRule]:
    in_force = repository.promotions.filter(state__in=IN_FORCE)
    places = defaultdict(list)
    evidence = Evidence.objects.filter(pattern__promotion__in=in_force)
    for pattern, number, path in evidence.values_list("pattern", "marker__number", "marker__comment__path"):
        places[pattern].append((number, path))
    return [
        AppliedRule(each, _text_of(each), reach_of(each.scope, places[each.pattern_id], is_general=_is_general(each)))
        for each in in_force.select_related("pattern").defer("impact", "pattern__meaning").order_by("landed_at", "pk")
    ]


def _is_general(promotion: Promotion) -> bool:
    """Whether it is advice for any language. A quoted or typed pattern is called general merely for lack of signs."""
    pattern = promotion.pattern
    is_understood = pattern.wording in (Pattern.Wording.DRAFTED, Pattern.Wording.MODEL) and bool(pattern.rule)
    return is_understood and pattern.kind == Pattern.Kind.GENERAL and "`" not in promotion.rule


def _text_of(promotion: Promotion) -> str:
    """The rule's text, as the file has it if someone has reworded it there."""
    if promotion.state != State.LANDED and promotion.landed_text:
        return promotion.landed_text
    return f"{promotion.rule} {promotion.reason}".strip()

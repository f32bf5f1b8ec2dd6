"""What colleagues do around a decision: assign it, leave notes on it, merge its pattern with another."""

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import transaction

from feedback.actors import Actor
from feedback.detect.corrections import keep, merge
from feedback.models import Pattern, Role
from promotions.decisions.service import deciding
from promotions.models import Event, Promotion
from promotions.states import State
from promotions.transitions import DecisionError, record

NOTE = "left a note"


def assign(pattern: Pattern, owner: AbstractBaseUser | None, actor: Actor, *, seen: int | None = None) -> None:
    """Sets who decides. `seen` is the owner's id as the person saw it, and 0 for nobody; None skips that check."""
    if owner and not pattern.repository.allows(owner, Role.MAINTAINER):
        raise DecisionError(f"{owner} is not a maintainer of {pattern.repository}.")
    with deciding(pattern, None) as promotion:
        if promotion.owner_id != (owner and owner.pk):
            if seen not in (None, promotion.owner_id or 0):
                change = f"assigned to {promotion.owner}" if promotion.owner else "unassigned"
                raise DecisionError(f"It has meanwhile been {change}. Nothing was changed.")
            Promotion.objects.filter(pk=promotion.pk).update(owner_id=owner.pk if owner else None)
            record(promotion, actor, f"assigned it to {owner}" if owner else "unassigned it")


def add_note(pattern: Pattern, text: str, actor: Actor) -> None:
    with deciding(pattern, None) as promotion:
        record(promotion, actor, NOTE, text)


@transaction.atomic
def merge_patterns(one: Pattern, other: Pattern, actor: Actor) -> Pattern:
    """Merges two patterns and returns the survivor: the one that has been decided on, or else `other`."""
    for pattern in sorted((one, other), key=lambda pattern: pattern.pk):
        keep(pattern)
    decided = Promotion.objects.filter(pattern__in=(one, other)).exclude(state=State.UNDECIDED)
    decided_ids = set(decided.values_list("pattern", flat=True))
    if len(decided_ids) == 2:
        raise DecisionError("Both patterns have been decided on. Undo one of the decisions, then merge them.")
    source, survivor = (other, one) if one.pk in decided_ids else (one, other)
    merge(source, survivor, actor)
    with deciding(survivor, None) as promotion:
        Event.objects.filter(promotion__pattern=source, phrase=NOTE).update(promotion=promotion)
        record(promotion, actor, "merged another pattern into it", str(source))
    return survivor

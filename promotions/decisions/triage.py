"""What colleagues do around a decision: assign it, word it, leave notes on it, merge its pattern with another."""

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import transaction
from django.db.models import Q, QuerySet

from feedback.actors import Actor
from feedback.detect.corrections import keep, merge, undo
from feedback.detect.journal import CorrectionError
from feedback.models import Correction, Pattern, Role
from promotions.decisions.service import deciding
from promotions.models import Event, Promotion
from promotions.proposals.choice import Choice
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


def history_of(pattern: Pattern) -> QuerySet[Event]:
    """Its promotion's events, and the notes on the patterns that were merged into it."""
    # With joins instead of subqueries, the database would read every event.
    own, merged = Promotion.objects.filter(pattern=pattern), Promotion.objects.filter(pattern__merged_into=pattern)
    return Event.objects.filter(Q(promotion__in=own) | Q(promotion__in=merged, phrase=NOTE))


def keep_wording(promotion: Promotion, choice: Choice) -> None:
    """Stores a choice that decides nothing, as the one that the panel starts from."""
    Promotion.objects.filter(pk=promotion.pk).update(**choice.as_columns())
    promotion.rule = choice.rule


@transaction.atomic
def merge_patterns(one: Pattern, other: Pattern, actor: Actor, *, expected: str | None = None) -> Pattern:
    """Merges two patterns and returns the survivor: the one that has been decided on, or else `other`.

    `expected` is the state that the person was told the survivor would have; None skips that check.
    """
    for pattern in sorted((one, other), key=lambda pattern: pattern.pk):
        keep(pattern)
    promotions = Promotion.objects.filter(pattern__in=(one, other))
    decided = promotions.exclude(state=State.UNDECIDED)
    if len(decided) == 2:
        raise DecisionError("Both patterns have been decided on. Undo one of the decisions, then merge them.")
    if decided and expected not in (None, decided[0].state):
        state = decided[0].get_state_display()
        raise DecisionError(f"Nothing was merged: “{decided[0]}” is “{state}”, and that would then hold for both.")
    source, survivor = (other, one) if decided and decided[0].pattern_id == one.pk else (one, other)
    merge(source, survivor, actor)
    if not decided and (earlier := promotions.filter(pattern=source).first()):
        with deciding(survivor, None) as promotion:
            if earlier.target and not promotion.target:
                keep_wording(promotion, Choice.of(earlier))
            promotions.filter(pk=promotion.pk, owner=None).update(owner=earlier.owner)
    return survivor


@transaction.atomic
def undo_correction(correction: Correction, actor: Actor) -> None:
    """Undoes a correction, unless that would delete a pattern which people have since decided on or talked about."""
    try:
        if correction.started:
            keep(correction.started)
            in_use = ~Q(state=State.UNDECIDED) | Q(events__phrase=NOTE) | Q(target__gt="")
            if Promotion.objects.filter(in_use, pattern=correction.started).exists():
                raise DecisionError(f"“{correction.started}” has a decision, a wording or a note by now, so it stays.")
        undo(correction, actor)
    except CorrectionError as error:
        raise DecisionError(str(error)) from error

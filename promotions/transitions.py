"""The only code that changes a promotion's state."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from feedback.actors import PRECEDENT, Actor, audit
from feedback.detect.stated import adopt_remembered_rule
from promotions.models import CHANGES, Event, Promotion, Via
from promotions.states import Move, State

PATCH_COMMITTER = "whoever committed the patch"


class DecisionError(Exception):
    """Nothing was changed. The message says why."""


class Conflict(DecisionError):
    """Someone else was first."""


def move(promotion: Promotion, step: Move, actor: Actor, detail: str = "", /, **changes: Any) -> None:
    """Changes the state and records it. Call it in a transaction; of two moves from one version, one raises."""
    if not step.is_legal_from(promotion.state):
        raise conflict(promotion)
    changes = {"attention": "", **changes}
    if step is Move.REOPEN:
        changes.setdefault("reopened_at", timezone.now())
    changes |= {"state": step.value.result, "version": promotion.version + 1, "changed_at": timezone.now()}
    if not Promotion.objects.filter(pk=promotion.pk, version=promotion.version).update(**changes):
        promotion.refresh_from_db()
        raise conflict(promotion)
    for name, value in changes.items():
        setattr(promotion, name, value)
    if step is Move.APPROVE:
        adopt_remembered_rule(promotion.pattern_id, promotion.rule)
    record(promotion, actor, step.value.phrase, detail, step.name)
    if actor != PRECEDENT:
        audit(actor, step.value.phrase, f"“{promotion}” {detail}".strip(), promotion.repository)


def record(promotion: Promotion, actor: Actor, phrase: str, detail: str = "", move: str = "") -> None:
    Event.objects.create(
        promotion=promotion, user_id=actor.user_id, actor=actor.name, move=move, phrase=phrase, detail=detail
    )


def conflict(promotion: Promotion) -> Conflict:
    moves = promotion.events.exclude(move="")
    last = moves.exclude(actor=PRECEDENT.name).last() or moves.last()
    history = f"{last} on {timezone.localtime(last.created_at):%d %b %Y at %H:%M}, and " if last else ""
    return Conflict(f"Nothing was changed: {history}its state is now “{promotion.get_state_display()}”.")


def end_retirement(promotion: Promotion, actor: Actor, detail: str = "") -> None:
    """Keeps the rule, and credits it again to its approver and to the issue or PR that added it."""
    decisions = (Move.APPROVE, Move.REJECT, Move.UNDO, Move.REOPEN)
    last = promotion.events.filter(move__in=[step.name for step in decisions]).last()
    origin: dict[str, object] = {"item_number": None, "item_url": ""}
    if last and last.move == Move.APPROVE.name:
        origin |= {"decided_by": last.actor, "decided_at": last.created_at}
        if write := promotion.writes.filter(kind__in=CHANGES, retires=False, created_at__gte=last.created_at).last():
            origin |= {"via": write.kind, "item_number": write.number, "item_url": write.url}
    else:
        origin |= {"decided_by": PATCH_COMMITTER, "decided_at": None, "via": Via.PATCH}
    move(promotion, Move.KEEP, actor, detail, **origin)


def wake_snoozed() -> None:
    """Returns each pattern whose snooze has ended to the Inbox."""
    for promotion in Promotion.objects.filter(state=State.SNOOZED, snoozed_until__lte=timezone.now()):
        with transaction.atomic():
            if Promotion.objects.select_for_update().filter(pk=promotion.pk, version=promotion.version).exists():
                cleared = {"snoozed_until": None, "decided_by": "", "decided_at": None}
                move(promotion, Move.UNDO, PRECEDENT, "The snooze ended.", **cleared)

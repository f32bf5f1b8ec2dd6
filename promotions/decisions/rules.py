"""What people decide about a rule after its approval."""

from datetime import datetime

from django.utils import timezone

from feedback.actors import Actor
from feedback.models import Pattern
from promotions.decisions.obstacles import require_possible
from promotions.decisions.service import deciding, require_enabled
from promotions.impact.service import measure_rules
from promotions.models import CHANGES, Promotion, Via
from promotions.outbox import queue
from promotions.proposals import bodies
from promotions.proposals.choice import Choice
from promotions.proposals.service import write_key
from promotions.rulefiles.editing import plan_retirement
from promotions.rulefiles.records import FileEdit
from promotions.rulefiles.service import stored_snapshot
from promotions.states import Move
from promotions.transitions import DecisionError, move


def retirement_edit(promotion: Promotion) -> FileEdit:
    snapshot = stored_snapshot(promotion.repository)
    if not snapshot.is_read:
        return FileEdit(promotion.path, f"- {promotion.landed_text}\n", "")
    return plan_retirement(snapshot.files, promotion.path, Choice.of(promotion).as_rule(promotion.rule_id))


def retire(pattern: Pattern, why: str, actor: Actor, via: str = Via.ISSUE, *, version: int | None = None) -> Promotion:
    require_enabled(pattern)
    with deciding(pattern, version, Move.RETIRE) as promotion:
        require_possible(promotion.repository, via)
        edit = retirement_edit(promotion)
        if edit.changes_nothing:
            raise DecisionError(" ".join(edit.notes))
        message = bodies.retirement(promotion.landed_text, promotion.target, edit, why)
        key = write_key(pattern, via, promotion.version)
        changes = {"via": via, "item_number": None, "item_url": "", "assignee": ""}
        move(promotion, Move.RETIRE, actor, why, decided_by=actor.name, decided_at=timezone.now(), **changes)
        fields = {"promotion": promotion, "title": message.title, "body": message.body, "retires": True}
        queue.enqueue(promotion.repository, via, key, actor, **fields)
    return promotion


def keep_rule(pattern: Pattern, actor: Actor, *, version: int | None = None) -> Promotion:
    """Takes back a retirement that has not been sent."""
    with deciding(pattern, version, Move.KEEP) as promotion:
        is_withdrawn = queue.cancel(promotion.writes.filter(kind__in=CHANGES), f"Withdrawn by {actor.name}.")
        if (promotion.item_number and stored_snapshot(promotion.repository).is_read) or not is_withdrawn:
            raise DecisionError("The retirement has gone to GitHub. Close it there to keep the rule.")
        move(promotion, Move.KEEP, actor)
    return promotion


def record_by_hand(pattern: Pattern, moment: datetime, actor: Actor, *, version: int | None = None) -> Promotion:
    """Where Precedent cannot read the files, a person says when the rule landed or, if it is retiring, left."""
    with deciding(pattern, version) as promotion:
        if stored_snapshot(promotion.repository).is_read:
            raise DecisionError("Precedent reads this repository's files, and will see the change by itself.")
        if Move.FINISH_RETIRING.is_legal_from(promotion.state):
            move(promotion, Move.FINISH_RETIRING, actor, ended_at=moment)
        elif promotion.via:
            move(promotion, Move.LAND, actor, landed_at=moment, landed_text=promotion.rule, ended_at=None)
        else:
            raise DecisionError("Approve the rule before recording that it landed.")
        queue.cancel(promotion.writes.filter(kind__in=CHANGES), "The change was made by hand.")
    measure_rules(promotion.repository)
    return promotion

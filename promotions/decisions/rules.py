"""What people decide about a rule after its approval."""

from datetime import datetime

from django.utils import timezone

from feedback.actors import Actor
from feedback.digests import digest_of
from feedback.models import Pattern
from promotions.decisions.obstacles import require_possible
from promotions.decisions.service import deciding, require_enabled
from promotions.impact.service import measure_rules
from promotions.models import CHANGES, Promotion, Via
from promotions.outbox import queue
from promotions.proposals import bodies
from promotions.proposals.choice import rule_of
from promotions.proposals.service import write_key
from promotions.rulefiles.editing import plan_retirement
from promotions.rulefiles.locate import Location, similar_lines
from promotions.rulefiles.records import FileEdit
from promotions.rulefiles.service import stored_snapshot
from promotions.states import STALLED, Move, State
from promotions.transitions import DecisionError, conflict, end_retirement, move

# In these states Precedent has not found the rule, though it may be in a file under other words.
NOT_FOUND = STALLED | {State.REMOVED}
MOST_POSSIBLE_LINES = 300


def retirement_edit(promotion: Promotion) -> FileEdit:
    snapshot = stored_snapshot(promotion.repository)
    if not snapshot.is_read:
        return FileEdit(promotion.path, f"- {promotion.landed_text}\n", "")
    return plan_retirement(snapshot.files, promotion.path, rule_of(promotion))


def retire(pattern: Pattern, why: str, actor: Actor, via: str = Via.ISSUE, *, version: int | None = None) -> Promotion:
    require_enabled(pattern)
    with deciding(pattern, version, Move.RETIRE) as promotion:
        require_possible(promotion.repository, via)
        edit = retirement_edit(promotion)
        if edit.changes_nothing:
            raise DecisionError(" ".join(edit.notes))
        message = bodies.retirement(promotion.landed_text, promotion.target, edit, why)
        if via == Via.PULL_REQUEST:
            message = bodies.pull_entry(promotion.landed_text, edit.path, bodies.grounds_in(message.body), retires=True)
        key = write_key(pattern, via, promotion.version)
        changes = {"via": via, "item_number": None, "item_url": "", "assignee": ""}
        move(promotion, Move.RETIRE, actor, why, decided_by=actor.name, decided_at=timezone.now(), **changes)
        fields = {"promotion": promotion, "title": message.title, "body": message.body, "retires": True}
        queue.enqueue(promotion.repository, via, key, actor, **fields)
    return promotion


def keep_rule(pattern: Pattern, actor: Actor, *, version: int | None = None) -> Promotion:
    """Takes back a retirement that has not been sent, or that is in the open rules PR."""
    with deciding(pattern, version, Move.KEEP) as promotion:
        is_withdrawn = queue.cancel(promotion.writes.filter(kind__in=CHANGES), f"Withdrawn by {actor.name}.")
        is_out_of_reach = promotion.item_number and not promotion.is_in_rules_pull
        if (is_out_of_reach and stored_snapshot(promotion.repository).is_read) or not is_withdrawn:
            raise DecisionError("The retirement has gone to GitHub. Close it there to keep the rule.")
        if promotion.via == Via.PULL_REQUEST:
            queue.update_rules_pull(promotion.repository)
        end_retirement(promotion, actor)
    return promotion


def possible_lines(promotion: Promotion) -> dict[str, Location]:
    """Lists the lines that could be a rule which was not found, by a key that stays the same when they move."""
    if promotion.state not in NOT_FOUND:
        return {}
    lines = similar_lines(stored_snapshot(promotion.repository).files, promotion.landed_text or promotion.rule)
    return {digest_of(f"{line.path}\n{line.text}"): line for line in lines[:MOST_POSSIBLE_LINES]}


def point_at_line(pattern: Pattern, key: str, actor: Actor, *, version: int | None = None) -> Promotion:
    """Takes one of `possible_lines` to be the rule. Its words become the rule's, since they are all that marks it."""
    with deciding(pattern, version) as promotion:
        if promotion.state not in NOT_FOUND:
            raise conflict(promotion)
        line = possible_lines(promotion).get(key)
        if line is None:
            raise DecisionError("That line has changed meanwhile. Choose again.")
        now = timezone.now()
        written_at = promotion.repository.files.get(path=line.path).written_at(line.line) or now
        landed_at = promotion.landed_at or min(now, max(written_at, promotion.decided_at or promotion.created_at))
        wording = {"rule": line.text, "reason": "", "example": None, "landed_text": line.text}
        place = {"path": line.path, "landed_line": line.line, "landed_at": landed_at, "ended_at": None}
        detail = f"In {line.path}, on line {line.line}. Before, it read “{promotion.rule}”"
        move(promotion, Move.LAND, actor, detail, **wording, **place)
    measure_rules(promotion.repository)
    return promotion


def record_by_hand(pattern: Pattern, moment: datetime, actor: Actor, *, version: int | None = None) -> Promotion:
    """Records when the rule landed or, if it is retiring, left. It is only for files that Precedent cannot read."""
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

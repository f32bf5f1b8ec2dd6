"""Rewords, heads and orders the approved rules that wait for one file."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from feedback.actors import Actor, audit
from feedback.models import Repository
from promotions.decisions.rules import record_by_hand
from promotions.models import CHANGES, UNSENT, Promotion, Write
from promotions.outbox import queue
from promotions.proposals.changes import Result, plan_changes
from promotions.proposals.choice import Choice
from promotions.proposals.evidence import borrowed_words
from promotions.proposals.files import CHANGING, Plan, PlannedFile, plan_files
from promotions.proposals.service import Proposer
from promotions.states import State
from promotions.transitions import Conflict, DecisionError, record

CHANGED_MEANWHILE = "Nothing was changed, because the rules for this file have changed since the page was loaded."


@dataclass(frozen=True)
class ArrangedRule:
    promotion_id: int
    rule: str
    heading: str


def why_fixed(promotion: Promotion) -> str:
    """Says why the rule's words and heading can no longer change, or returns "" if they can."""
    if promotion.state == State.RETIRING:
        return "It is being taken out."
    if promotion.state != State.APPROVED and not promotion.is_in_rules_pull:
        return f"#{promotion.item_number} asks for these words. To change them, close it and approve the rule again."
    return ""


@transaction.atomic
def arrange(repository: Repository, path: str, drafts: Sequence[ArrangedRule], actor: Actor, *, version: str) -> Plan:
    """Saves all of the drafts, in their order, or none. Returns the files as they will then be."""
    plan, file = _locked(repository, path, version)
    earlier = {result.promotion.pk: result for result in file.results}
    changed = {}
    for position, draft in enumerate(drafts):
        promotion = earlier[draft.promotion_id].promotion
        promotion.position = position
        if (draft.rule, draft.heading) != (promotion.rule, promotion.heading):
            if cause := why_fixed(promotion):
                raise Conflict(f"Nothing was changed. “{promotion}” cannot be edited. {cause}")
            changed[promotion.pk] = ArrangedRule(promotion.pk, promotion.rule, promotion.heading)
            promotion.rule, promotion.heading = draft.rule, draft.heading
    changes = plan_changes(plan.before, [result.promotion for result in plan.changes.results])
    for result in changes.results:
        if result.promotion.pk in changed:
            _save(result, changed[result.promotion.pk], actor)
    Promotion.objects.bulk_update([result.promotion for result in file.results], ["position"])
    queue.update_rules_pull(repository)
    audit(actor, "arranged the waiting rules", path, repository)
    return Plan(plan.before, changes)


@transaction.atomic
def record_file(repository: Repository, path: str, moment: datetime, actor: Actor, *, version: str) -> int:
    """Records that a person has committed a file that Precedent cannot read. Returns the number of its changes."""
    _, file = _locked(repository, path, version)
    written = [result.promotion for result in file.results if result.edit]
    for position, promotion in enumerate(written):
        Promotion.objects.filter(pk=promotion.pk, position=None).update(position=len(file.results) + position)
        record_by_hand(promotion.pattern, moment, actor, version=promotion.version)
    return len(written)


def _locked(repository: Repository, path: str, version: str) -> tuple[Plan, PlannedFile]:
    list(repository.promotions.filter(state__in=CHANGING).select_for_update().order_by("pk").values("pk"))
    plan = plan_files(repository)
    if path not in plan.files or plan.files[path].version != version:
        raise Conflict(CHANGED_MEANWHILE)
    return plan, plan.files[path]


def _save(result: Result, old: ArrangedRule, actor: Actor) -> None:
    promotion, edit = result.promotion, result.edit
    if edit is None or edit.changes_nothing:
        cause = " ".join(edit.notes) if edit else result.problem
        raise DecisionError(f"Nothing was changed, because “{old.rule}” cannot be saved like that. {cause}")
    Promotion.objects.filter(pk=promotion.pk).update(
        rule=promotion.rule,
        heading=promotion.heading,
        path=edit.path,
        version=F("version") + 1,
        changed_at=timezone.now(),
    )
    _rewrite_unsent(promotion)
    if promotion.rule != old.rule:
        record(promotion, actor, "reworded it", f"Before, it read “{old.rule}”")
        audit(actor, "reworded it", f"“{promotion}” Before, it read “{old.rule}”", promotion.repository)
    if promotion.heading != old.heading:
        record(promotion, actor, "changed its heading", promotion.heading)


def _rewrite_unsent(promotion: Promotion) -> None:
    """Brings a write that has not left up to date. One that may have reached GitHub stops the change."""
    choice = Choice.of(promotion)
    if promotion.is_in_rules_pull:
        promotion.writes.filter(number=promotion.item_number).update(borrowed_words=borrowed_words(promotion, choice))
    for write in promotion.writes.filter(kind__in=CHANGES, status__in=UNSENT):
        message = Proposer(promotion.pattern).message(write.kind, choice)
        at_rest = Write.objects.filter(
            pk=write.pk, status__in=(Write.Status.WAITING, Write.Status.FAILED), may_exist=False
        )
        if not at_rest.update(title=message.title, body=message.body, borrowed_words=borrowed_words(promotion, choice)):
            raise Conflict(f"Nothing was changed, because “{promotion}” may have reached GitHub in its earlier words.")

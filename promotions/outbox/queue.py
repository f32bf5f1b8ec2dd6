"""Queues, retries and cancels writes, and records those that arrive. Sending them is `delivery`'s job."""

from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from feedback.actors import PRECEDENT, Actor
from feedback.models import Repository
from feedback.scheduling import wake
from promotions.models import CHANGES, UNSENT, Promotion, RulesPull, Write
from promotions.outbox.attempt import Receipt
from promotions.states import Move, State
from promotions.transitions import move, record

UNDO_SECONDS = 12  # How long the dashboard offers to undo a decision.
PAGE_LOAD_SECONDS = 3  # The offer starts when the next page shows, a little after the decision.


def enqueue(repository: Repository, kind: str, key: str, actor: Actor = PRECEDENT, **fields: Any) -> Write:
    """Queues a write, once for each key. Call it in the transaction of the decision that `actor` made."""
    if actor.is_offered_undo:
        fields["held_until"] = timezone.now() + timedelta(seconds=UNDO_SECONDS + PAGE_LOAD_SECONDS)
    fields |= {"kind": kind, "may_be_copied": not repository.is_connected}
    write, is_new = Write.objects.get_or_create(repository=repository, key=key, defaults=fields)
    if is_new:
        wake("precedent.send_outbox")
    return write


def enqueue_for_discussion(
    promotion: Promotion, kind: str, key: str, body: str = "", actor: Actor = PRECEDENT
) -> Write:
    """Queues a write behind the discussion's other writes, so that all happen in order."""
    others = promotion.writes.filter(status__in=UNSENT).exclude(kind__in=CHANGES)
    return enqueue(promotion.repository, kind, key, actor, promotion=promotion, body=body, after=others.last())


def update_rules_pull(repository: Repository) -> None:
    """Has any rules PR brought in line with its rules. Call it in the transaction that changed them."""
    if not RulesPull.objects.filter(repository=repository).exists():
        return
    # One that is being sent may have read the rules already, so it does not count.
    if not retry(repository.writes.filter(kind=Write.Kind.PULL_UPDATE)):
        enqueue(repository, Write.Kind.PULL_UPDATE, f"pull-update-{uuid4().hex}")


def cancel(writes: QuerySet[Write], why: str) -> bool:
    """Cancels the writes that cannot have reached GitHub, and returns whether that leaves none unsent."""
    # Raising `claims` makes a sender that is still preparing give up before it sends.
    writes.filter(status__in=UNSENT, may_exist=False).update(
        status=Write.Status.CANCELLED,
        note=why,
        error="",
        blockers=[],
        finished_at=timezone.now(),
        claims=F("claims") + 1,
    )
    return not writes.filter(status__in=UNSENT).exists()


@transaction.atomic
def retry(writes: QuerySet[Write]) -> int:
    """Makes waiting and failed writes due now. A hold still stands, and a lost write is still looked for first."""
    retried = writes.filter(status__in=(Write.Status.WAITING, Write.Status.FAILED)).update(
        status=Write.Status.WAITING, due_at=timezone.now(), failures=0
    )
    if retried:
        wake("precedent.send_outbox")
    return retried


def give_up(writes: QuerySet[Write], why: str) -> None:
    """Cancels failed comments and closings. A decision's own write is withdrawn by undoing the decision."""
    accompanying = writes.exclude(kind__in=(*CHANGES, Write.Kind.DISCUSSION))
    accompanying.filter(status=Write.Status.FAILED).update(
        status=Write.Status.CANCELLED, note=why, finished_at=timezone.now()
    )


@transaction.atomic
def record_sent(write: Write, receipt: Receipt) -> None:
    """Records that a write exists on GitHub, even if the claim on it has been lost meanwhile."""
    # The promotion is locked before the write, in the same order as a decision does.
    promotion = Promotion.objects.select_for_update().filter(pk=write.promotion_id or 0).first()
    is_news = Write.objects.filter(pk=write.pk, status__in=UNSENT).update(
        status=Write.Status.SENT,
        finished_at=timezone.now(),
        number=receipt.number,
        url=receipt.url,
        note=receipt.note,
        error="",
        blockers=[],
    )
    if not (is_news and promotion):
        return
    rows = Promotion.objects.filter(pk=promotion.pk)
    if write.kind == Write.Kind.DISCUSSION:
        rows.update(discussion_number=receipt.number, discussion_url=receipt.url)
        record(promotion, PRECEDENT, f"saw discussion #{receipt.number} open", receipt.note)
    elif write.kind in CHANGES:
        rows.update(item_number=receipt.number, item_url=receipt.url)
        if promotion.state == State.APPROVED:
            step = Move.OPEN_ISSUE if write.kind == Write.Kind.ISSUE else Move.OPEN_PULL
            move(promotion, step, PRECEDENT, f"#{receipt.number}")

"""Queues, retries and cancels writes. Sending them is `delivery`'s job."""

from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from feedback.models import Repository
from feedback.scheduling import wake
from promotions.models import CHANGES, UNSENT, Promotion, Write


def enqueue(repository: Repository, kind: str, key: str, **fields: Any) -> Write:
    """Call it in the transaction of the decision. The same key twice is one write."""
    fields |= {"kind": kind, "may_be_copied": not repository.is_connected}
    write, is_new = Write.objects.get_or_create(repository=repository, key=key, defaults=fields)
    if is_new:
        wake("precedent.send_outbox")
    return write


def enqueue_for_discussion(promotion: Promotion, kind: str, key: str, body: str = "") -> Write:
    """Whatever happens in a discussion happens in order, and only once the discussion exists."""
    others = promotion.writes.filter(status__in=UNSENT).exclude(kind__in=CHANGES)
    return enqueue(promotion.repository, kind, key, promotion=promotion, body=body, after=others.last())


def cancel(writes: QuerySet[Write], why: str) -> bool:
    """Cancels those that cannot have reached GitHub. True if that leaves none unsent."""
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
    """One whose answer was lost is still looked for before it is sent again."""
    retried = writes.filter(status__in=(Write.Status.WAITING, Write.Status.FAILED)).update(
        status=Write.Status.WAITING, due_at=timezone.now(), failures=0
    )
    if retried:
        wake("precedent.send_outbox")
    return retried


def give_up(writes: QuerySet[Write], why: str) -> None:
    """Only for what accompanies a decision. The decision's own write is withdrawn by undoing that."""
    accompanying = writes.exclude(kind__in=(*CHANGES, Write.Kind.DISCUSSION))
    accompanying.filter(status=Write.Status.FAILED).update(
        status=Write.Status.CANCELLED, note=why, finished_at=timezone.now()
    )

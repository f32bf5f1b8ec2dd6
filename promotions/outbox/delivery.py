"""Sends the writes that are due. Any number of processes may run this at once."""

import logging
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from feedback.collect.writing import writer_for
from feedback.github import GitHubError, RateLimited, Renamed, Unavailable
from feedback.models import Repository
from feedback.scheduling import back_off, poll_soon
from promotions.models import UNSENT, Write
from promotions.outbox import comments, discussions, duplicates, issues, queue, rules_pull
from promotions.outbox.attempt import Attempt, NotYet, Receipt, Superseded, Unneeded, lease_end, settling_time
from promotions.rulefiles.records import RuleFileError

logger = logging.getLogger(__name__)

FIRST_BACK_OFF = timedelta(seconds=15)
LONGEST_BACK_OFF = timedelta(hours=1)
SENDERS: dict[str, Callable[[Attempt], Receipt]] = {
    Write.Kind.DISCUSSION: discussions.send_discussion,
    Write.Kind.ISSUE: issues.send_issue,
    Write.Kind.PULL_REQUEST: rules_pull.send_rules_pull,
    Write.Kind.PULL_UPDATE: rules_pull.send_rules_pull,
    Write.Kind.DECISION: discussions.send_comment,
    Write.Kind.REPLY: discussions.send_comment,
    Write.Kind.CLOSE: discussions.close_discussion,
    Write.Kind.REOPEN: discussions.reopen_discussion,
    Write.Kind.TAG: comments.send_comment_by_number,
    Write.Kind.CLOSING_NOTE: comments.send_comment_by_number,
    Write.Kind.DUPLICATE_CLOSE: duplicates.close_duplicate,
    Write.Kind.LANDED_CLOSE: issues.close_landed,
}


def due_writes(repository: Repository | None = None) -> QuerySet[Write]:
    """The writes that may be sent now. One that is still "sending" when it falls due has lost its sender."""
    writes = Write.objects.filter(
        Q(held_until=None) | Q(held_until__lte=timezone.now()),
        status__in=(Write.Status.WAITING, Write.Status.SENDING),
        due_at__lte=timezone.now(),
        repository__connection__isnull=False,
    ).exclude(after__status__in=UNSENT)
    return writes.filter(repository=repository) if repository else writes


def send_due(repository: Repository | None = None, *, budget_seconds: float = 60) -> None:
    deadline = time.monotonic() + budget_seconds
    while time.monotonic() < deadline and (write := _next_write(repository)):
        claim = due_writes().filter(pk=write.pk).values("pk")
        if Write.objects.filter(pk__in=claim, claims=write.claims, status=write.status).update(
            status=Write.Status.SENDING, claims=F("claims") + 1, due_at=lease_end()
        ):
            _deliver(write.pk, write.claims + 1)
            if repository is None:
                _go_to_the_back(write.repository_id)


def _next_write(repository: Repository | None) -> Write | None:
    writes = due_writes(repository)
    if repository is None:
        # One sender to a repository, or a slow one would tie them all up.
        under_way = Write.objects.filter(status=Write.Status.SENDING, due_at__gt=timezone.now() + settling_time())
        writes = writes.exclude(repository__in=under_way.values("repository"))
    return writes.order_by("due_at", "pk").first()


def _go_to_the_back(repository_id: int) -> None:
    """Puts a repository's due writes behind the others', so that one backlog cannot tie up a sender."""
    now = timezone.now()
    waiting = Write.objects.filter(repository=repository_id, status=Write.Status.WAITING, due_at__lt=now)
    with transaction.atomic():
        # Waiting for a row that a decision has locked could deadlock.
        Write.objects.filter(pk__in=waiting.select_for_update(skip_locked=True).values("pk")).update(due_at=now)


def _deliver(write_id: int, claim: int) -> None:
    ours = Write.objects.filter(pk=write_id, claims=claim, status=Write.Status.SENDING)
    write = ours.select_related("repository__connection", "promotion__pattern").first()
    if write is None:
        return
    attempt = None
    try:
        _wait_for_repository(write)
        with writer_for(write.repository) as client:
            attempt = Attempt(write, client)
            receipt = SENDERS[write.kind](attempt)
    except Superseded:
        return
    except NotYet as delay:
        _wait(ours, delay.until, blockers=delay.blockers, **({"error": ""} if delay.blockers else {}))
    except Unneeded as reason:
        ours.update(status=Write.Status.CANCELLED, note=str(reason), error="", finished_at=timezone.now())
        poll_soon(write.repository)
    except RateLimited as error:
        _wait_for_rate_limit(write, ours, error)
    except (Unavailable, Renamed) as error:
        if isinstance(error, Renamed):
            poll_soon(write.repository)  # A sync learns the new name.
        # The first lost answer is looked for at once; `Attempt.send` keeps it from being sent again too soon.
        is_first_loss = bool(attempt and attempt.was_answer_lost) and not write.failures
        pause = timedelta() if is_first_loss else _back_off(write.failures)
        _wait(ours, timezone.now() + pause, error=str(error), failures=write.failures + 1)
    except (GitHubError, RuleFileError) as error:
        ours.update(status=Write.Status.FAILED, error=str(error), blockers=[])
    except Exception:
        logger.exception("%s: sending write %d failed", write.repository, write.pk)
        message = "Precedent failed while sending this. The server's log has the details."
        _wait(ours, timezone.now() + _back_off(write.failures + 2), error=message, failures=write.failures + 1)
    else:
        queue.record_sent(write, receipt)


def _wait_for_repository(write: Write) -> None:
    if not write.repository.configuration.enabled:
        raise NotYet(timezone.now() + timedelta(minutes=write.repository.poll_minutes))
    if write.may_be_copied and write.repository.connection.synced_at is None:
        raise NotYet(timezone.now() + FIRST_BACK_OFF)  # The first sync may show that it was done by hand.


def _back_off(failures: int) -> timedelta:
    return back_off(FIRST_BACK_OFF, failures, LONGEST_BACK_OFF)


def _wait(ours: QuerySet[Write], until: datetime, **changes: Any) -> None:
    ours.update(status=Write.Status.WAITING, due_at=until, **changes)


def _wait_for_rate_limit(write: Write, ours: QuerySet[Write], error: RateLimited) -> None:
    """Puts off all of the repository's writes until a rate limit ends, since trying them can prolong it."""
    until = max(
        error.retry_at, timezone.now() + (_back_off(write.failures) if error.is_guess else timedelta(seconds=1))
    )
    _wait(ours, until, error=str(error), failures=write.failures + 1)
    write.repository.writes.filter(status=Write.Status.WAITING, due_at__lt=until).update(due_at=until, error=str(error))

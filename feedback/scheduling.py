"""Due times and leases for each repository's pipeline, and the wake-ups that spare a wait for the next tick."""

import logging
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from celery import current_app
from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from filelock import FileLock, Timeout
from kombu.exceptions import OperationalError

from feedback.models import Heartbeat, Repository, Schedule

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=60)  # Renewed while its holder lives, so this is how long a killed one holds things up.
RENEW_SECONDS = 10
SILENCE_UNTIL_STALLED = timedelta(minutes=2)
WAIT_UNTIL_STALLED = timedelta(minutes=10)
MOST_DOUBLINGS = 10


class Busy(Exception):
    """Another process is working on this repository."""


def wake(task: str, *arguments: int) -> None:
    def send() -> None:
        try:
            current_app.send_task(task, arguments, expires=60)
        except (OperationalError, OSError) as error:
            logger.warning("Could not wake %s; the next tick will. %s", task, error)

    transaction.on_commit(send)


def run_soon(repository: Repository) -> None:
    Schedule.objects.update_or_create(repository=repository, defaults={"due_at": timezone.now()})
    wake("precedent.advance_repository", repository.pk)


def poll_soon(repository: Repository) -> None:
    """Schedules a run that also asks GitHub for news."""
    Schedule.objects.filter(repository=repository).update(poll_at=timezone.now())
    run_soon(repository)


def back_off(first: timedelta, failures: int, longest: timedelta) -> timedelta:
    """The wait before the next try, which doubles with each failure."""
    return min(first * (1 << min(failures, MOST_DOUBLINGS)), longest)


def release_dead_leases() -> None:
    """A holder on this machine keeps a file locked, so its death shows at once rather than when the lease ends."""
    for token in Schedule.objects.exclude(lease="").values_list("lease", flat=True):
        if _lock_file(token).exists():
            with suppress(Timeout), FileLock(_lock_file(token), blocking=False):
                Schedule.objects.filter(lease=token).update(lease="", leased_until=None, stage="")
                _lock_file(token).unlink(missing_ok=True)


def unleased() -> QuerySet[Schedule]:
    return Schedule.objects.filter(Q(leased_until=None) | Q(leased_until__lt=timezone.now()))


def due() -> QuerySet[Schedule]:
    return unleased().filter(due_at__lte=timezone.now()).order_by("due_at")


def beat(queue: str) -> None:
    Heartbeat.objects.update_or_create(queue=queue, defaults={"seen_at": timezone.now()})


def is_stalled(repositories: list[Repository]) -> bool:
    """Beat or the outbox's worker has gone quiet, or the pipeline's worker leaves due work lying."""
    now = timezone.now()
    schedules = [each.schedule for each in repositories if hasattr(each, "schedule")]
    longest_wait = max((now - each.due_at for each in schedules if each.due_at), default=timedelta())
    heartbeat = Heartbeat.objects.filter(queue="outbox").first()
    if (now - heartbeat.seen_at if heartbeat else longest_wait) > SILENCE_UNTIL_STALLED:
        return True
    is_working = any(
        each.is_running or (each.finished_at and now - each.finished_at < WAIT_UNTIL_STALLED) for each in schedules
    )
    return longest_wait > WAIT_UNTIL_STALLED and not is_working


@contextmanager
def lease(repository: Repository, *, wait_seconds: float = 0) -> Iterator[QuerySet[Schedule]]:
    """Holds the repository against other processes, and yields its schedule for as long as the lease is ours."""
    Schedule.objects.get_or_create(repository=repository)
    token = secrets.token_hex(16)
    ours = Schedule.objects.filter(repository=repository, lease=token)
    finished = threading.Event()
    try:
        with FileLock(_lock_file(token)):
            _acquire(repository, token, time.monotonic() + wait_seconds)
            threading.Thread(target=_renew, args=(ours, finished), daemon=True).start()
            yield ours
    finally:
        finished.set()
        ours.update(lease="", leased_until=None, stage="")
        _lock_file(token).unlink(missing_ok=True)


def _acquire(repository: Repository, token: str, deadline: float) -> None:
    release_dead_leases()
    while not unleased().filter(repository=repository).update(lease=token, leased_until=timezone.now() + LEASE):
        if time.monotonic() >= deadline:
            raise Busy(f"Another process is working on {repository}. Try again when it has finished.")
        time.sleep(0.2)


def _lock_file(token: str) -> Path:
    return settings.PRECEDENT_HOME / "leases" / token


def _renew(ours: QuerySet[Schedule], finished: threading.Event) -> None:
    while not finished.wait(RENEW_SECONDS):
        try:
            ours.all().update(leased_until=timezone.now() + LEASE)
        except DatabaseError as error:
            logger.warning("Could not renew a lease: %s", error)
        finally:
            connection.close()

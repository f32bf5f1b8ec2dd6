"""Celery's entry points. A message is only a wake-up: each task asks the database what is due, and can run twice."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import ParamSpec, cast

from django.db.models import QuerySet
from django.utils import timezone

from feedback import scheduling
from feedback.models import Repository, Schedule
from knowledgesite.accounts.membership import check_due_memberships, due_checks
from knowledgesite.celery import app
from knowledgesite.notify.delivery import due_notices, send_due_notices
from knowledgesite.removal import delete_removed_rows, removed_repositories
from knowledgesite.runtime.logs import log_context
from promotions.outbox.delivery import due_writes, send_due
from promotions.transitions import wake_snoozed

logger = logging.getLogger(__name__)

# A long sync is cut into runs, so that patterns show early and other repositories get their turn.
FIRST_SYNC_SECONDS = 5
SYNC_SECONDS = 30
DELETING_SECONDS = 4  # Less than a tick, so that its wake-ups do not pile up.
PAUSE_AFTER_FAILURE = timedelta(minutes=5)

P = ParamSpec("P")


def task(function: Callable[P, None]) -> Callable[P, None]:
    return cast(Callable[P, None], app.task(name=f"precedent.{function.__name__}")(function))


@task
def tick() -> None:
    scheduling.beat("outbox")
    scheduling.release_dead_leases()
    wake_snoozed()
    for repository_id in scheduling.due().values_list("repository", flat=True):
        scheduling.wake("precedent.advance_repository", repository_id)
    if due_checks().exists():
        scheduling.wake("precedent.check_memberships")
    if due_writes().exists():
        scheduling.wake("precedent.send_outbox")
    if due_notices().exists():
        scheduling.wake("precedent.send_notices")
    if removed_repositories().exists():
        scheduling.wake("precedent.delete_removed")


@task
def advance_repository(repository_id: int) -> None:
    schedule = scheduling.due().filter(repository=repository_id).select_related("repository").first()
    if schedule is None or schedule.repository.removed_at:
        return
    repository = schedule.repository
    with log_context(repository=repository), suppress(scheduling.Busy), scheduling.lease(repository) as lease:
        _run(repository, lease)
    if scheduling.due().filter(repository=repository_id).exists():
        scheduling.wake("precedent.advance_repository", repository_id)


@task
def check_memberships() -> None:
    check_due_memberships(budget_seconds=20)


@task
def send_outbox() -> None:
    send_due(budget_seconds=20)


@task
def send_notices() -> None:
    send_due_notices(budget_seconds=20)


@task
def delete_removed() -> None:
    delete_removed_rows(DELETING_SECONDS)


def _run(repository: Repository, lease: QuerySet[Schedule]) -> None:
    from knowledgesite.pipeline import Run  # Imported here, so that the outbox's worker never loads the stages.

    try:
        Run(repository, lease).advance(sync_seconds=SYNC_SECONDS if repository.pulls.exists() else FIRST_SYNC_SECONDS)
    except Exception as error:
        message = (
            f"Precedent failed with {type(error).__name__}, and will try again in a few minutes. "
            "Nothing was lost. The server's log has the details."
        )
        # No row is left when the repository was removed during the run, which is no failure.
        if lease.update(error=message, due_at=timezone.now() + PAUSE_AFTER_FAILURE):
            logger.exception("The pipeline failed")

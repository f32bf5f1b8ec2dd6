"""Removes a repository in two steps: hide it at once, then delete its rows in the background."""

import time

from django.db import models, transaction
from django.utils import timezone

from feedback.actors import Actor, audit
from feedback.models import Comment, Connection, Marker, ReadingState, Repository, Schedule
from feedback.scheduling import wake
from feedback.storage import BATCH


@transaction.atomic
def remove_repository(repository: Repository, actor: Actor) -> None:
    """Hides the repository, frees its name, and deletes whatever could still poll, write, notify or ask a model."""
    Repository.objects.filter(pk=repository.pk).update(removed_at=timezone.now())
    repository.writes.all().delete()
    repository.channels.all().delete()
    repository.memberships.all().delete()
    Connection.objects.filter(repository=repository).delete()
    Schedule.objects.filter(repository=repository).delete()
    ReadingState.objects.filter(repository=repository).delete()
    repository.audit_events.update(repository=None, detail="")  # Details quote its rules and comments.
    audit(actor, "removed a repository", repository.full_name)
    wake("precedent.delete_removed")


def removed_repositories() -> models.QuerySet[Repository]:
    return Repository.including_removed.exclude(removed_at=None)


def delete_removed_rows(budget_seconds: float) -> None:
    """Deletes a batch at a time, so that other writers get their turn. What is left waits for the next call."""
    deadline = time.monotonic() + budget_seconds
    for repository in removed_repositories():
        for table in _owned_tables():
            rows = table._base_manager.filter(repository=repository).order_by()
            while batch := list(rows.values_list("pk", flat=True)[:BATCH]):
                table._base_manager.filter(pk__in=batch).delete()
                if time.monotonic() >= deadline:
                    return
        repository.delete()


def _owned_tables() -> list[type[models.Model]]:
    """Markers and comments come first, or a batch of PRs or patterns would take thousands of rows with it."""
    relations = Repository._meta.get_fields(include_hidden=True)
    owned = [each.field.model for each in relations if isinstance(each, models.ManyToOneRel)]
    return [Marker, Comment, *owned]

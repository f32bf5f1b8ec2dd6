"""Whether each repository's data is up to date, and what the page must say loudly when it is not."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum

from django.db.models import OuterRef, Subquery
from django.utils import timezone

from feedback.models import Comment, Repository

POLLS_MISSED_UNTIL_STALLED = 3
LEAST_DELAY_UNTIL_STALLED = timedelta(minutes=20)
LOW_BUDGET = 0.1
MOST_REPOSITORIES = 12


class Condition(Enum):
    """Worst first, each with a label and a tone."""

    STALLED = ("Stalled", "bad")
    FAILING = ("Failing", "bad")
    INCOMPLETE = ("Incomplete", "warn")
    READING = ("Reading", "info")
    FRESH = ("Up to date", "good")
    IMPORTED = ("Imported", "plain")
    SAMPLE = ("Sample", "plain")

    def __init__(self, label: str, tone: str) -> None:
        self.label, self.tone = label, tone


@dataclass(frozen=True)
class Freshness:
    repository: Repository
    condition: Condition
    last_comment_at: datetime | None
    budget_remaining: int | None
    is_low_on_budget: bool


@dataclass(frozen=True)
class Alarm:
    repository: Repository
    is_stalled: bool  # Otherwise it is synced, and a later stage failed.
    cause: str


def condition_of(repository: Repository) -> Condition:
    if repository.is_connected and _has_stalled(repository):
        return Condition.STALLED
    if _pipeline_error(repository):
        return Condition.FAILING
    if not repository.is_connected:
        return Condition.SAMPLE if repository.is_sample else Condition.IMPORTED
    if repository.connection.error:
        return Condition.INCOMPLETE
    return Condition.FRESH if repository.connection.synced_at else Condition.READING


def freshness_of(repositories: list[Repository]) -> list[Freshness]:
    """Worst first, and no more than fit a page. The Repositories page has them all."""
    worst_first = list(Condition)
    shown = sorted(repositories, key=lambda each: (worst_first.index(condition_of(each)), _budget_share(each)))
    shown = shown[:MOST_REPOSITORIES]
    newest = Comment.objects.filter(repository=OuterRef("pk")).order_by("-created_at").values("created_at")[:1]
    rows = Repository.objects.filter(pk__in=[each.pk for each in shown]).annotate(newest=Subquery(newest))
    last_comments = dict(rows.values_list("pk", "newest"))
    return [
        Freshness(each, condition_of(each), last_comments.get(each.pk), _budget(each), _budget_share(each) < LOW_BUDGET)
        for each in shown
    ]


def alarms_of(repositories: list[Repository]) -> list[Alarm]:
    alarms = []
    for each in repositories:
        condition = condition_of(each)
        if condition is Condition.STALLED:
            alarms.append(Alarm(each, True, each.connection.error or _pipeline_error(each)))
        elif condition is Condition.FAILING:
            alarms.append(Alarm(each, False, _pipeline_error(each)))
    return alarms


def _has_stalled(repository: Repository) -> bool:
    """One failed poll is no stall. A first sync may take hours, so it has stalled only while it fails."""
    connection = repository.connection
    if connection.synced_at is None:
        return bool(connection.failures)
    allowed = max(POLLS_MISSED_UNTIL_STALLED * timedelta(minutes=repository.poll_minutes), LEAST_DELAY_UNTIL_STALLED)
    return timezone.now() - connection.synced_at > allowed


def _pipeline_error(repository: Repository) -> str:
    return repository.schedule.error if hasattr(repository, "schedule") else ""


def _budget(repository: Repository) -> int | None:
    if not repository.is_connected:
        return None
    connection = repository.connection
    has_renewed = connection.budget_resets_at is not None and connection.budget_resets_at <= timezone.now()
    return connection.budget_limit if has_renewed else connection.budget_remaining


def _budget_share(repository: Repository) -> float:
    remaining = _budget(repository)
    return 1 if remaining is None else remaining / (repository.connection.budget_limit or 1)

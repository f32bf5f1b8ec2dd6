"""What the Overview must say loudly, because its data is out of date."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from feedback.models import Repository

POLLS_MISSED_UNTIL_STALLED = 3
LEAST_DELAY_UNTIL_STALLED = timedelta(minutes=20)


@dataclass(frozen=True)
class Alarm:
    repository: Repository
    is_stalled: bool  # Otherwise it is synced, and a later stage failed.
    cause: str


def alarms_of(repositories: list[Repository]) -> list[Alarm]:
    alarms = []
    for each in repositories:
        error = each.schedule.error if hasattr(each, "schedule") else ""
        if each.is_connected and _has_stalled(each):
            alarms.append(Alarm(each, True, each.connection.error or error))
        elif error:
            alarms.append(Alarm(each, False, error))
    return alarms


def _has_stalled(repository: Repository) -> bool:
    """One failed poll is no stall. A first sync may take hours, so it has stalled only while it fails."""
    connection = repository.connection
    if connection.synced_at is None:
        return bool(connection.failures)
    allowed = max(POLLS_MISSED_UNTIL_STALLED * timedelta(minutes=repository.poll_minutes), LEAST_DELAY_UNTIL_STALLED)
    return timezone.now() - connection.synced_at > allowed

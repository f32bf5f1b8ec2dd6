"""What the frame around every page shows."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import SimpleLazyObject

from feedback.models import Heartbeat, Repository
from feedback.views.access import Scope, selected_repository, visible_repositories
from promotions.inbox import open_count

SILENCE_UNTIL_STALLED = timedelta(minutes=2)
WAIT_UNTIL_STALLED = timedelta(minutes=10)


# The route's name, its label and icon, and the paths that belong to it besides its own.
PAGES = (
    ("home", "Overview", "overview", "/overview/"),
    ("inbox", "Inbox", "inbox", "/patterns/"),
    ("promotions", "Promotions", "promotions", ""),
    ("rules", "Rules", "rules", ""),
    ("library", "Library", "library", ""),
    ("outcomes", "Outcomes", "outcomes", ""),
    ("feedback", "Feedback", "feedback", ""),
    ("repositories", "Repositories", "repositories", "/accounts/members/"),
)


@dataclass(frozen=True)
class Link:
    name: str
    label: str
    icon: str
    is_current: bool


def navigation(request: HttpRequest) -> dict[str, Any]:
    # Lazy, so that a fragment pays for none of it.
    return {"frame": SimpleLazyObject(lambda: _frame(request))}


def _frame(request: HttpRequest) -> dict[str, Any]:
    scope = Scope(visible_repositories(request), selected_repository(request))
    links = [_link(request, *page) for page in PAGES]
    is_list = any(request.path == reverse(link.name) for link in links if link.name != "repositories")
    return {
        "scope": scope,
        "links": links,
        "switch_path": request.path if is_list else reverse("inbox"),
        # Not called on a page that has counted them itself, as `inbox_count`.
        "inbox_count": lambda: open_count(scope.repositories),
        "is_stalled": is_stalled(scope.visible),
        "incomplete": [each for each in scope.repositories if each.is_connected and each.connection.is_incomplete],
        "busy": [each for each in scope.repositories if is_busy(each)],
    }


def _link(request: HttpRequest, name: str, label: str, icon: str, other_path: str) -> Link:
    sections = tuple(path for path in (reverse(name), other_path) if len(path) > 1)
    return Link(name, label, icon, request.path == reverse(name) or request.path.startswith(sections))


def is_busy(repository: Repository) -> bool:
    return hasattr(repository, "schedule") and repository.schedule.is_busy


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

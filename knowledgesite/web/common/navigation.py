"""What the frame around every page shows."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.db.models import Count, Q
from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import SimpleLazyObject

from feedback.models import Repository
from feedback.scheduling import is_stalled
from knowledgesite.web.common.access import Scope, selected_repository, visible_repositories
from knowledgesite.web.common.last_action import last_action
from promotions.inbox import open_count
from promotions.models import Write
from promotions.outbox.queue import UNDO_SECONDS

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
    ("connect_agent", "Connect your agent", "link", ""),
)
NOT_CARRIED_OVER = ("repo", "page", "selected")  # These mean nothing in another repository.


@dataclass(frozen=True)
class SidebarLink:
    name: str
    label: str
    icon: str
    is_current: bool
    failed_writes: int


def navigation(request: HttpRequest) -> dict[str, Any]:
    # Lazy, so that a fragment pays for none of it.
    return {"frame": SimpleLazyObject(lambda: _frame(request))}


def _frame(request: HttpRequest) -> dict[str, Any]:
    scope = Scope(visible_repositories(request), selected_repository(request))
    failed = _failed_writes(scope.repositories)
    links = [_link(request, failed, *page) for page in PAGES]
    return {
        "scope": scope,
        "links": links,
        "last_action": lambda: last_action(request),
        "undo_seconds": UNDO_SECONDS,
        "switch_to": lambda: _switch_addresses(request, scope, links),
        # Not called on a page that has counted them itself, as `inbox_count`.
        "inbox_count": lambda: open_count(scope.repositories),
        "is_stalled": is_stalled(scope.visible),
        "incomplete": [each for each in scope.repositories if each.is_connected and each.connection.is_incomplete],
        "busy": [each for each in scope.repositories if is_busy(each)],
    }


def _switch_addresses(request: HttpRequest, scope: Scope, links: list[SidebarLink]) -> list[tuple[str, str]]:
    """The switcher's labels and addresses. A list keeps its filters, and a page about one thing leads to its list."""
    section = next((link.name for link in links if link.is_current and link.name != "repositories"), None)
    is_list = section and request.method == "GET" and request.resolver_match and not request.resolver_match.kwargs
    path = request.path if is_list else reverse(section or "inbox")
    kept = {name: values for name, values in request.GET.lists() if is_list and name not in NOT_CARRIED_OVER}
    queries = [("All repositories", kept), *((str(each), {"repo": [str(each)], **kept}) for each in scope.visible)]
    return [(label, f"{path}?{urlencode(query, True, safe='/')}".removesuffix("?")) for label, query in queries]


def _failed_writes(repositories: list[Repository]) -> dict[str, int]:
    """Counts the writes that wait for a person, by the name of the page that shows them."""
    failed = Write.objects.filter(repository__in=repositories, status=Write.Status.FAILED)
    return failed.aggregate(promotions=Count("promotion"), repositories=Count("pk", filter=Q(promotion=None)))


def _link(
    request: HttpRequest, failed: dict[str, int], name: str, label: str, icon: str, other_path: str
) -> SidebarLink:
    sections = tuple(path for path in (reverse(name), other_path) if len(path) > 1)
    return SidebarLink(
        name, label, icon, request.path == reverse(name) or request.path.startswith(sections), failed.get(name, 0)
    )


def is_busy(repository: Repository) -> bool:
    return hasattr(repository, "schedule") and repository.schedule.is_busy

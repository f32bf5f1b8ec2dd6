"""How quickly every page answers, and with how many queries. Set Django up on a scratch database first."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.contrib.auth import get_user_model
from django.core.cache import cache
from django.db import connection
from django.test import Client
from django.urls import URLPattern, URLResolver, get_resolver

from benchmarks.page_data import fill_database
from feedback.models import Membership, Pattern, Repository, Role
from feedback.models.library import Entry
from knowledgesite.dashboard.context import PAGES
from promotions.states import State

__all__ = ["TARGET_MS", "PageResult", "fill_database", "measure_pages", "query_counts"]

TARGET_MS = 150
NOT_PAGES = ("api/", "healthz", "metrics")
# The costly choices that a page offers, besides its defaults.
VARIANTS = {
    "": ("period=365", "period=all"),
    "inbox/": ("q=session", "view=emerging"),
    "promotions/": ("group=attention",),
    "library/": ("q=validate+the+session",),
    "outcomes/": ("outcome=reverted",),
    "feedback/": ("q=session", "pattern=yes", "pattern=no", "category=testing", "view=passed-over", "page=100"),
}


@dataclass(frozen=True)
class PageResult:
    name: str  # The same whatever the data, unlike the address.
    url: str
    p95_ms: float
    p95_cpu_ms: float  # Of this process, so it includes SQLite's work but not PostgreSQL's.
    first_ms: float  # With nothing cached yet. It is not part of the percentiles.
    queries: int  # Of that first request.


@dataclass(frozen=True)
class _Visit:
    is_page: bool
    status: int
    ms: float
    cpu_ms: float
    queries: int


def measure_pages(repeats: int = 20) -> list[PageResult]:
    """As an administrator of every repository who is no superuser, so that each query is limited by membership.

    Pages are found from the routes, so a new one is measured without being listed. One that fails raises its error.
    """
    client = _signed_in_client()
    results = []
    for name, url, first in _first_visits(client):
        visits = [_visit(client, url) for _ in range(repeats)]
        wall, cpu = _p95(each.ms for each in visits), _p95(each.cpu_ms for each in visits)
        results.append(PageResult(name, url, wall, cpu, round(first.ms, 1), first.queries))
    return results


def query_counts() -> dict[str, int]:
    return {name: visit.queries for name, _, visit in _first_visits(_signed_in_client())}


def _first_visits(client: Client) -> Iterator[tuple[str, str, _Visit]]:
    for name, url, is_required in _candidates():
        cache.clear()
        visit = _visit(client, url)
        if visit.is_page:
            yield name, url, visit
        elif is_required:
            raise RuntimeError(f"{url} answered with status {visit.status}, and no page.")


def _signed_in_client() -> Client:
    user, _ = get_user_model().objects.get_or_create(username="benchmark")
    memberships = [Membership(repository=each, user=user, role=Role.ADMINISTRATOR) for each in Repository.objects.all()]
    Membership.objects.bulk_create(memberships, ignore_conflicts=True)
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    return client


def _candidates() -> Iterator[tuple[str, str, bool]]:
    """A name and an address for whatever may be a page, and whether it must be one."""
    largest = Repository.objects.earliest("pk")
    subjects = _subjects(largest)
    main_pages = {name for name, *_ in PAGES}
    for route, route_name in _routes(get_resolver().url_patterns):
        if route.startswith(NOT_PAGES):
            continue
        if "<" not in route:
            for query in ("", *VARIANTS.get(route, ())):
                name = f"/{route}?{query}".rstrip("?")
                is_main = route_name in main_pages
                yield name, name, is_main
                if is_main or route in VARIANTS or route.startswith(("overview/", "library/", "outcomes/")):
                    yield f"{name} (one repository)", f"{name}{'&' if query else '?'}repo={largest}", is_main
        elif route.count("<") == 1 and "<int:pk>" in route:
            for label, pk in subjects.get(route.split("/")[0], {}).items():
                yield f"/{route.replace('int:pk', label)}", f"/{route.replace('<int:pk>', str(pk))}", False


def _subjects(largest: Repository) -> dict[str, dict[str, int]]:
    """What the routes under each first segment are about."""
    patterns = Pattern.objects.filter(repository=largest).order_by("-evidence_count", "pk")
    return {
        "patterns": {
            "undecided": patterns.filter(promotion=None)[0].pk,
            "landed": patterns.filter(promotion__state=State.LANDED)[0].pk,
        },
        "library": {"entry": Entry.objects.filter(repository=largest).earliest("pk").pk},
        "repositories": {"repository": largest.pk},
        "accounts": {"repository": largest.pk},
    }


def _routes(patterns: Iterable[URLPattern | URLResolver], prefix: str = "") -> Iterator[tuple[str, str | None]]:
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from _routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern), each.name


def _visit(client: Client, url: str) -> _Visit:
    queries = 0

    def count(execute: Callable[..., Any], *arguments: Any) -> Any:
        nonlocal queries
        queries += 1
        return execute(*arguments)

    with connection.execute_wrapper(count):
        wall, cpu = time.perf_counter(), time.process_time()
        response = client.get(url)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    is_page = response.status_code == 200 and response["Content-Type"].startswith("text/html")
    return _Visit(is_page, response.status_code, 1000 * wall, 1000 * cpu, queries)


def _p95(values: Iterable[float]) -> float:
    ordered = sorted(values)
    return round(ordered[math.ceil(0.95 * len(ordered)) - 1], 1)

"""How quickly every page answers, and with how many queries. Set Django up on a scratch database first."""

import math
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection

from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.cache import cache
from django.db import connection, reset_queries
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchmarks.addresses import candidates
from benchmarks.page_data import fill_database
from feedback.models import Membership, Repository, Role

__all__ = ["TARGET_MS", "PageResult", "fill_database", "measure_pages", "query_counts"]

TARGET_MS = 150


@dataclass(frozen=True)
class PageResult:
    name: str  # The same whatever the data, unlike the address.
    url: str
    p95_ms: float
    first_ms: float  # It is one of the samples too.
    queries: int  # With nothing cached.


def measure_pages(repeats: int = 40) -> list[PageResult]:
    """Over HTTP, from a fresh `serve`. Pages are asked for in turn, so none finds the last request's work warm."""
    client = _signed_in_client()
    pages = list(_pages(client))
    cookie = f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"
    with _server() as port, closing(HTTPConnection("127.0.0.1", port)) as server:
        rounds = [[_milliseconds(server, url, cookie) for _, url, _ in pages] for _ in range(repeats)]
    return [
        PageResult(name, url, _p95(times), round(times[0], 1), queries)
        for (name, url, queries), times in zip(pages, zip(*rounds, strict=True), strict=True)
    ]


def query_counts() -> dict[str, int]:
    return {name: queries for name, _, queries in _pages(_signed_in_client())}


def _pages(client: Client) -> Iterator[tuple[str, str, int]]:
    """The name, address and query count of each. One that fails raises its error."""
    for name, url, is_required in candidates():
        cache.clear()
        reset_queries()
        with CaptureQueriesContext(connection) as queries:
            response = client.get(url)
        if response.status_code == 200 and response["Content-Type"].startswith("text/html"):
            if b"is not applied" in response.content:
                raise RuntimeError(f"{url} has a filter that the page does not accept.")
            yield name, url, len(queries)
        elif is_required:
            raise RuntimeError(f"{url} answered with status {response.status_code}, and no page.")


def _signed_in_client() -> Client:
    """An administrator of every repository who is no superuser, so that each query is limited by membership."""
    user, _ = get_user_model().objects.get_or_create(username="benchmark")
    memberships = [Membership(repository=each, user=user, role=Role.ADMINISTRATOR) for each in Repository.objects.all()]
    Membership.objects.bulk_create(memberships, ignore_conflicts=True)
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    return client


@contextmanager
def _server() -> Iterator[int]:
    """Without workers, which would derive everything anew. That mode asks for Redis, though no page calls it."""
    command = [sys.executable, str(settings.BASE_DIR / "manage.py"), "serve", "--web-only", "--port", "0"]
    environment = os.environ | {"REDIS_URL": "redis://127.0.0.1:9"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline() if process.stdout else "")
            if address is None:
                raise RuntimeError("The server did not start.")
            yield int(address[1])
        finally:
            process.terminate()


def _milliseconds(server: HTTPConnection, url: str, cookie: str) -> float:
    start = time.perf_counter()
    server.request("GET", url, headers={"Cookie": cookie})
    response = server.getresponse()
    response.read()
    if response.status != 200:
        raise RuntimeError(f"{url} answered with status {response.status}.")
    return 1000 * (time.perf_counter() - start)


def _p95(values: Iterable[float]) -> float:
    ordered = sorted(values)
    return round(ordered[math.ceil(0.95 * len(ordered)) - 1], 1)

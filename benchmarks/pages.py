"""How much CPU time and how many queries every page takes, alone or side by side with another checkout."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.cache import cache
from django.db import connection, reset_queries
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchmarks.addresses import candidates
from benchmarks.figures import Figure
from benchmarks.page_data import fill_database
from feedback.models import Membership, Repository, Role

__all__ = ["fill_database", "pages", "query_counts"]

MOST_SLOWDOWN = 1.5
MOST_QUERIES = 40


def pages(size: int, rounds: int, against: str | None) -> list[Figure]:
    """Each page's median time. The checkouts take turns, so that whatever else loads the machine slows both."""
    checkouts = [settings.BASE_DIR, *([Path(against).resolve()] if against else [])]
    with ExitStack() as stack:
        timers = [stack.enter_context(_timer(each, index, size)) for index, each in enumerate(checkouts)]
        queries = [json.loads(_answer(timer)) for timer in timers]
        times: list[dict[str, list[float]]] = [{name: [] for name in names} for names in queries]
        for _ in range(rounds):
            for name in queries[0]:
                for timer, found in zip(timers, times, strict=True):
                    if name in found:
                        print(name, file=timer.stdin, flush=True)
                        found[name].append(float(_answer(timer)))
    ours, *others = ({name: statistics.median(each) for name, each in found.items() if each} for found in times)
    figures = [Figure(name, value, "ms", has_growth_limit=True) for name, value in ours.items()]
    for theirs in others:
        for name, value in theirs.items():
            label = f"{name}, against {value:.0f} ms"
            figures.append(Figure(label, ours[name] / value, "x", MOST_SLOWDOWN))
    return [
        *figures,
        Figure("The median page", statistics.median(ours.values()), "ms"),
        Figure("The slowest page", max(ours.values()), "ms"),
        Figure("The most queries for one page", max(queries[0].values()), limit=MOST_QUERIES),
    ]


def _timer(checkout: Path, index: int, size: int) -> subprocess.Popen[str]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("page_timer.py")), str(size)]
    own = {"PYTHONPATH": str(checkout), "PRECEDENT_HOME": str(settings.PRECEDENT_HOME / f"checkout-{index}")}
    # The working folder can end up on the import path too, and would mix the two checkouts' code.
    return subprocess.Popen(
        command, cwd=checkout, env=os.environ | own, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def _answer(timer: subprocess.Popen[str]) -> str:
    if timer.stdout and (line := timer.stdout.readline()):
        return str(line)
    raise RuntimeError("A checkout stopped answering. Its error is above.")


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

"""What an idle `serve` holds, as the proportional set size (PSS) of all its processes."""

import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from django.conf import settings

from benchmarks.figures import Figure, Skipped
from knowledgesite.runtime.background import IDLE_SECONDS
from tests.github_standin.server import StandIn
from tests.installation import Installation, first_administrator, submit
from tests.servers import wait_until

SETTLE_SECONDS = 15  # Every worker has started and the tick has run.
TARGET_MEGABYTES = 275
PAGES = ("/", "/inbox/", "/patterns/1/", "/rules/", "/promotions/", "/outcomes/", "/feedback/", "/library/")


def at_rest(against: str | None) -> list[Figure]:
    """Measures this checkout, and after it the one to compare with, if any."""
    if not Path("/proc/self/smaps_rollup").exists():
        raise Skipped("only Linux reports PSS")
    figures = [
        Figure(f"Idle serve: {stage}", megabytes, "MB", TARGET_MEGABYTES if stage == "freshly started" else None)
        for stage, megabytes in _stages(settings.BASE_DIR, settings.PRECEDENT_HOME / "this")
    ]
    # One after the other, since two at once would share pages and lower each other's figure.
    if against:
        stages = _stages(Path(against).resolve(), settings.PRECEDENT_HOME / "baseline")
        figures += [Figure(f"The other checkout: {stage}", megabytes, "MB") for stage, megabytes in stages]
    return figures


def _stages(checkout: Path, folder: Path) -> Iterator[tuple[str, float]]:
    program = (sys.executable, checkout / "manage.py")
    with StandIn() as github, Installation(folder, program=program, GITHUB_API_URL=github.url) as installation:
        github.add_repository("acme/quiet")
        server = installation.serve()
        session, address = first_administrator(server), server.address

        def measure() -> float:
            time.sleep(SETTLE_SECONDS)
            return sum(_megabytes(pid) for pid in (server.popen.pid, *server.children()))

        yield "freshly started", measure()

        submit(session, f"{address}/repositories/add/", f"{address}/repositories/sample/")
        connect = f"{address}/repositories/connect/"
        connected = submit(session, connect, connect, name="acme/quiet", token="standin", depth="all").url
        wait_until(lambda: _is_done(installation.home), "the sample and the first sync", 300)
        for page in PAGES:
            session.get(address + page).raise_for_status()
        time.sleep(IDLE_SECONDS + SETTLE_SECONDS)
        submit(session, connected, f"{connected}sync/")
        yield "after the sample, a sync, the pages and a poll", measure()

        session.get(f"{address}/library/?q=translate").raise_for_status()
        yield "after a search by meaning too", measure()
        server.popen.terminate()
        server.popen.wait()


def _is_done(home: Path) -> bool:
    with closing(sqlite3.connect(home / "precedent.sqlite3")) as database:
        busy = database.execute("SELECT 1 FROM feedback_schedule WHERE finished_at IS NULL OR lease != ''")
        return not busy.fetchall()


def _megabytes(pid: int) -> float:
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024

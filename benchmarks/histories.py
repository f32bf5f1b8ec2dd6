"""Importing and syncing a real history."""

import io
import os
import resource
import subprocess
import sys

from django.conf import settings
from django.core.management import call_command

from benchmarks.figures import Figure, corpus, peak_megabytes, seconds
from feedback.actors import COMMAND_LINE
from feedback.models import Repository
from promotions.decisions import service
from promotions.outbox.delivery import send_due
from promotions.proposals.service import Proposer
from tests.github_standin.server import StandIn

NAME = "cython/cython"


def import_and_detect() -> list[Figure]:
    """The command as a user runs it, from Python's start on an empty data folder."""
    command = [sys.executable, str(settings.BASE_DIR / "manage.py"), "import_history", NAME, str(corpus("cython"))]
    environment = os.environ | {"PRECEDENT_HOME": str(settings.PRECEDENT_HOME / "fresh")}
    elapsed = seconds(lambda: subprocess.run(command, env=environment, capture_output=True, check=True))
    return [
        Figure("cython: import and the whole pipeline", elapsed, "s"),
        Figure("cython: peak memory", peak_megabytes(resource.RUSAGE_CHILDREN), "MB"),
    ]


def sync_requests() -> list[Figure]:
    with StandIn() as github:
        github.load(NAME, corpus("cython"))
        settings.GITHUB_API_URL, settings.GITHUB_TOKEN = github.url, "standin"

        def requests_of_a_sync() -> int:
            github.requests.clear()
            call_command("sync", NAME, stdout=io.StringIO())
            return len(github.requests)

        first, idle = requests_of_a_sync(), requests_of_a_sync()
        repository = Repository.objects.get()
        for index, pattern in enumerate(repository.patterns.exclude(rule="").ranked()[:6]):
            (service.approve if index % 2 else service.discuss)(
                pattern, Proposer(pattern).default_choice(), COMMAND_LINE
            )
        send_due()
        requests_of_a_sync()
        return [
            Figure(
                "cython: requests of the first sync, per 1,000 PRs", 1000 * first / repository.pulls.count(), limit=100
            ),
            Figure("Requests of an idle poll", idle, limit=4),
            Figure("The same with three discussions and three issues open", requests_of_a_sync(), limit=4),
        ]

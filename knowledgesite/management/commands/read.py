from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from feedback.actors import COMMAND_LINE
from feedback.classify.service import classify_repository
from feedback.detect.service import request_detection
from feedback.models import Repository
from feedback.reading import service
from feedback.reading.asking import ask_endpoint
from feedback.reading.folder import ANSWER, QUESTION, exchange
from feedback.scheduling import lease
from feedback.wording import count
from knowledgesite.management import base
from knowledgesite.pipeline import Run


class Command(base.Command):
    help = "Has a language model read the review comments that are unread, then detects patterns."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("repository", metavar="OWNER/NAME")
        parser.add_argument(
            "--folder",
            metavar="DIR",
            type=Path,
            help="leave the questions here for a coding agent, and take its answers",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        repository, folder = base.known_repository(options["repository"]), options["folder"]
        if not repository.configuration.enabled:
            raise CommandError(f"Precedent is switched off for {repository}. See the repository's settings.")
        if folder is None and not settings.MODEL_URL:
            raise CommandError("No model is set up. Set PRECEDENT_MODEL_URL and PRECEDENT_MODEL, or use --folder DIR.")
        with self.progress() as report, lease(repository, wait_seconds=base.LEASE_WAIT_SECONDS) as schedule:
            classify_repository(repository)
            service.switch_on(repository, COMMAND_LINE, use_endpoint=folder is None)
            failure = self._ask(repository, report) if folder is None else self._exchange(repository, folder)
            if repository.detection.changes_since:
                request_detection(repository)
            Run(repository, schedule, report).advance(poll=False)
        if failure:
            raise CommandError(failure)
        progress = service.progress_of(repository)
        self.stdout.write(base.summary_of(repository))
        self.stdout.write(f"{progress.read:,} of {count(progress.total, 'review comment')} read.")
        self.stdout.write(_next_step(progress, folder))

    def _ask(self, repository: Repository, report: Callable[[str], None]) -> str:
        """Returns why the reading could not go on, if it could not."""
        run = ask_endpoint(repository, report)
        if run.problem and not run.has_failed:
            self.warn(run.problem)
        return f"{run.problem} What has been read is kept." if run.has_failed else ""

    def _exchange(self, repository: Repository, folder: Path) -> str:
        try:
            problems = exchange(repository, folder)
        except OSError as error:
            return f"{error.filename or folder} cannot be used: {error.strerror}."
        for problem in problems:
            self.warn(problem)
        return ""


def _next_step(progress: service.ReadingProgress, folder: Path | None) -> str:
    if not progress.open_questions:
        return "No question is left."
    if folder is None:
        return f"This run kept to its {count(settings.MODEL_CALLS_PER_RUN, 'call')}. Run it again to go on."
    return (
        f"{count(progress.open_questions, 'question')} left in {folder}. "
        f"Answer each KEY{QUESTION} in a KEY{ANSWER} beside it, and run this again."
    )

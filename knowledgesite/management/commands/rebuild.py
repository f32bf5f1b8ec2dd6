from argparse import ArgumentParser
from typing import Any

from feedback.library.service import forget_reading
from feedback.models import DetectionState
from feedback.models.outcomes import OutcomeState
from feedback.scheduling import lease
from knowledgesite.management import base
from knowledgesite.pipeline import Run


class Command(base.Command):
    help = "Derives everything anew from the stored comments. Decisions and corrections stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("repository", metavar="OWNER/NAME")

    def handle(self, *args: Any, **options: Any) -> None:
        repository = base.known_repository(options["repository"])
        with self.progress() as report, lease(repository, wait_seconds=base.LEASE_WAIT_SECONDS) as schedule:
            DetectionState.objects.filter(repository=repository).update(classified_with="", detected_with="")
            OutcomeState.objects.filter(repository=repository).update(derived_with="")
            forget_reading(repository)
            Run(repository, schedule, report).advance(poll=False)
        self.stdout.write(base.summary_of(repository))

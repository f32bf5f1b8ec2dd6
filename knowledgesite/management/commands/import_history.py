from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.utils import timezone

from feedback.classify.service import uncounted_bots
from feedback.collect.gaps import describe_gaps
from feedback.collect.importing import NothingToImport, read_for, sources_in, store_history
from feedback.models import Repository, parse_full_name
from feedback.scheduling import lease
from feedback.storage import storable
from feedback.wording import count
from knowledgesite.management import base
from knowledgesite.pipeline import Run


class Command(base.Command):
    help = "Imports exports of GitHub's history from files or folders, with no token, and runs the pipeline."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("repository", metavar="OWNER/NAME")
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        name = parse_full_name(options["repository"])
        paths = options["paths"]
        repository = base.find_repository(name) or Repository(full_name=name)
        if repository.is_sample:
            raise CommandError(f"{repository} is the made-up sample, which takes no real history.")
        with self.progress() as report:
            report("Reading the files")
            try:
                history = read_for(repository, sources_in(paths), lambda done: report(f"Reading record {done:,}"))
            except NothingToImport as error:
                for warning in error.warnings[1:]:
                    self.warn(warning)
                raise CommandError(base.printable(str(error))) from error
            if repository.pk is None:  # Only now, so that a failed import leaves nothing behind.
                repository, _ = Repository.objects.get_or_create(full_name__iexact=name, defaults={"full_name": name})
            with lease(repository, wait_seconds=base.LEASE_WAIT_SECONDS) as schedule:
                summary = store_history(repository, history, lambda done: report(f"Storing record {done:,}"))
                names = [storable(path.resolve().name) for path in paths]
                repository.uploads.create(file_names=names, summary=summary, finished_at=timezone.now())
                Run(repository, schedule, report).advance(poll=False)
        for warning in (*history.warnings, *describe_gaps(repository)):
            self.warn(warning)
        for handle, total in uncounted_bots(repository):
            self.warn(
                f"{handle} has left {count(total, 'comment')} on code, but is not a listed review bot. "
                "You can count it with one click on the repository's page."
            )
        self.stdout.write(f"{summary}\n{base.summary_of(repository)}")

from argparse import ArgumentParser
from datetime import datetime
from typing import Any

from django.core.management.base import CommandError
from django.utils import timezone

from feedback.collect.connect import connect
from feedback.models import Connection, Repository
from feedback.scheduling import lease
from knowledgesite.management import base
from knowledgesite.pipeline import Run
from promotions.models import UNSENT
from promotions.outbox.delivery import send_due


class Command(base.Command):
    help = "Adds a repository if it is new, polls it once, runs the pipeline and sends what is due."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("repository", metavar="OWNER/NAME")
        parser.add_argument("--since", metavar="DATE", help="read back to this date, such as 2026-01-31")

    def handle(self, *args: Any, **options: Any) -> None:
        repository = _connected(options["repository"], _date(options["since"]))
        with self.progress() as report, lease(repository, wait_seconds=base.LEASE_WAIT_SECONDS) as schedule:
            run = Run(repository, schedule, report)
            run.advance(poll=True)
            report("Sending")
            send_due(repository)
        for notice in (*repository.connection.notices, repository.file_settings_error):
            if notice:
                self.warn(notice)
        for write in repository.writes.filter(status__in=UNSENT).exclude(error=""):
            self.warn(f"{write.get_kind_display()} “{write.title}” has not been sent. {write.error}")
        if problems := list(filter(None, [repository.connection.error, *run.errors])):
            raise CommandError(f"The sync of {repository} is incomplete. {' '.join(dict.fromkeys(problems))}")
        self.stdout.write(base.summary_of(repository))


def _date(text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise CommandError(f"--since takes a date such as 2026-01-31, not {text!r}.") from None
    if moment.year < 1970:
        raise CommandError("--since cannot be before 1970. Leave it out to read the whole history.")
    return moment if moment.tzinfo else timezone.make_aware(moment)


def _connected(name: str, since: datetime | None) -> Repository:
    repository = base.find_repository(name)
    if repository is None or not repository.is_connected:
        return connect(name, since=since)
    if since:
        Connection.objects.filter(repository=repository, since__gt=since).update(since=since, synced_at=None)
    return repository

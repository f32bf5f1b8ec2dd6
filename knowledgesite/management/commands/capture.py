from argparse import ArgumentParser
from collections import Counter
from dataclasses import replace
from typing import Any

from django.core.management.base import CommandError

from feedback.actors import COMMAND_LINE
from feedback.library import capture
from feedback.library.decisions import LibraryError
from feedback.library.rooms import parse_tags
from feedback.library.service import forget_reading
from feedback.models import Repository
from feedback.models.library import Room
from feedback.scheduling import lease
from feedback.text.cleaning import excerpt
from knowledgesite.management import base
from knowledgesite.pipeline import Run

ONLY_FOR_ONE_PR = ("comment", "room", "tag", "force")


class Command(base.Command):
    help = "Captures one PR's findings into the library, or the whole history's, and reports what was kept and skipped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("repository", metavar="OWNER/NAME")
        parser.add_argument("pr", metavar="PR", nargs="?", help="Its number, or the address of a PR or of a comment.")
        parser.add_argument("--all", action="store_true", help="Read the whole history again.")
        parser.add_argument("--comment", type=int, metavar="ID", help="Only the comment with this id on GitHub.")
        parser.add_argument("--room", choices=[room.value for room in Room])
        parser.add_argument("--tag", action="append", default=[], help="Repeat it for more.")
        parser.add_argument("--force", action="store_true", help="Capture whatever the score.")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        repository = base.known_repository(options["repository"])
        if options["all"] == (options["pr"] is not None):
            raise CommandError("Give either a PR or --all.")
        if options["all"] and any(options[name] for name in ONLY_FOR_ONE_PR):
            raise CommandError("--comment, --room, --tag and --force are for one PR, not for --all.")
        try:
            lines = self._capture(repository, options)
        except LibraryError as error:
            raise CommandError(str(error)) from error
        if options["json"]:
            self.write_json(map(_row, lines))
            return
        if options["all"]:
            totals = Counter(line.verdict for line in lines)
            self.write_table(("Findings", "Result"), ((f"{n:,}", verdict.label) for verdict, n in totals.most_common()))
        elif lines:
            self.write_table(("Comment", "Result", "Score", "Entry", "Finding"), map(_cells, lines))
        self.stdout.write(capture.summary_of(line.verdict for line in lines))

    def _capture(self, repository: Repository, options: dict[str, Any]) -> list[capture.Line]:
        capture.require_enabled(repository)
        source = None if options["all"] else capture.parse_source(options["pr"], repository)
        with self.progress() as report, lease(repository, wait_seconds=base.LEASE_WAIT_SECONDS) as schedule:
            if source is None:
                forget_reading(repository)
            Run(repository, schedule, report).advance(poll=False)
            if source is None:
                appraisals = repository.appraisals.select_related("entry").order_by("said_at", "key")
                return capture.report_lines(repository, appraisals)
            if options["comment"] is not None:
                source = replace(source, comment_id=options["comment"], kind="")
            tags = parse_tags(",".join(options["tag"]))
            room = options["room"] or ""
            return capture.capture(repository, source, COMMAND_LINE, room=room, tags=tags, force=options["force"])


def _row(line: capture.Line) -> dict[str, Any]:
    return {
        "pr": line.number,
        "github_id": line.github_id,
        "result": line.verdict.value,
        "why": line.verdict.label,
        "score": line.score,
        "entry": line.entry.pk if line.entry else None,
        "text": line.text,
    }


def _cells(line: capture.Line) -> tuple[object, ...]:
    entry = f"{line.entry.pk} in {line.entry.room}" if line.entry else ""
    return line.github_id, line.verdict.label, "" if line.score is None else line.score, entry, excerpt(line.text, 80)

import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from knowledgesite.management import base
from promotions import guidance


class Command(base.Command):
    help = "Reads a unified diff on standard input, and prints the rules that reviewers are most likely to ask for."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("repository", metavar="OWNER/NAME")
        parser.add_argument(
            "--limit", type=int, default=guidance.DEFAULT_LENGTH, metavar="N", help="At most %(default)s rules."
        )
        output = parser.add_mutually_exclusive_group()
        output.add_argument("--json", action="store_true")
        output.add_argument(
            "--budget", type=int, default=guidance.DEFAULT_BUDGET, metavar="N", help="At most %(default)s characters."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        repository = base.known_repository(options["repository"])
        if options["limit"] < 1:
            raise CommandError("--limit must be at least 1.")
        if sys.stdin.isatty():
            raise CommandError(f"Give a diff on standard input, as in `git diff | precedent checklist {repository}`.")
        try:
            checklist = guidance.checklist_for(repository, guidance.decoded(sys.stdin.buffer.read()), options["limit"])
            if options["json"]:
                self.write_json(check.model_dump() for check in checklist.checks)
            else:
                self.stdout.write(guidance.checklist_as_prompt(checklist, options["budget"]))
        except guidance.GuidanceError as error:
            raise CommandError(str(error)) from error

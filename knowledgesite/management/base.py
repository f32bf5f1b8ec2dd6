"""What all of Precedent's commands share."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError
from rich.console import Console
from rich.table import Table
from rich.text import Text

from feedback.github import GitHubError
from feedback.models import Pattern, Repository, parse_full_name
from feedback.scheduling import Busy
from feedback.wording import count
from knowledgesite.runtime.database import prepare_database

LEASE_WAIT_SECONDS = 600
PIPED_WIDTH = 400  # Wide enough that a row is rarely wrapped.


class Command(BaseCommand):
    """Prepares the database, keeps stdout for the result, and fails with one line."""

    requires_system_checks: list[str] = []  # They load every view, which a command has no use for.
    uses_database = True

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.uses_database:
                prepare_database()
            return super().execute(*args, **options)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        except (GitHubError, Busy) as error:
            raise CommandError(str(error)) from error
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {' '.join(str(error).split())}") from error

    def warn(self, message: str) -> None:
        self.stderr.write(printable(f"Warning: {message}"), style_func=self.style.WARNING)

    @contextmanager
    def progress(self) -> Iterator[Callable[[str], None]]:
        if not sys.stderr.isatty():
            yield lambda phrase: None
            return
        with Console(stderr=True).status("Starting") as status:
            yield lambda phrase: status.update(Text(phrase))

    def write_json(self, rows: Iterable[dict[str, Any]]) -> None:
        self.stdout.write(json.dumps(list(rows), indent=2))

    def write_table(self, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        table = Table(*headings, box=None, pad_edge=False)
        for row in rows:
            table.add_row(*(Text(printable(str(cell))) for cell in row))
        console = Console(width=None if sys.stdout.isatty() else PIPED_WIDTH)
        with console.capture() as captured:
            console.print(table)
        self.stdout.write("\n".join(line.rstrip() for line in captured.get().splitlines()))


def printable(text: str) -> str:
    """Replaces control characters with spaces, so that text from GitHub cannot steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def find_repository(name: str) -> Repository | None:
    return Repository.objects.known_as(parse_full_name(name))


def known_repository(name: str) -> Repository:
    if repository := find_repository(name):
        return repository
    raise CommandError(f"{name} is not known here. Add it with `sync {name}` or `import_history {name} PATH`.")


def summary_of(repository: Repository) -> str:
    patterns = repository.patterns.current()
    at_threshold = patterns.filter(strength=Pattern.Strength.OPEN).count()
    return (
        f"{repository}: {count(repository.pulls.count(), 'PR')}, "
        f"{count(repository.markers.count(), 'review comment')}, "
        f"{count(at_threshold, 'pattern')} at the threshold and {patterns.count() - at_threshold:,} emerging."
    )

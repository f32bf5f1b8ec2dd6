from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.contrib.auth import get_user_model
from django.core.management.base import CommandError
from filelock import Timeout

from feedback.models import Repository
from feedback.wording import count
from knowledgesite.management import base
from knowledgesite.runtime.background import server_lock
from knowledgesite.runtime.backup.archive import BackupError
from knowledgesite.runtime.backup.service import is_in_use, restore


class Command(base.Command):
    help = "Fills the database from a file that `backup` wrote, in this or any earlier version."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--replace", action="store_true", help="discard what the database holds now")

    def handle(self, *args: Any, **options: Any) -> None:
        file = options["file"]
        if is_in_use() and not options["replace"]:
            raise CommandError("This database already has repositories or users. Add --replace to discard them.")
        try:
            with server_lock(), self.progress() as report:
                report("Restoring")
                restore(file)
        except Timeout:
            raise CommandError("Precedent is running. Stop it, and restore again.") from None
        except BackupError as error:
            raise CommandError(base.printable(f"{error} Nothing was changed.")) from error
        except OSError as error:
            raise CommandError(f"Cannot restore {file}: {error.strerror}. Nothing was changed.") from error
        repositories = count(Repository.objects.count(), "repository", "repositories")
        self.stdout.write(f"Restored {repositories} and {count(get_user_model().objects.count(), 'user')}.")

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from knowledgesite.management import base
from knowledgesite.runtime.backup.archive import BackupError, is_backup
from knowledgesite.runtime.backup.service import back_up


class Command(base.Command):
    help = "Writes the whole database to one file, stored credentials included. Precedent can keep running."
    uses_database = False  # A backup must not set off the upgrade that it is meant to guard against.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        file = options["file"]
        try:
            if file.exists() and not (file.is_file() and (file.stat().st_size == 0 or is_backup(file))):
                raise CommandError(f"{file} exists and is not a backup, so it was left alone. Name another file.")
            with self.progress() as report:
                report("Backing up")
                back_up(file)
        except BackupError as error:
            raise CommandError(str(error)) from error
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from error
        self.stdout.write(f"Backed up to {file}. It holds your stored credentials, so keep it as safe as those.")

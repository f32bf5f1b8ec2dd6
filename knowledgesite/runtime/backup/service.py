"""Backs the database up, and restores it into either kind of database and any later version."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography.fernet import Fernet, InvalidToken
from django.apps.registry import Apps
from django.conf import settings
from django.contrib.auth import get_user_model
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import IntegrityError, connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper as SQLite
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.utils import ConnectionHandler

from feedback.models import Repository, Schedule
from knowledgesite.runtime.backup import archive
from knowledgesite.runtime.backup.archive import BackupError, Header
from knowledgesite.runtime.backup.tables import read_tables, replace_tables
from knowledgesite.runtime.database import refuse_newer_database
from promotions.models import UNSENT, Write

Migration = tuple[str, str]


def back_up(path: Path) -> None:
    """Takes the database as it is, without upgrading it, and holds up no one who is writing to it."""
    with _snapshot():
        loader = MigrationLoader(connection)
        if not loader.applied_migrations:
            raise BackupError("The database is empty. Check PRECEDENT_HOME and DATABASE_URL.")
        refuse_newer_database(loader)
        header = Header(_last_applied(loader), Fernet.generate_key().decode())
        apps = loader.project_state(header.migrations).apps
        archive.write(path, header, read_tables(apps, Fernet(header.key)))


def is_in_use() -> bool:
    return Repository.objects.exists() or get_user_model().objects.exists()


def restore(path: Path) -> None:
    """Replaces all that the database holds, or nothing. The database must be up to date."""
    loader = MigrationLoader(connection)
    with archive.read(path) as (header, _):
        _refuse_newer_backup(path, header.migrations, loader.disk_migrations)
    with TemporaryDirectory(dir=settings.PRECEDENT_HOME, prefix="restore-") as scratch:
        if header.migrations != _last_applied(loader):
            path = _upgraded(path, header.migrations, Path(scratch))
        with transaction.atomic():
            _load(path, loader.project_state().apps)
            _resume_work()
    ContentType.objects.clear_cache()


def _last_applied(loader: MigrationLoader) -> list[Migration]:
    applied = {key: node for key, node in loader.graph.node_map.items() if key in loader.applied_migrations}
    followed = {parent.key for key, node in applied.items() for parent in node.parents if parent.key[0] == key[0]}
    return sorted(applied.keys() - followed)


def _refuse_newer_backup(path: Path, migrations: list[Migration], known: Collection[Migration]) -> None:
    for app, name in migrations:
        if (app, name) not in known:
            raise BackupError(
                f"{path} was made by a newer version of Precedent (migration {app}.{name}). Upgrade this one first."
            )


def _load(path: Path, apps: Apps) -> None:
    with archive.read(path) as (header, tables):
        try:
            replace_tables(apps, tables, Fernet(header.key))
        except (KeyError, TypeError, ValueError, OverflowError, ValidationError, InvalidToken, IntegrityError) as error:
            cause = str(error).partition("\n")[0][:200]
            raise archive.damaged(path, f"{type(error).__name__}: {cause}") from error


def _upgraded(path: Path, migrations: list[Migration], scratch: Path) -> Path:
    """Migrates an older backup in a database of its own, so that a failure there touches nothing."""
    with _scratch_database(scratch / "database.sqlite3"):
        apps = MigrationExecutor(connection).migrate(migrations).apps
        with transaction.atomic():
            _load(path, apps)
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        back_up(scratch / "upgraded.gz")
    return scratch / "upgraded.gz"


def _resume_work() -> None:
    Schedule.objects.update(lease="", leased_until=None, stage="")
    # What was waiting when the backup was made may have been sent since, so it is looked for before it is sent.
    unsent = Write.objects.filter(status__in=UNSENT, repository__connection__isnull=False)
    for write in unsent.select_related("repository__connection"):
        sent_as = sorted({*write.sent_as, write.repository.connection.login.lower()})
        Write.objects.filter(pk=write.pk).update(may_exist=True, sent_as=sent_as)


@contextmanager
def _snapshot() -> Iterator[None]:
    # Not `atomic`, which takes SQLite's write lock.
    begin = "BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            yield
        finally:
            connection.rollback()


@contextmanager
def _scratch_database(file: Path) -> Iterator[None]:
    """Makes a SQLite file the default database for a while, since a data migration's queries go to that one."""
    options = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(file)}
    real, scratch = connections["default"], SQLite(ConnectionHandler({"default": options}).settings["default"])
    connections["default"] = scratch
    try:
        yield
    finally:
        connections["default"] = real
        scratch.close()

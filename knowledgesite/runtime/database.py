"""Brings the database up to date before a command uses it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from filelock import FileLock

ADVISORY_LOCK = int.from_bytes(b"precedn")


def prepare_database() -> None:
    """Migrates the database if it needs that, after copying an embedded one."""
    with _migration_lock():
        executor = MigrationExecutor(connection)
        refuse_newer_database(executor.loader)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if connection.vendor == "sqlite" and executor.loader.applied_migrations:
            _copy_embedded_database()
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def has_waiting_migrations() -> bool:
    with _migration_lock():
        executor = MigrationExecutor(connection)
        return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def refuse_newer_database(loader: MigrationLoader) -> None:
    known = set(loader.disk_migrations)
    known.update(replaced for migration in loader.disk_migrations.values() for replaced in migration.replaces)
    for app, name in sorted(set(loader.applied_migrations) - known):
        if app in loader.migrated_apps:
            raise CommandError(
                f"The database was upgraded by a newer version of Precedent (migration {app}.{name}). "
                "Install that version, or restore an earlier backup into an empty database."
            )


@contextmanager
def _migration_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.PRECEDENT_HOME / "migrate.lock"):
            yield
        return
    # Machines that share a PostgreSQL server share no file to lock.
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])


def _copy_embedded_database() -> None:
    # A copy that was cut short must not pass for a whole one.
    unfinished = settings.PRECEDENT_HOME / "before-upgrade.partial"
    unfinished.unlink(missing_ok=True)
    unfinished.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(unfinished)) as destination:
            connection.connection.backup(destination)
    except sqlite3.Error as error:
        unfinished.unlink()
        raise CommandError(f"The database was not upgraded, since it could not be copied first: {error}.") from error
    unfinished.rename(unfinished.with_name(f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"))

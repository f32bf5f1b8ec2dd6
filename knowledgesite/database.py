"""Brings the database up to date before a command uses it."""

import sqlite3
from contextlib import closing

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock


def prepare_database() -> None:
    with FileLock(settings.PRECEDENT_HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if connection.vendor == "sqlite" and executor.loader.applied_migrations:
            _copy_embedded_database()
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _copy_embedded_database() -> None:
    copy = settings.PRECEDENT_HOME / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
    with closing(sqlite3.connect(copy)) as destination:
        connection.connection.backup(destination)

"""Starts each run from a copy of the migrated SQLite database, since migrating takes longer than most test files."""

import os
import shutil
import sys
from hashlib import sha256
from pathlib import Path

import django
import pytest
from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader


@pytest.fixture(scope="session")
def migrated_copy():
    """Where the copy is kept. Any change to a migration gives another name."""
    modules = sorted(type(migration).__module__ for migration in MigrationLoader(None).disk_migrations.values())
    digest = sha256(django.__version__.encode())
    for module in modules:
        digest.update(module.encode() + Path(sys.modules[module].__file__).read_bytes())
    return settings.BASE_DIR / ".cache" / f"migrated-{digest.hexdigest()[:16]}.sqlite3"


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_keepdb):
    return django_db_keepdb or connection.vendor == "sqlite"  # The file is in a scratch folder, and goes with that.


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings, migrated_copy):
    if connection.vendor == "sqlite" and migrated_copy.exists():
        shutil.copy(migrated_copy, connection.settings_dict["TEST"]["NAME"])


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker, django_db_use_migrations, migrated_copy):
    if connection.vendor == "sqlite" and django_db_use_migrations and not migrated_copy.exists():
        migrated_copy.parent.mkdir(exist_ok=True)
        unfinished = migrated_copy.with_suffix(f".{os.getpid()}")
        with django_db_blocker.unblock(), connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(unfinished)])
        unfinished.replace(migrated_copy)

import sqlite3
import stat
from contextlib import closing

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.urls import reverse

from feedback.models import AuditEvent, Repository
from knowledgesite.accounts.models import User
from knowledgesite.removal import delete_removed_rows
from knowledgesite.runtime.database import prepare_database
from tests.fixtures.contents import fill_installation
from tests.tables import every_row


@pytest.mark.django_db(transaction=True)
def test_the_embedded_database_is_copied_before_a_migration_and_only_then(settings, tmp_path):
    settings.PRECEDENT_HOME = tmp_path
    Repository.objects.create(full_name="acme/app")
    call_command("migrate", "sessions", "zero", verbosity=0)

    prepare_database()
    Repository.objects.update(full_name="acme/later")
    prepare_database()

    assert "django_session" in connection.introspection.table_names()
    copies = list(tmp_path.glob("before-upgrade*"))
    assert len(copies) == (1 if connection.vendor == "sqlite" else 0)
    for copy in copies:
        assert stat.S_IMODE(copy.stat().st_mode) == 0o600
        with closing(sqlite3.connect(copy)) as earlier:
            assert earlier.execute("SELECT full_name FROM feedback_repository").fetchall() == [("acme/app",)]
            assert not earlier.execute("SELECT 1 FROM sqlite_master WHERE name = 'django_session'").fetchall()


@pytest.mark.django_db(transaction=True)
def test_a_database_of_the_first_release_is_upgraded_whole(settings, tmp_path):
    settings.PRECEDENT_HOME = tmp_path
    fill_installation()
    before = every_row()
    call_command("migrate", "feedback", "0001", verbosity=0)
    loader = MigrationLoader(connection)
    first_release = loader.project_state(list(loader.applied_migrations)).apps.get_models(include_auto_created=True)
    columns = {model._meta.label_lower: [field.attname for field in model._meta.fields] for model in first_release}
    del columns["feedback.schedule"]  # The upgrade asks for a run.

    def of_the_first_release(tables):
        """Going back dropped the later columns, so only the others can come through."""
        return {name: [[row.get(column) for column in columns[name]] for row in tables[name]] for name in columns}

    prepare_database()

    assert of_the_first_release(every_row()) == of_the_first_release(before)
    with connection.cursor() as cursor:
        assert "outcomes_by_area" in connection.introspection.get_constraints(cursor, "feedback_outcome")


@pytest.mark.django_db
def test_a_database_from_a_newer_version_is_refused():
    MigrationRecorder(connection).record_applied("feedback", "9999_later")
    with pytest.raises(CommandError, match=r"newer version of Precedent \(migration feedback.9999_later\)"):
        prepare_database()


@pytest.mark.django_db
def test_removing_a_repository_leaves_none_of_its_rows(client):
    empty = every_row()
    fill_installation()
    client.force_login(User.objects.get(username="administrator"))

    for repository in Repository.objects.all():
        client.post(reverse("remove_repository", args=[repository.pk]), {"name": repository.full_name})
    delete_removed_rows(budget_seconds=60)

    left = {table for table, rows in every_row().items() if rows != empty[table]}
    assert left == {"accounts.user", "sessions.session", "feedback.auditevent"}
    details = AuditEvent.objects.exclude(detail="").values_list("action", flat=True)
    assert set(details) == {"removed a repository"}

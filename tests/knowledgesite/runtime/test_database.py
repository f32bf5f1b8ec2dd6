import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from cryptography.fernet import Fernet
from django.contrib.contenttypes.models import ContentType
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.urls import reverse

from feedback.models import AuditEvent, Repository
from knowledgesite.accounts.models import User
from knowledgesite.removal import delete_removed_rows
from knowledgesite.runtime.backup import archive
from knowledgesite.runtime.backup.tables import replace_tables
from knowledgesite.runtime.database import prepare_database
from tests.fixtures.contents import fill_installation
from tests.tables import every_row

FIRST_RELEASE = Path(__file__).parents[2] / "fixtures" / "0.1.0.backup.gz"
GROWN_BY_DJANGO = ("auth.permission", "contenttypes.contenttype")
# The only columns that an upgrade drops or changes. None holds anything that a person entered.
DERIVED_AGAIN = {
    *("feedback.schedule.due_at", "feedback.schedule.derived_revision", "feedback.library.fingerprints"),
    *("feedback.outcome.stamp", "feedback.outcome.day", "feedback.outcomestate.checksums"),
    *("feedback.outcomestate.last_comment_id", "feedback.outcomestate.last_marker_id"),
    *("feedback.detectionstate.model_problems", "feedback.pattern.model_note"),
}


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
    """The rows are that release's own, in its own tables, and are migrated in place."""
    settings.PRECEDENT_HOME = tmp_path
    with archive.read(FIRST_RELEASE) as (header, tables):
        MigrationExecutor(connection).migrate(header.migrations)
        old = MigrationLoader(connection).project_state(header.migrations).apps
        with transaction.atomic():
            replace_tables(old, tables, Fernet(header.key))
    # These make sure that the data migrations have rows to change, one of them twice.
    patterns, user = old.get_model("feedback.Pattern").objects, old.get_model("accounts.User").objects.first()
    patterns.filter(pk=patterns.first().pk).update(is_broad=True, typed_rule="Name every timeout.")
    old.get_model("socialaccount.SocialAccount").objects.create(user=user, provider="github.com", uid="7")
    assert old.get_model("feedback.Comment").objects.filter(kind="review").exists()
    before = every_row(old)

    prepare_database()
    ContentType.objects.clear_cache()

    after, changed = every_row(), set()
    for table in before.keys() & after.keys():
        rows = after[table][: len(before[table])] if table in GROWN_BY_DJANGO else after[table]
        for was, now in zip(before[table], rows, strict=True):
            changed |= {f"{table}.{name}" for name in was if name not in now or now[name] != was[name]}
    assert before.keys() - after.keys() == {"feedback.modelreply"}
    assert changed == DERIVED_AGAIN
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

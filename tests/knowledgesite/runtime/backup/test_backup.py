import gzip
import json
import stat
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from feedback.actors import COMMAND_LINE
from feedback.collect.connect import connect
from feedback.collect.credentials import decrypt, encrypt
from feedback.detect.corrections import start_from_markers
from feedback.models import Connection, Repository, Schedule, UploadChunk
from feedback.scheduling import lease
from knowledgesite.accounts.models import User
from knowledgesite.notify.models import Channel
from knowledgesite.runtime.background import server_lock
from knowledgesite.runtime.backup import service, tables
from promotions.decisions.service import approve, discuss
from promotions.models import Via, Write
from promotions.outbox import queue
from promotions.outbox.delivery import send_due
from promotions.proposals.choice import Choice
from tests.builders import TRANSLATE, asked, imported
from tests.tables import every_row

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "precedent.backup.gz"


@pytest.fixture
def backed_up(file):
    Repository.objects.create(full_name="acme/old")
    call_command("backup", file)
    Repository.objects.update(full_name="acme/new")
    return file


def test_every_row_comes_back_as_it_was(file):
    repository = imported(asked([*TRANSLATE, "gAAAAA is no secret", "gAAAAAé \u2028 😀 \\ \r\n", '{"secret": "x"}']))
    upload = repository.uploads.create(file_names=[{"secret": None}])
    UploadChunk.objects.create(upload=upload, file_index=0, content=bytes(range(256)))
    User.objects.create_user("maintainer").groups.create(name="Reviewers")
    before = every_row()
    call_command("backup", file)
    repository.delete()
    Repository.objects.create(full_name="acme/later")

    call_command("restore", file, "--replace")

    assert every_row() == before
    assert Repository.objects.create(full_name="acme/next").pk > Repository.objects.get(full_name="acme/app").pk


def test_credentials_are_readable_under_another_secret_key(file, settings):
    repository = Repository.objects.create(full_name="acme/app")
    Connection.objects.create(repository=repository, encrypted_token=encrypt("a-token"))
    Channel.objects.create(repository=repository, encrypted_url=encrypt("json://127.0.0.1:9/a-hook"))
    call_command("backup", file)
    old_key, settings.SECRET_KEY = settings.SECRET_KEY, "the key of another installation"

    call_command("restore", file, "--replace")

    assert decrypt(Connection.objects.get().encrypted_token) == "a-token"
    assert decrypt(Channel.objects.get().encrypted_url) == "json://127.0.0.1:9/a-hook"
    assert not any(secret in gzip.decompress(file.read_bytes()).decode() for secret in (old_key, "a-token", "a-hook"))


def test_the_file_is_private_and_holds_no_session(file, client):
    client.force_login(User.objects.create_user("maintainer"))
    call_command("backup", file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert client.session.session_key.encode() not in gzip.decompress(file.read_bytes())


def test_a_backup_is_of_one_moment_and_holds_up_no_writer(file, monkeypatch):
    def write():
        Schedule.objects.create(repository=Repository.objects.create(full_name="acme/meanwhile"))
        connection.close()

    def interrupted(*arguments):
        for table in tables.read_tables(*arguments):
            yield table
            if table.label == "feedback.repository":
                with ThreadPoolExecutor() as pool:
                    pool.submit(write).result()

    monkeypatch.setattr(service, "read_tables", interrupted)
    call_command("backup", file)
    assert Schedule.objects.exists()

    call_command("restore", file, "--replace")
    assert not Repository.objects.exists()
    assert not Schedule.objects.exists()


def test_a_backup_that_fails_leaves_the_last_one(backed_up, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    last = backed_up.read_bytes()
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(CommandError, match="No space left"):
        call_command("backup", backed_up)
    assert [file.read_bytes() for file in backed_up.parent.iterdir()] == [last]


def test_only_a_backup_is_overwritten(backed_up, tmp_path):
    call_command("backup", backed_up)
    assert b"acme/new" in gzip.decompress(backed_up.read_bytes())
    (tmp_path / "notes").write_text("Mine.")
    for other in (tmp_path / "notes", tmp_path):
        with pytest.raises(CommandError, match="is not a backup"):
            call_command("backup", other)
    with pytest.raises(CommandError, match=r"Cannot write .* No such file"):
        call_command("backup", tmp_path / "absent" / "file")


def test_a_database_in_use_is_not_replaced_unasked(backed_up):
    with pytest.raises(CommandError, match="--replace"):
        call_command("restore", backed_up)
    Repository.objects.all().delete()
    call_command("restore", backed_up)
    assert Repository.objects.get().full_name == "acme/old"


def test_nothing_is_restored_under_a_running_server(backed_up):
    with server_lock(), pytest.raises(CommandError, match="Stop it"):
        call_command("restore", backed_up, "--replace")


def edited(change):
    def edit(content):
        lines = [json.loads(line) for line in gzip.decompress(content).splitlines()]
        change(lines)
        return gzip.compress("".join(json.dumps(line) + "\n" for line in lines).encode())

    return edit


def heading(lines, table):
    return next(index for index, line in enumerate(lines) if isinstance(line, dict) and line.get("table") == table)


def add_row(table, row):
    return edited(lambda lines: lines.insert(heading(lines, table) + 1, row))


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda content: b"", "not a file that `backup` wrote"),
        (lambda content: b"SQLite format 3\0", "not a file that `backup` wrote"),
        (lambda content: gzip.compress(b'{"format": "another"}\n'), "not a file that `backup` wrote"),
        (lambda content: content[:-200], "cut short"),
        (lambda content: content[:-8] + bytes(4) + content[-4:], "damaged .CRC"),
        (lambda content: content + content, "does not end as a backup does"),
        (edited(lambda lines: lines.pop()), "does not end as a backup does"),
        (edited(lambda lines: lines[0].pop("key")), "first line is incomplete"),
        (edited(lambda lines: lines[0].update(key="short")), "damaged"),
        (edited(lambda lines: lines[0].update(version=2)), "newer version"),
        (edited(lambda lines: lines[0]["migrations"].append(["feedback", "9999_later"])), "newer version"),
        (edited(lambda lines: lines.pop(heading(lines, "feedback.schedule"))), "lacks feedback.schedule"),
        (add_row("feedback.heartbeat", ["outbox"]), "damaged"),
        (add_row("feedback.heartbeat", ["outbox", "yesterday"]), "damaged"),
        (add_row("feedback.heartbeat", ["outbox", None]), "refuses a row of feedback.heartbeat"),
        (add_row("accounts.user_groups", [1, 404, 404]), "damaged"),
    ],
)
def test_a_file_that_cannot_be_restored_changes_nothing(backed_up, spoil, complaint):
    backed_up.write_bytes(spoil(backed_up.read_bytes()))
    with pytest.raises(CommandError, match=complaint) as refusal:
        call_command("restore", backed_up, "--replace")
    assert "\n" not in str(refusal.value)
    assert Repository.objects.get().full_name == "acme/new"


def test_a_missing_file_is_named(file):
    with pytest.raises(CommandError, match=f"Cannot restore {file}: No such file"):
        call_command("restore", file)


def test_an_older_backup_is_migrated(file, tmp_path):
    earlier = [("auth", "0001_initial"), ("contenttypes", "0001_initial")]
    with service._scratch_database(tmp_path / "earlier.sqlite3"):
        call_command("migrate", *earlier[0], verbosity=0)
        apps = MigrationLoader(connection).project_state(earlier).apps
        apps.get_model("auth.Group").objects.create(name="Reviewers")
        call_command("backup", file)
        assert sorted(MigrationLoader(connection).applied_migrations) == earlier

    call_command("restore", file)

    assert User.objects.create_user("maintainer").groups.model.objects.get().name == "Reviewers"


def test_what_was_sent_after_the_backup_is_not_sent_again(file, github):
    remote = github.add_repository("acme/app", categories=["Loreli"])
    pull = remote.add_pull()
    repository = connect("acme/app", "standin")
    queue.enqueue(repository, Write.Kind.TAG, "tag", body="A tag.", parent_number=pull.number)
    for number, decide in enumerate((approve, discuss, partial(approve, via=Via.PULL_REQUEST))):
        rule = f"Name timeout number {number}."
        decide(start_from_markers(repository, (), COMMAND_LINE, rule), Choice(rule, "agents"), COMMAND_LINE)
    with lease(repository):
        call_command("backup", file)
    send_due()

    call_command("restore", file, "--replace")
    send_due()

    assert [len(each) for each in (pull.comments, remote.issues, remote.discussions, remote.pulls)] == [1, 1, 1, 2]
    assert set(Write.objects.values_list("status", flat=True)) == {Write.Status.SENT}
    assert not Schedule.objects.get().is_running

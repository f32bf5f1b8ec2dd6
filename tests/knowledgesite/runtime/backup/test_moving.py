import gzip
import json
import sys

import pytest

from tests.fixtures.contents import TOKEN
from tests.installation import CHECKOUT, Installation

pytestmark = pytest.mark.slow

FILL = "from tests.fixtures.contents import fill_installation; fill_installation()"
USE = """
print(Repository.objects.create(full_name="acme/next").pk)
from feedback.collect.credentials import decrypt
print(decrypt(Connection.objects.get().encrypted_token))
"""


def rows_in(file):
    """Leaves out the first line and the secrets, whose encryption differs from file to file."""
    lines = gzip.decompress(file.read_bytes()).splitlines()[1:]
    return [json.loads(line, object_hook=lambda value: "secret" if "secret" in value else value) for line in lines]


def test_an_installation_moves_from_sqlite_to_postgresql_and_back(tmp_path, postgresql_server):
    embedded = Installation(tmp_path / "embedded")
    embedded.run("migrate")
    embedded.run("shell", "--command", FILL)
    embedded.run("backup", tmp_path / "first")

    production = Installation(tmp_path / "production", DATABASE_URL=postgresql_server.new_database())
    assert production.run("restore", tmp_path / "first").stdout == "Restored 2 repositories and 2 users.\n"
    production.run("backup", tmp_path / "second")
    assert rows_in(tmp_path / "second") == rows_in(tmp_path / "first")

    back = Installation(tmp_path / "back")
    back.run("restore", tmp_path / "second")
    for moved in (production, back):
        assert (moved.home / "secret-key").read_text() != (embedded.home / "secret-key").read_text()
        assert moved.run("shell", "--verbosity=0", "--command", USE).stdout.split() == ["3", TOKEN]


def test_machines_that_start_together_migrate_once(tmp_path, postgresql_server):
    database = postgresql_server.new_database()
    command = [sys.executable, CHECKOUT / "manage.py", "patterns", "acme/app"]
    machines = [Installation(tmp_path / name, DATABASE_URL=database).start(name, command) for name in ("one", "two")]
    for machine in machines:
        machine.popen.wait()
    assert all("acme/app is not known here" in machine.output for machine in machines)

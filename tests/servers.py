"""Real PostgreSQL and Redis servers, on private loopback ports and in temporary folders.

`python -m tests.servers COMMAND...` runs a command with TEST_DATABASE_URL naming such a PostgreSQL server.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
import redis

from tests.requirements import missing

HOST = "127.0.0.1"


class NotInstalled(Exception):
    pass


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=120):
    """Returns the condition's first true value. The limit is generous, as it only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s in vain for {what}.")
        time.sleep(0.1)
    return value


class Server:
    stop_signal = signal.SIGTERM
    user = None

    def __init__(self):
        self.port = free_port()
        self.password = secrets.token_hex(16)
        self.process = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix=f"precedent-{type(self).__name__.lower()}-"))
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        self.process = self._spawn(self.command())
        wait_until(self._is_up, f"{type(self).__name__} to answer")

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def _spawn(self, command):
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=self.folder, user=self.user
            )

    def _is_up(self):
        if self.process.poll() is not None:
            raise self._failure()
        return self.answers()

    def _failure(self):
        return RuntimeError(f"{type(self).__name__} did not start:\n{(self.folder / 'log').read_text()}")


class PostgreSQL(Server):
    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave.
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.

    def __init__(self):
        super().__init__()
        packaged = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
        initdb = packaged[-1] if packaged else shutil.which("initdb")
        if not initdb:
            raise NotInstalled("PostgreSQL is not installed: initdb is neither in /usr/lib/postgresql nor on PATH.")
        self.programs = Path(initdb).resolve().parent

    def url(self, database="postgres"):
        return f"postgres://precedent:{self.password}@{HOST}:{self.port}/{database}"

    def new_database(self):
        name = f"precedent_{secrets.token_hex(4)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def prepare(self):
        (self.folder / "password").write_text(self.password)
        if self.user:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self.user)
        account = ["--username=precedent", "--pwfile=password", "--auth=password"]
        initdb = self._spawn([self.programs / "initdb", "data", *account, "--encoding=UTF8", "--locale=C", "--no-sync"])
        if initdb.wait():
            raise self._failure()

    def command(self):
        # Autovacuum cannot see a test's uncommitted rows. It would record full tables as empty, and some queries would
        # then take minutes.
        options = ["-h", HOST, "-p", str(self.port), "-k", "", "-F", "-c", "autovacuum=off"]
        return [self.programs / "postgres", "-D", "data", *options]

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url(), connect_timeout=5):
            return True
        return False


class Redis(Server):
    """Keeps nothing on disk, so a restart loses every message."""

    stop_signal = signal.SIGKILL

    def __init__(self):
        super().__init__()
        if not shutil.which("redis-server"):
            raise NotInstalled("Redis is not installed: redis-server is not on PATH.")

    @property
    def url(self):
        return f"redis://:{self.password}@{HOST}:{self.port}/0"

    def flush(self):
        with redis.Redis.from_url(self.url) as client:
            client.flushall()

    def command(self):
        return ["redis-server", "--bind", HOST, "--port", str(self.port), "--requirepass", self.password, "--save", ""]

    def answers(self):
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return client.ping()
        return False


def installed(kind):
    try:
        return kind()
    except NotInstalled as error:
        missing(str(error))


@pytest.fixture(scope="session")
def postgresql_server():
    with installed(PostgreSQL) as server:
        yield server


@pytest.fixture
def redis_server():
    with installed(Redis) as server:
        yield server


def main(command):
    if not command:
        return "Usage: python -m tests.servers COMMAND..."
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    try:
        with PostgreSQL() as server:
            return subprocess.call(command, env=os.environ | {"TEST_DATABASE_URL": server.url()})
    except (NotInstalled, FileNotFoundError) as error:
        return str(error)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

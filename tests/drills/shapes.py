"""The two ways to run Precedent, and what can befall each."""

import os
import secrets
import signal
import sys
from contextlib import suppress

from tests.installation import CHECKOUT, Installation
from tests.servers import PostgreSQL, Redis, wait_until

DRILL_VARIABLES = {"DJANGO_SETTINGS_MODULE": "tests.drills.settings", "PYTHONPATH": str(CHECKOUT)}
# As in docs/deployment.md.
CELERY = [sys.executable, "-m", "celery", "--quiet", "--app=knowledgesite"]
WORKER = ["worker", "--without-gossip", "--without-mingle", "--without-heartbeat"]
PROCESSES = {
    **{f"{queue}-{number}": [*WORKER, f"--queues={queue}"] for queue in ("pipeline", "outbox") for number in (1, 2)},
    "beat-1": ["beat"],
    "beat-2": ["beat"],
}


class Production:
    """PostgreSQL, Redis, four worker processes and, by mistake, two beats."""

    def __init__(self, stack, folder, **variables):
        self._redis = stack.enter_context(Redis())
        database = stack.enter_context(PostgreSQL()).new_database()
        servers = {"DATABASE_URL": database, "REDIS_URL": self._redis.url, "SECRET_KEY": secrets.token_hex(32)}
        self.installation = stack.enter_context(Installation(folder, **DRILL_VARIABLES, **servers, **variables))
        self._running = {}

    def start(self):
        for name in PROCESSES:
            self._start(name)

    def stop(self):
        for process in self._running.values():
            process.kill()

    def kill_workers(self, queue):
        """And starts them again, as a supervisor would."""
        names = [name for name in PROCESSES if name.startswith(queue)]
        for name in names:
            self._running[name].kill()
        for name in names:
            self._start(name)

    def restart_broker(self, meanwhile):
        self._redis.stop()
        earlier = {process: len(process.output) for process in self._running.values()}
        meanwhile()
        wait_until(
            lambda: all("Connection refused" in process.output[start:] for process, start in earlier.items()),
            "every worker and beat to miss Redis",
        )
        self._redis.start()

    def flush_broker(self):
        self._redis.flush()

    def ended(self):
        return [name for name, process in self._running.items() if process.popen.poll() is not None]

    def _start(self, name):
        # With a folder each, as on separate machines, a dead worker's lease has to run out.
        home = self.installation.folder / f"{name}-{secrets.token_hex(4)}"
        command = [*CELERY, *PROCESSES[name]]
        self._running[name] = self.installation.start(name, command, PRECEDENT_HOME=str(home))


class Embedded:
    """`serve` alone, with SQLite and the queue in its folder."""

    def __init__(self, stack, folder, **variables):
        self.installation = stack.enter_context(Installation(folder, **DRILL_VARIABLES, **variables))
        self._messages = self.installation.home / "queue" / "messages"
        stack.callback(self._stop)
        self._server = None

    def start(self):
        self._server = self.installation.serve()

    def stop(self):
        self._server.kill()

    def kill_workers(self, queue):
        """`serve` starts them again."""

        def workers():
            return [pid for pid, command in self._server.children().items() if command.endswith(f" {queue}")]

        for pid in wait_until(workers, f"the {queue} worker"):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def restart_broker(self, meanwhile):
        self.stop()
        meanwhile()
        self.start()

    def flush_broker(self):
        for message in self._messages.glob("*.msg"):
            message.unlink(missing_ok=True)
        for queue in ("pipeline", "outbox"):
            (self._messages / f"0_half.{queue}.msg").write_text('{"body": "W1tdLCB7')

    def ended(self):
        return [] if self._server.popen.poll() is None else ["serve"]

    def _stop(self):
        if self._server:
            self._server.popen.terminate()
            self._server.popen.wait()


SHAPES = {"production": Production, "embedded": Embedded}

"""Runs Celery's beat inside `serve` and its workers as children, restarts them, and leaves none behind."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import django
from celery.beat import EmbeddedService
from celery.signals import task_postrun, task_prerun
from django.conf import settings
from filelock import FileLock

from knowledgesite.celery import app
from knowledgesite.runtime.database import has_waiting_migrations, prepare_database

logger = logging.getLogger(__name__)

# Writes have a worker of their own, so that an approval never waits behind a sync.
QUEUES = ("pipeline", "outbox")
WORKER_OPTIONS = ("--without-gossip", "--without-mingle", "--without-heartbeat")
IDLE_SECONDS = 30
GRACE_SECONDS = 3
CHECK_SECONDS = 2


def server_lock() -> FileLock:
    """The lock that `serve` holds while it runs background work. Entering it raises `Timeout` if it is taken."""
    return FileLock(settings.PRECEDENT_HOME / "serve.lock", blocking=False)


@contextmanager
def supervised() -> Iterator[None]:
    """Keeps the workers and beat running for as long as the block does."""
    children = {queue: _start(queue) for queue in QUEUES}
    stopping = threading.Event()

    def restart_the_dead() -> None:
        beat = _start_beat()
        while not stopping.wait(CHECK_SECONDS):
            for queue, child in children.items():
                if child.poll() is not None:
                    if child.returncode:
                        logger.error("The %s worker ended with status %s, and is restarted.", queue, child.returncode)
                    children[queue] = _start(queue)
            if not beat.is_alive():
                beat = _start_beat()
        beat.service.stop()

    watcher = threading.Thread(target=restart_the_dead, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        for child in children.values():
            child.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for child in children.values():
            try:
                child.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                child.kill()  # Safe at any point: the next run takes up where this one was.
                child.wait()


def _start_beat() -> Any:
    """Starts beat as a thread. It only sends a message now and then, which is not worth a process's memory."""
    beat = EmbeddedService(app, thread=True, scheduler_cls=app.conf.beat_scheduler)  # It ignores the setting.
    beat.start()
    return beat


def migrate_in_a_child() -> None:
    """Applies any waiting migrations in a process of their own, since `serve` would keep the memory that they take.

    Call `prepare_database` afterwards, which reports a failure.
    """
    if has_waiting_migrations():
        with _start("migrate", stderr=subprocess.DEVNULL) as child:
            child.wait()


def _start(job: str, stderr: int | None = None) -> subprocess.Popen[bytes]:
    """Starts a child that migrates, or that works on the queue of this name."""
    search_path = os.pathsep.join(filter(None, [str(settings.BASE_DIR), os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "knowledgesite.runtime.background", job],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=stderr,
        env=os.environ | {"PYTHONPATH": search_path, "C_FORCE_ROOT": "1"},
        start_new_session=True,  # Ctrl-C goes to `serve` alone, which then stops its children in good order.
    )


def _end_with_parent() -> None:
    """Waits for the parent's pipe to close, which it does even after `kill -9`, and then ends this child."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(1)


class Renewal:
    """Ends a worker that has gone idle after heavy work, so that a fresh one replaces it.

    Python returns neither loaded modules nor most freed memory to the system. All heavy work loads the embedding
    model, and a poll that finds no news does not.
    """

    timer: threading.Timer | None = None

    def cancel(self, **_: Any) -> None:
        if self.timer:
            self.timer.cancel()

    def schedule(self, **_: Any) -> None:
        if "wordllama" in sys.modules:
            # On this signal Celery first finishes any task that it has just taken.
            self.timer = threading.Timer(IDLE_SECONDS, os.kill, (os.getpid(), signal.SIGTERM))
            self.timer.daemon = True
            self.timer.start()


def _work(queue: str) -> None:
    # Its advice is an option that `serve` does not have, and it would bury the sign-in link.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    renewal = Renewal()
    task_prerun.connect(renewal.cancel)
    task_postrun.connect(renewal.schedule)
    app.start(["--quiet", "worker", *WORKER_OPTIONS, f"--queues={queue}", f"--hostname={queue}@%h"])


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if sys.argv[1] == "migrate":
        django.setup()
        prepare_database()
    else:
        _work(sys.argv[1])

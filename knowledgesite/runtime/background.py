"""Runs Celery's workers and beat as children of `serve`, restarts them, and leaves none behind."""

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

from django.conf import settings
from filelock import FileLock

logger = logging.getLogger(__name__)

_WORKER = ("worker", "--without-gossip", "--without-mingle", "--without-heartbeat")
# Writes have a worker of their own, so that an approval never waits behind a sync.
CHILDREN = {
    "pipeline": (*_WORKER, "--queues=pipeline", "--hostname=pipeline@%h"),
    "outbox": (*_WORKER, "--queues=outbox", "--hostname=outbox@%h"),
    "beat": ("beat",),
}
GRACE_SECONDS = 3
CHECK_SECONDS = 2


def server_lock() -> FileLock:
    """Held for as long as `serve` runs the background work. Entering it raises `Timeout` if it is taken."""
    return FileLock(settings.PRECEDENT_HOME / "serve.lock", blocking=False)


@contextmanager
def supervised() -> Iterator[None]:
    children = {name: _start(name) for name in CHILDREN}
    stopping = threading.Event()

    def restart_the_dead() -> None:
        while not stopping.wait(CHECK_SECONDS):
            for name, child in children.items():
                if child.poll() is not None:
                    logger.error("The %s process ended with status %s, and is started again.", name, child.returncode)
                    children[name] = _start(name)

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


def _start(name: str) -> subprocess.Popen[bytes]:
    search_path = os.pathsep.join(filter(None, [str(settings.BASE_DIR), os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "knowledgesite.runtime.background", name],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": search_path, "C_FORCE_ROOT": "1"},
        start_new_session=True,  # Ctrl-C goes to `serve` alone, which then stops its children in good order.
    )


def _end_with_parent() -> None:
    """The pipe closes however the parent ends, even by `kill -9`."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    from knowledgesite.celery import app

    # Its advice is an option that `serve` does not have, and it would bury the sign-in link.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    threading.Thread(target=_end_with_parent, daemon=True).start()
    app.start(["--quiet", *CHILDREN[sys.argv[1]]])

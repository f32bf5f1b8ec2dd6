"""What the web process does differently from the workers, so that pages answer sooner."""

import gc
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.urls import get_resolver
from threadpoolctl import threadpool_limits

MAPPED_BYTES = 2**30
COLLECTION_THRESHOLDS = (5000, 2, 40)  # With Python's own, one page in thirty waits 50 ms for a full collection.


def tune_for_pages() -> None:
    connection_created.connect(map_into_memory)
    get_resolver().check()  # Imports every view now.
    threadpool_limits(1, "blas")  # A page's sums are small, and waiting threads would spin on the other cores.
    gc.freeze()  # Full collections then skip all those modules.
    gc.set_threshold(*COLLECTION_THRESHOLDS)


def map_into_memory(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """The server's threads then share the system's copy of an SQLite file, instead of each reading its own."""
    if connection.vendor == "sqlite":
        connection.connection.execute(f"PRAGMA mmap_size={MAPPED_BYTES}")

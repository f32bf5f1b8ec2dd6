"""Spares tests from running the pipeline again for a fixture that has just given another test the same rows."""

import time
from dataclasses import dataclass

import pytest
from django.db import connection, transaction
from django.db.models import Model

from feedback.collect.connect import connect
from tests.builders import advance

# The rows hold due times and heartbeats, which must stay well short of any limit in the product.
FRESH_SECONDS = 20
FIXTURES_SO_FAR = pytest.StashKey[list]()

_recordings = {}


@dataclass(frozen=True)
class Recording:
    result: Model
    rows: dict
    made_at: float


def pytest_fixture_setup(fixturedef, request):
    if fixturedef.scope == "function":
        request.node.stash.setdefault(FIXTURES_SO_FAR, []).append((fixturedef, repr(getattr(request, "param", None))))


@pytest.fixture
def replayed(request, db):
    """Returns what `build()` does, which is one row. It must leave its mark on nothing but the database.

    If it has just run after the same fixtures and with the same `inputs`, the rows from that time are inserted instead.
    """

    def replay(build, *inputs):
        key = (build.__code__, frozenset(request.node.stash[FIXTURES_SO_FAR]), inputs)
        recording = _recordings.get(key)
        if recording and time.monotonic() - recording.made_at < FRESH_SECONDS:
            _insert(recording.rows)
            result = recording.result
        else:
            before, result = _rows(), build()
            changed = {table: rows for table, rows in _rows().items() if rows != before[table]}
            if not any(before[table] for table in changed):  # Only filling empty tables can be done again as it was.
                _recordings[key] = Recording(result, changed, time.monotonic())
        return type(result).objects.get(pk=result.pk)

    return replay


@pytest.fixture
def synced(replayed, github):
    """Connects a repository of the stand-in and runs the pipeline. It is replayed if its history is dated `EARLIER`."""

    def sync(remote):
        def build():
            repository = connect(remote.full_name, "standin")
            advance(repository)
            return repository

        history = [(name, getattr(node, "updated_at", None)) for name, node in github.nodes.items()]
        repository = replayed(build, *history, *remote.git.branches.items())
        github.requests.clear()  # So that no test can tell whether it got a replay.
        return repository

    return sync


def _rows():
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names(cursor)
        return {table: cursor.execute(f'SELECT * FROM "{table}"').fetchall() for table in tables}


@transaction.atomic  # Foreign keys are checked at the end.
def _insert(rows_by_table):
    with connection.cursor() as cursor:
        for table, rows in rows_by_table.items():
            cursor.executemany(f'INSERT INTO "{table}" VALUES ({", ".join(["%s"] * len(rows[0]))})', rows)

"""Keeps SQLite's planner informed of table sizes, as autovacuum does for PostgreSQL.

`PRAGMA optimize` cannot replace this. It also records the size of a nearly empty table, and the planner then scans
that table for every row of a large import.
"""

from collections.abc import Sequence
from typing import Any

from django.db import connection

# Below this every plan is quick.
FEWEST_ROWS = 10_000


def refresh_statistics() -> None:
    """Analyses the database if a large table has doubled or halved since the last time."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        tables = connection.introspection.django_table_names(only_existing=True)
        recorded = recorded_sizes()
        for table in tables:
            cursor.execute(f"SELECT count(*) FROM {connection.ops.quote_name(table)}")
            smaller, larger = sorted((cursor.fetchone()[0], recorded.get(table, 0)))
            if larger >= max(FEWEST_ROWS, 2 * smaller):
                cursor.execute("ANALYZE")
                return


def refresh_after_migrations(plan: Sequence[Any] = (), **_: Any) -> None:
    """Analyses the database again, since the planner would prefer a new index without statistics to better ones."""
    if plan and connection.vendor == "sqlite" and recorded_sizes():
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")


def recorded_sizes() -> dict[str, int]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat1'")
        if cursor.fetchone() is None:
            return {}
        # Each row starts with the size of one index, and a partial index is smaller than its table.
        cursor.execute("SELECT tbl, max(CAST(stat AS INTEGER)) FROM sqlite_stat1 GROUP BY tbl")
        return dict(cursor.fetchall())

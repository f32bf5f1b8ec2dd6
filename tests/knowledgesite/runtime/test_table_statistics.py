import pytest
from django.core.management import call_command
from django.db import connection

from knowledgesite.runtime import table_statistics
from tests.builders import TRANSLATE, asked, imported, pull

pytestmark = [pytest.mark.django_db, pytest.mark.skipif(connection.vendor != "sqlite", reason="Autovacuum does this")]


def test_the_planner_learns_a_large_tables_size_each_time_it_doubles_or_halves(monkeypatch):
    monkeypatch.setattr(table_statistics, "FEWEST_ROWS", 500)

    def size_known_with(pulls):
        repository = imported([pull(number) for number in range(1, pulls + 1)])
        if repository.pulls.filter(number__gt=pulls).delete()[0]:
            imported([])
        return table_statistics.recorded_sizes().get("feedback_pullrequest")

    assert [size_known_with(pulls) for pulls in (499, 500, 999, 1000, 501, 50)] == [None, 500, 500, 1000, 1000, 50]


@pytest.mark.django_db(transaction=True)
def test_an_index_that_a_migration_adds_has_statistics_at_once():
    imported(asked(TRANSLATE))
    with connection.cursor() as cursor:
        try:
            call_command("migrate", "feedback", "0002", verbosity=0)
            assert table_statistics.recorded_sizes() == {}  # Small tables are left without.
            cursor.execute("ANALYZE")
        finally:
            call_command("migrate", verbosity=0)
        indexes = [name for (name,) in cursor.execute("SELECT idx FROM sqlite_stat1").fetchall()]
        cursor.execute("DELETE FROM sqlite_stat1")
        cursor.execute("ANALYZE sqlite_master")  # Makes the planner forget them.
    assert "markers_by_number" in indexes

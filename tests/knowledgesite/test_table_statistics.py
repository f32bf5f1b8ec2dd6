import pytest
from django.db import connection

from knowledgesite import table_statistics
from tests.builders import imported, pull

pytestmark = [pytest.mark.django_db, pytest.mark.skipif(connection.vendor != "sqlite", reason="Autovacuum does this")]


def test_the_planner_learns_a_large_tables_size_each_time_it_doubles_or_halves(monkeypatch):
    monkeypatch.setattr(table_statistics, "FEWEST_ROWS", 500)

    def size_known_with(pulls):
        repository = imported([pull(number) for number in range(1, pulls + 1)])
        if repository.pulls.filter(number__gt=pulls).delete()[0]:
            imported([])
        return table_statistics.recorded_sizes().get("feedback_pullrequest")

    assert [size_known_with(pulls) for pulls in (499, 500, 999, 1000, 501, 50)] == [None, 500, 500, 1000, 1000, 50]

from datetime import UTC, date, datetime

import pytest

from feedback.days import on_days
from tests.builders import imported, pull


@pytest.mark.parametrize(
    ("first", "last", "count"),
    [(date(2026, 3, 11), date(2026, 3, 11), 1), (None, date(2026, 3, 10), 0), (date.min, date.max, 1)],
)
def test_days_are_local_and_any_date_is_accepted(db, settings, first, last, count):
    settings.TIME_ZONE = "Pacific/Auckland"
    repository = imported([pull(1, at=datetime(2026, 3, 10, 23, tzinfo=UTC))])
    assert repository.pulls.filter(on_days("created_at", first, last)).count() == count

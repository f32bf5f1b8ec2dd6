"""Calendar days, which are always those of the installation's time zone."""

from datetime import date, datetime, time, timedelta

from django.db.models import Q
from django.utils import timezone

DAY = timedelta(days=1)
# These leave room to turn a day into a moment in any time zone.
EARLIEST, LATEST = date(1970, 1, 1), date(2999, 12, 31)


def start_of(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def on_days(column: str, first: date | None, last: date | None) -> Q:
    """Selects rows whose moment falls on `first`, on `last` or between them. None leaves that end open."""
    condition = Q()
    if first:
        condition &= Q(**{f"{column}__gte": start_of(_in_range(first))})
    if last:
        condition &= Q(**{f"{column}__lt": start_of(_in_range(last) + DAY)})
    return condition


def _in_range(day: date) -> date:
    return min(max(day, EARLIEST), LATEST)

"""The stretch of days that a page covers, and the equal steps that its charts cut it into."""

from dataclasses import dataclass
from datetime import date

from django.db.models import Case, Q, Value, When

from feedback.days import DAY, on_days, start_of

ALL = "all"
PERIODS = {"30": "30 days", "90": "90 days", "365": "12 months", ALL: "All time"}
ENOUGH_MARKERS = 500  # For a chart that shows a trend rather than noise.
MOST_STEPS = 20


@dataclass(frozen=True)
class Days:
    """A range of days that includes both ends."""

    first: date
    last: date

    @property
    def before(self) -> "Days":
        """As many days again, ending where these begin."""
        return Days(self.first - (self.last - self.first) - DAY, self.first - DAY)


@dataclass(frozen=True)
class FeedbackSpan:
    """When feedback was given."""

    first: date
    last: date
    enough_since: date  # From this day on there are ENOUGH_MARKERS, or all that there are.


@dataclass(frozen=True)
class ChartStep:
    days: Days
    label: str


@dataclass(frozen=True)
class Period:
    key: str
    days: Days | None  # None for all time.
    steps: tuple[ChartStep, ...]
    unit: str

    @property
    def label(self) -> str:
        return PERIODS[self.key]


def period_for(key: str, history: FeedbackSpan | None, today: date) -> Period:
    """The period that a key of PERIODS names. An unknown key means the default."""
    if key not in PERIODS:
        key = _default_key(history, today)
    if key == ALL:
        return period_over(Days(history.first, history.last) if history else Days(today, today))
    days = last_days(int(key), today)
    if key == "365":
        return Period(key, days, _by_months(days, 1), "month")
    if key == "90":
        return Period(key, days, _by_days(days, 7), "week")
    return Period(key, days, _by_days(days, 3), "three days")


def last_days(count: int, today: date) -> Days:
    """So many whole days, of which today is the last."""
    return Days(today - (count - 1) * DAY, today)


def within(column: str, days: Days | None) -> Q:
    return on_days(column, days.first, days.last) if days else Q()


def step_index(column: str, period: Period) -> Case:
    """The index of the step that a row falls in. It compares moments, since SQLite calls Python to truncate a date."""
    ends = [start_of(step.days.last + DAY) for step in period.steps[:-1]]
    cases = [When(**{f"{column}__lt": end}, then=index) for index, end in enumerate(ends)]
    return Case(*cases, default=Value(len(ends)))


def _default_key(history: FeedbackSpan | None, today: date) -> str:
    """The shortest period that holds enough feedback and is not mostly silence."""
    if history is None:
        return "90"
    for key in ("90", "365"):
        is_recent = (today - history.last).days <= int(key) // 3
        if is_recent and history.enough_since >= last_days(int(key), today).first:
            return key
    return ALL


def period_over(days: Days) -> Period:
    """Cuts the days into weeks, months, quarters or years, whichever fit a chart."""
    if (days.last - days.first).days < 7 * MOST_STEPS:
        return Period(ALL, None, _by_days(days, 7), "week")
    for months, unit in ((1, "month"), (3, "quarter"), (12, "year")):
        if len(steps := _by_months(days, months)) <= MOST_STEPS:
            return Period(ALL, None, steps, unit)
    years = (days.last.year - days.first.year) // (MOST_STEPS - 1) + 1
    return Period(ALL, None, _by_months(days, 12 * years), f"{years} years")


def _by_days(days: Days, length: int) -> tuple[ChartStep, ...]:
    """Cuts the days into steps, counting back from the last so that the latest step is whole."""
    steps = []
    for back in range(0, (days.last - days.first).days + 1, length):
        last = days.last - back * DAY
        first = max(last - (length - 1) * DAY, days.first)
        steps.append(ChartStep(Days(first, last), f"{first.day} {first:%b}"))
    return tuple(reversed(steps))


def _by_months(days: Days, length: int) -> tuple[ChartStep, ...]:
    steps = []
    first = days.first
    while first <= days.last:
        year, month = divmod(((first.year * 12 + first.month - 1) // length + 1) * length, 12)
        following = date(year, month + 1, 1)
        label = {1: f"{first:%b %Y}", 3: f"Q{(first.month + 2) // 3} {first.year}"}.get(length, str(first.year))
        steps.append(ChartStep(Days(first, min(following - DAY, days.last)), label))
        first = following
    return tuple(steps)

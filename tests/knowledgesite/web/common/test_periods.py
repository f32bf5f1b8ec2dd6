from datetime import date, timedelta
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledgesite.web.common.charts import line_chart
from knowledgesite.web.common.periods import MOST_STEPS, PERIODS, Days, FeedbackSpan, period_for, period_over

TODAY = date(2026, 6, 15)


def history(last, enough_since):
    return FeedbackSpan(*(TODAY - timedelta(days=days) for days in (2000, last, enough_since)))


@pytest.mark.parametrize(
    ("found", "key"),
    [
        (None, "90"),
        (history(last=0, enough_since=40), "90"),
        (history(last=0, enough_since=200), "365"),
        (history(last=70, enough_since=80), "365"),
        (history(last=200, enough_since=210), "all"),
        (history(last=0, enough_since=900), "all"),
    ],
)
@pytest.mark.parametrize("asked", ["", "nonsense"])
def test_the_default_is_the_shortest_period_that_shows_something(asked, found, key):
    assert period_for(asked, found, TODAY).key == key


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.sampled_from(list(PERIODS)), st.dates(date(1970, 1, 1), date(2100, 1, 1)), st.integers(0, 25_000))
def test_steps_cover_every_day_once(key, today, length):
    first = today - timedelta(days=length)
    period = period_for(key, FeedbackSpan(first, today, first), today)
    days = [step.days for step in period.steps]
    assert (days[-1].last, (today - days[0].first).days + 1) == (today, length + 1 if key == "all" else int(key))
    assert all(earlier.first <= earlier.last == later.first - timedelta(days=1) for earlier, later in pairwise(days))
    assert len(days) <= MOST_STEPS + 1


@pytest.mark.parametrize(("days", "label"), [(1, "18 Nov"), (365, "Nov 2020"), (1500, "Q4 2020"), (4000, "2020")])
def test_steps_fit_the_span(days, label):
    first = date(2020, 11, 18)
    assert period_over(Days(first, first + timedelta(days))).steps[0].label == label


def test_a_step_without_feedback_is_a_gap_in_the_line_and_not_a_zero():
    chart = line_chart([0.1, 0.3, None, 0.0])
    assert chart.ceiling == 0.4
    assert chart.runs == [[(12.5, 75), (37.5, 25)], [(87.5, 100)]]

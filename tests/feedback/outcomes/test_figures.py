from collections import Counter
from datetime import date, timedelta
from itertools import pairwise

import pytest

from feedback.outcomes.figures import Mix, periods_of
from knowledgesite.web.outcomes.chart import REWARD_HEIGHT, REWARD_TOP, chart_of

FIRST = date(2020, 11, 18)


def test_the_mean_leaves_out_open_prs():
    mix = Mix(Counter(merged_clean=3, merged_with_changes=2, closed_unmerged=2, reverted=1, open=5))
    assert mix.mean_reward == pytest.approx((3 + 1.4 - 1) / 8)
    assert (mix.total, mix.ended, mix.merged) == (13, 8, 6)
    assert Mix(Counter(open=1)).mean_reward is None


@pytest.mark.parametrize(
    ("days", "label"), [(1, "16 Nov 2020"), (365, "Nov 2020"), (2000, "Q4 2020"), (4000, "H2 2020"), (9000, "2020")]
)
def test_periods_fit_the_span_and_leave_no_gap(days, label):
    last = FIRST + timedelta(days=days)
    periods = periods_of([(last, "reverted", 1), (FIRST, "merged_clean", 2)])
    assert periods[0].label == label
    assert periods[0].since <= FIRST <= periods[0].until
    assert periods[-1].since <= last <= periods[-1].until
    assert all(later.since - earlier.until == timedelta(days=1) for earlier, later in pairwise(periods))
    assert sum(period.mix.total for period in periods) == 3


def test_the_line_spans_the_rewards_and_breaks_where_nothing_ended():
    columns = chart_of(periods_of([(FIRST, "merged_clean", 1), (FIRST + timedelta(14), "reverted", 1)])).columns
    assert [column.reward_y for column in columns] == [REWARD_TOP, None, REWARD_TOP + REWARD_HEIGHT]
    assert columns[2].previous is None
    assert chart_of(periods_of([(FIRST, "open", 1)])) is None

from collections import Counter

import pytest

from feedback.outcomes.figures import Mix


def test_the_mean_leaves_out_open_prs():
    mix = Mix(Counter(merged_clean=3, merged_with_changes=2, closed_unmerged=2, reverted=1, open=5))
    assert mix.mean_reward == pytest.approx((3 + 1.4 - 1) / 8)
    assert (mix.total, mix.ended, mix.merged) == (13, 8, 6)
    assert Mix(Counter(open=1)).mean_reward is None

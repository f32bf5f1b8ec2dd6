import random
from datetime import UTC, datetime, timedelta

import pytest
from scipy.stats import binomtest

from promotions.impact.statistics import Rate, ReviewedPull, Verdict, measure, pool

LANDED = datetime(2026, 1, 1, tzinfo=UTC)


def impact_of(before, after):
    days = range(1 - len(before), len(after) + 1)
    pulls = [ReviewedPull(LANDED + timedelta(day), drew) for day, drew in zip(days, before + after, strict=True)]
    return measure(pulls[::-1], LANDED)


def every(step, total):
    return [number % step == 0 for number in range(1, total + 1)]


def quiet(total):
    return [False] * total


def draws(rng, share, total):
    return [rng.random() < share for _ in range(total)]


def in_bursts(rng, total):
    runs = (draws(rng, 0.4 if rng.random() < 0.2 else 0.02, 20) for _ in range(total // 20))
    return [drew for run in runs for drew in run]


def share_working(impacts):
    return sum(impact.verdict is Verdict.WORKING for impact in impacts) / len(impacts)


def picked_at_the_threshold(rng, rules, remaining):
    """Rare requests, of which only those that reach five PRs become rules, at that very moment."""
    impacts = []
    while len(impacts) < rules:
        share = rng.choice([0.002, 0.004, 0.008, 0.016])
        history = draws(rng, share, 500)
        asked = [index for index, drew in enumerate(history) if drew]
        if len(asked) >= 5:
            impacts.append(impact_of(history[: asked[4] + 1], draws(rng, share * remaining, 500)))
    return impacts


def test_a_fall_from_ten_to_two_percent_is_called_working():
    rng = random.Random(1)
    assert share_working([impact_of(draws(rng, 0.1, 300), draws(rng, 0.02, 300)) for _ in range(500)]) >= 0.8


@pytest.mark.parametrize("share", [0.02, 0.1, 0.4])
def test_an_unchanged_rate_is_rarely_called_working(share):
    rng = random.Random(2)
    assert share_working([impact_of(draws(rng, share, 300), draws(rng, share, 300)) for _ in range(300)]) <= 0.03


def test_unchanged_bursts_are_rarely_called_working():
    rng = random.Random(3)
    assert share_working([impact_of(in_bursts(rng, 300), in_bursts(rng, 300)) for _ in range(300)]) <= 0.07


@pytest.mark.parametrize(
    ("before", "after", "verdict", "words"),
    [
        (every(10, 300), every(50, 300), Verdict.WORKING, "6 of 300 reviewed PRs since it landed; about 27"),
        (every(10, 300), every(10, 300), Verdict.STILL_RECURRING, "30 of 300"),
        (every(10, 300), every(16, 300), Verdict.NO_CLEAR_CHANGE, "may be chance"),
        (every(10, 300), quiet(10), Verdict.TOO_EARLY, "About 35 more"),
        (every(10, 300), [], Verdict.TOO_EARLY, "No PR has been opened"),
        ([True] * 40, quiet(5), Verdict.TOO_EARLY, "About 15 more"),
        (every(10, 300) + quiet(200), quiet(900), Verdict.NO_CLEAR_CHANGE, "already stopped"),
        (quiet(290) + [True] * 10, quiet(300), Verdict.TOO_EARLY, "too bunched"),
        (every(100, 300), quiet(900), Verdict.NO_CLEAR_CHANGE, "too rare before"),
        ([], every(5, 30), Verdict.STILL_RECURRING, "6 of 30"),
        ([], [], Verdict.TOO_EARLY, "No PR"),
    ],
)
def test_verdicts(before, after, verdict, words):
    impact = impact_of(before, after)
    assert impact.verdict is verdict
    assert words in impact.explanation
    assert (impact.pulls_needed is not None) == (verdict is Verdict.TOO_EARLY and "bunched" not in words)


@pytest.mark.parametrize("step", [5, 10, 30, 60])
def test_too_early_says_how_many_quiet_pulls_would_settle_it(step):
    before, so_far = every(step, 300), [True, False]
    needed = impact_of(before, so_far).pulls_needed
    assert impact_of(before, so_far + quiet(needed)).verdict is Verdict.WORKING
    assert impact_of(before, so_far + quiet(int(needed * 0.8))).verdict is Verdict.TOO_EARLY


def test_the_years_before_anyone_asked_do_not_hide_a_fall():
    impact = impact_of(quiet(2000) + every(10, 300), every(50, 300))
    assert (impact.before, impact.verdict) == (Rate(30, 300), Verdict.WORKING)


@pytest.mark.parametrize(("count", "total"), [(0, 10), (9, 212), (5, 5)])
def test_the_interval_is_wilsons(count, total):
    expected = binomtest(count, total).proportion_ci(method="wilson")
    assert Rate(count, total).interval == pytest.approx(tuple(expected), abs=1e-4)


def test_buckets_cover_every_pull_and_none_spans_the_landing():
    buckets = impact_of(every(10, 205), every(50, 103)).buckets
    assert len(buckets) == 12
    assert (sum(each.rate.count for each in buckets), sum(each.rate.total for each in buckets)) == (22, 308)
    assert all((each.start > LANDED) == (each.end > LANDED) == each.is_after for each in buckets)


def test_the_pooled_figure_is_not_flattered_by_selection():
    rng = random.Random(4)
    groups = [picked_at_the_threshold(rng, 15, remaining=1) for _ in range(30)]
    impacts = [impact for group in groups for impact in group]
    assert sum(each.after.share for each in impacts) < 0.8 * sum(each.before.share for each in impacts)
    assert pool(impacts).ratio >= 0.95
    assert sum(pool(group).verdict is Verdict.WORKING for group in groups) <= 1


def test_pooling_shows_a_fall_that_no_rule_shows_alone():
    impacts = picked_at_the_threshold(random.Random(5), 40, remaining=0.2)
    pooled = pool(impacts)
    assert share_working(impacts) <= 0.1
    assert (pooled.rules, pooled.verdict) == (40, Verdict.WORKING)
    assert pooled.interval[0] < pooled.ratio < pooled.interval[1]


@pytest.mark.parametrize(
    ("after", "verdict"),
    [
        (quiet(3), Verdict.TOO_EARLY),
        (every(15, 300), Verdict.NO_CLEAR_CHANGE),
        (every(8, 300), Verdict.STILL_RECURRING),
    ],
)
def test_pooled_verdicts(after, verdict):
    assert pool([impact_of(every(10, 300), after)] * 3).verdict is verdict


def test_there_is_no_pooled_figure_without_later_pulls():
    assert pool([impact_of(every(10, 300), [])]) is None

"""Whether a request became rarer after its rule landed.

Patterns are picked at their peak, so a plain before and after would flatter every rule. The baseline is therefore
taken over a long window, leaves out the occurrences that got the pattern noticed, and counts for less when the
requests came in bursts.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import pairwise

METHOD = (
    "Patterns are picked at their peak, so the baseline spans at least 300 reviewed PRs where there are that many, "
    "leaves out the three requests that got the pattern noticed, and trusts bursts less. "
    "A rule is called working only when the fall from that baseline is too large to be chance."
)
BASELINE_PULLS = 300
NOTICED_AT = 3  # A pattern shows as emerging from three PRs, and three after landing mean that it is back.
BURST_PULLS = 30
MIN_PULLS_AFTER = 20
MAX_CHANCE = 0.025  # One side of a 95% interval.
MAX_CHANCE_OF_SILENCE = 0.005  # Stricter, because it denies a rule any credit for good.
Z = 1.96
# Replayed histories show requests fading by about this much with no rule at all.
FADED_SHARE = 0.75
OUT_OF_REACH = 3000  # Nobody waits for more PRs than this.
CHART_BUCKETS = 12
MIN_BUCKET_PULLS = 10
MIN_BURST_RUNS = 4


class Verdict(StrEnum):
    TOO_EARLY = "too_early"
    WORKING = "working"
    NO_CLEAR_CHANGE = "no_clear_change"
    STILL_RECURRING = "still_recurring"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


@dataclass(frozen=True)
class ReviewedPull:
    opened_at: datetime
    drew_request: bool


@dataclass(frozen=True)
class Rate:
    count: int
    total: int

    @property
    def share(self) -> float:
        return self.count / self.total if self.total else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the share."""
        if not self.total:
            return 0.0, 1.0
        centre = (self.count + Z**2 / 2) / (self.total + Z**2)
        margin = Z * math.sqrt(self.count * (1 - self.share) + Z**2 / 4) / (self.total + Z**2)
        return max(centre - margin, 0.0), min(centre + margin, 1.0)


@dataclass(frozen=True)
class Bucket:
    start: datetime
    end: datetime
    rate: Rate
    is_after: bool


@dataclass(frozen=True)
class Impact:
    before: Rate  # As counted, over the baseline's window.
    after: Rate
    baseline: Rate  # What `after` is judged against. Its count is 0 when there is nothing to fall from.
    burstiness: float  # 1 when requests come independently; 3 when three of them say no more than one would.
    verdict: Verdict
    explanation: str
    pulls_needed: int | None  # For "too early", if within reach: how many more reviewed PRs without the request.
    buckets: tuple[Bucket, ...]


@dataclass(frozen=True)
class Comparison:
    """The part of an impact that pooling needs."""

    baseline: Rate
    after: Rate
    burstiness: float


@dataclass(frozen=True)
class PooledImpact:
    rules: int
    requests_after: int
    ratio: float  # How often the requests are made now, against their baselines: 0.4 is 60% fewer.
    interval: tuple[float, float]
    verdict: Verdict


def measure(pulls: Sequence[ReviewedPull], landed_at: datetime) -> Impact:
    """Compares the request's rate before and after the landing. `pulls` is every reviewed PR, in any order."""
    ordered = sorted(pulls, key=lambda pull: pull.opened_at)
    earlier = _baseline_window([pull for pull in ordered if pull.opened_at <= landed_at])
    later = [pull for pull in ordered if pull.opened_at > landed_at]
    before, after = _rate(earlier), _rate(later)

    had_stopped = _had_already_stopped(earlier)
    baseline = Rate(0 if had_stopped else max(before.count - NOTICED_AT, 0), before.total)
    burstiness = _burstiness(earlier)
    needed = max(_pulls_to_show_a_fall(baseline, after.count, burstiness), MIN_PULLS_AFTER) - after.total
    verdict = _verdict(baseline, after, needed)
    return Impact(
        before=before,
        after=after,
        baseline=baseline,
        burstiness=burstiness,
        verdict=verdict,
        explanation=_explanation(verdict, baseline, after, needed, had_stopped),
        pulls_needed=_rounded_up(needed) if verdict is Verdict.TOO_EARLY and needed <= OUT_OF_REACH else None,
        buckets=_buckets(earlier, later),
    )


def pool(impacts: Sequence[Impact | Comparison]) -> PooledImpact | None:
    """Pools the rules in a Mantel-Haenszel rate ratio. Returns None while none has a baseline and later PRs.

    Pass every rule: leaving some out for their verdict would bias the figure.
    """
    usable = [impact for impact in impacts if impact.baseline.count and impact.after.total]
    if not usable:
        return None
    observed = expected = spread = 0.0
    for impact in usable:
        weight = impact.baseline.total / (impact.baseline.total + impact.after.total)
        observed += impact.after.count * weight
        expected += impact.baseline.count * (1 - weight)
        spread += (impact.baseline.count + impact.after.count) * weight * (1 - weight) * impact.burstiness

    # The ratios r for which (observed - r * expected)² <= Z² * r * spread.
    ratio, reach = observed / expected, Z**2 * spread / (2 * expected**2)
    margin = math.sqrt(reach**2 + 2 * ratio * reach)
    low, high = max(ratio + reach - margin, 0.0), ratio + reach + margin
    if high < FADED_SHARE:
        verdict = Verdict.WORKING
    elif low > FADED_SHARE:
        verdict = Verdict.STILL_RECURRING
    elif 2 * reach >= FADED_SHARE:  # Not even silence would show yet.
        verdict = Verdict.TOO_EARLY
    else:
        verdict = Verdict.NO_CLEAR_CHANGE
    return PooledImpact(len(usable), sum(impact.after.count for impact in usable), ratio, (low, high), verdict)


def _rate(pulls: Sequence[ReviewedPull]) -> Rate:
    return Rate(sum(pull.drew_request for pull in pulls), len(pulls))


def _baseline_window(earlier: list[ReviewedPull]) -> list[ReviewedPull]:
    """Takes the PRs back to the first request, and further if those are few.

    Years in which nobody cared would hide a real fall.
    """
    first = next((index for index, pull in enumerate(earlier) if pull.drew_request), len(earlier))
    return earlier[min(first, max(len(earlier) - BASELINE_PULLS, 0)) :]


def _had_already_stopped(earlier: list[ReviewedPull]) -> bool:
    """Whether the silence just before landing is too long to be chance. A rule gets no credit for that."""
    positions = [index for index, pull in enumerate(earlier, 1) if pull.drew_request]
    if not positions or len(earlier) - positions[-1] < BURST_PULLS:
        return False
    return (positions[-1] / len(earlier)) ** len(positions) < MAX_CHANCE_OF_SILENCE


def _burstiness(pulls: list[ReviewedPull]) -> float:
    """Measures how much more the request varies between runs of PRs than chance explains (Pearson's dispersion)."""
    share = _rate(pulls).share
    if share in (0, 1):
        return 1.0
    runs = [_rate(run) for run in _split(pulls, max(len(pulls) // BURST_PULLS, MIN_BURST_RUNS))]
    deviation = sum((run.count - share * run.total) ** 2 / (run.total * share * (1 - share)) for run in runs)
    return max(deviation / (len(runs) - 1), 1.0)


def _pulls_to_show_a_fall(baseline: Rate, requests_after: int, burstiness: float) -> int:
    """Finds how many later PRs make so few requests significant, by solving the exact test of two rates for size."""
    if not baseline.count:
        return 0
    from scipy.special import betaincinv  # Slow to import, and most commands never measure.

    share_before = betaincinv(baseline.count / burstiness, requests_after / burstiness + 1, MAX_CHANCE)
    return math.ceil(baseline.total / max(float(share_before), 1e-6)) - baseline.total


def _verdict(baseline: Rate, after: Rate, needed: int) -> Verdict:
    if baseline.count and needed <= 0:
        return Verdict.WORKING
    if after.count >= NOTICED_AT and after.share >= FADED_SHARE * baseline.share:
        return Verdict.STILL_RECURRING
    if needed > 0 and (after.count < NOTICED_AT or after.total < MIN_PULLS_AFTER):
        return Verdict.TOO_EARLY
    return Verdict.NO_CLEAR_CHANGE


def _explanation(verdict: Verdict, baseline: Rate, after: Rate, needed: int, had_stopped: bool) -> str:
    seen = f"Asked for on {after.count:,} of {after.total:,} reviewed PRs since it landed"
    if not after.total:
        seen = "No PR has been opened and reviewed since it landed"
    if verdict is Verdict.TOO_EARLY and needed > OUT_OF_REACH:
        return f"{seen}. The request is too rare or too bunched to judge alone, but counts towards the overall figure."
    if verdict is Verdict.TOO_EARLY and baseline.count:
        return f"{seen}. About {_rounded_up(needed):,} more without the request would show that it works."
    if verdict is Verdict.STILL_RECURRING:
        return f"{seen}."
    if had_stopped:
        return f"{seen}. The request had already stopped before then."
    if not baseline.count:
        return f"{seen}. It was too rare before then for a fall to show."
    expected = f"about {max(round(baseline.share * after.total), 1):,} would be expected without the rule"
    return f"{seen}; {expected}." if verdict is Verdict.WORKING else f"{seen}; {expected}, so this may be chance."


def _rounded_up(pulls: int) -> int:
    step = 5 if pulls < 100 else 10 if pulls < 1000 else 100
    return math.ceil(pulls / step) * step


def _buckets(earlier: list[ReviewedPull], later: list[ReviewedPull]) -> tuple[Bucket, ...]:
    """Splits the PRs into about equal runs, so that every bar is as certain as the next. None spans the landing."""
    size = max((len(earlier) + len(later)) / CHART_BUCKETS, MIN_BUCKET_PULLS)
    return tuple(
        Bucket(run[0].opened_at, run[-1].opened_at, _rate(run), is_after)
        for pulls, is_after in ((earlier, False), (later, True))
        for run in _split(pulls, max(round(len(pulls) / size), 1))
    )


def _split(pulls: list[ReviewedPull], parts: int) -> list[list[ReviewedPull]]:
    edges = (len(pulls) * part // parts for part in range(parts + 1))
    return [pulls[start:end] for start, end in pairwise(edges) if end > start]

"""A placebo test: pretend that each pattern became a rule, change nothing, and count how many seem to work."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from promotions.impact.statistics import Impact, PooledImpact, ReviewedPull, Verdict, measure, pool

Occurrences = Iterable[tuple[int, datetime]]  # A PR's number, and when the request was made on it.


@dataclass(frozen=True)
class Replay:
    ours: Counter[Verdict]
    naive: Counter[Verdict]
    pooled: PooledImpact | None


def replay(opened_at: Mapping[int, datetime], patterns: Iterable[Occurrences], threshold: int = 5) -> Replay:
    """Judges each pattern as if it had landed on its `threshold`th PR. `opened_at` holds every reviewed PR."""
    impacts = []
    for occurrences in patterns:
        first_asked: dict[int, datetime] = {}
        for number, asked_at in sorted(occurrences, key=lambda occurrence: occurrence[1]):
            if number in opened_at:
                first_asked.setdefault(number, asked_at)
        if len(first_asked) >= threshold:
            pulls = [ReviewedPull(opened, number in first_asked) for number, opened in opened_at.items()]
            impacts.append(measure(pulls, landed_at=list(first_asked.values())[threshold - 1]))
    return Replay(Counter(impact.verdict for impact in impacts), Counter(map(_naive_verdict, impacts)), pool(impacts))


def _naive_verdict(impact: Impact) -> Verdict:
    """Judges by comparing the two shares alone."""
    if not impact.after.total:
        return Verdict.TOO_EARLY
    return Verdict.WORKING if impact.after.share < impact.before.share else Verdict.STILL_RECURRING

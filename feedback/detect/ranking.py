"""Decides a pattern's kind and its place in the Inbox, whichever way its evidence was grouped."""

from collections import Counter
from collections.abc import Mapping
from math import log2

from feedback.detect.engine import Signs
from feedback.detect.standing import Standing
from feedback.drafting import Draft
from feedback.models import Pattern

Kind = Pattern.Kind

OWN_REASON = "It looks like the team's own:"
MIN_REFERENCE_SHARE = 0.25  # Of the PRs, on which one name or document is brought up.
MAX_COMMONNESS = 0.48
# Comments that only share a topic show these signs too, so each needs some chance that the group is one request.
MIN_SHARE_BY_CHANCE = 0.08
MIN_UNCOMMON_CHANCE = 0.3

KIND_STEP = 1000  # More than the rest of a score can reach, so that each kind comes wholly before the next.
KIND_ORDER: tuple[str, ...] = (Kind.TOOL, Kind.GENERAL, Kind.OWN)
FREQUENCY_POWER = 0.2  # Large groups are more often topics, so 32 times the PRs only doubles the weight.
REMEMBERED_WEIGHT = 4  # As much as a thousand PRs, so that a rule that was just stated comes first.
RAISE_PER_REVERT = 0.1
MOST_REVERTS_COUNTED = 3
LATEST_REQUESTS = 3  # Their mean date says how lately it was asked for, which one stray comment cannot.
HALF_LIFE_MONTHS = 12
EPOCH_YEAR = 2000
LEAST_WEIGHT = 1e-6


def kind_of(draft: Draft, signs: Signs, chance: float) -> tuple[Kind, str]:
    """The kind that the evidence suggests, with a sentence that says why it is the team's own."""
    if draft.tooling:
        return Kind.TOOL, ""
    if draft.is_stock:
        return Kind.GENERAL, ""
    if signs.reference_share >= MIN_REFERENCE_SHARE and signs.reference_share * chance >= MIN_SHARE_BY_CHANCE:
        verb = "linking" if "/" in signs.reference else "bringing up"
        return Kind.OWN, f"{OWN_REASON} reviewers keep {verb} `{signs.reference}`."
    if signs.commonness < MAX_COMMONNESS and chance >= MIN_UNCOMMON_CHANCE:
        return Kind.OWN, f"{OWN_REASON} it is unlike the requests that every project makes."
    return Kind.GENERAL, ""


def scores_of(kind: str, chance: float, standing: Standing, *, is_remembered: bool = False) -> tuple[float, float]:
    """A pattern's rank with no regard to age, and its rank when its weight halves with every year of silence.

    The second is a logarithm, so time lowers all patterns alike and their order never has to be worked out again.
    """
    reverts = 1 + RAISE_PER_REVERT * min(standing.reverted_count, MOST_REVERTS_COUNTED)
    weight = chance * standing.pr_count**FREQUENCY_POWER * reverts * (REMEMBERED_WEIGHT if is_remembered else 1)
    base = KIND_STEP * KIND_ORDER.index(kind)
    recent = log2(max(weight, LEAST_WEIGHT)) + _latest_month(standing.asked_by_month) / HALF_LIFE_MONTHS
    return round(base + weight, 6), round(base + recent, 6)


def _latest_month(asked_by_month: Mapping[str, int]) -> float:
    latest = sorted(Counter(asked_by_month).elements())[-LATEST_REQUESTS:]
    return sum((int(month[:4]) - EPOCH_YEAR) * 12 + int(month[5:]) for month in latest) / max(len(latest), 1)

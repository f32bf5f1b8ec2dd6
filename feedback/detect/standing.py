"""How far a pattern has come: its counts, and whether they reach the threshold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from feedback.records import CommentKind
from feedback.remarks import Remark

EMERGING_FROM = 3
LOWEST_THRESHOLD = 2
SILENCE_UNTIL_DORMANT = timedelta(days=365)
UNKNOWN_PROVIDERS = frozenset({"", "unknown"})
RAISE_PER_REVERT = 0.1
MOST_REVERTS_COUNTED = 3


@dataclass(frozen=True, slots=True)
class Sighting:
    """A remark with what the repository knows about it."""

    remark: Remark
    marker_id: int
    provider: str
    is_tagged: bool
    is_from_insider: bool
    is_on_reverted_pull: bool


@dataclass(frozen=True, slots=True)
class Standing:
    is_open: bool
    only_outsiders: bool
    pr_count: int
    discussion_count: int
    reverted_count: int
    reviewers: list[str]
    providers: list[str]
    category: str
    asked_by_month: dict[str, int]
    first_asked_at: datetime | None
    last_asked_at: datetime | None


def required_count(threshold: int, providers: Sequence[str]) -> int:
    """Two providers that agree are a second opinion, which is worth one occurrence."""
    has_second_opinion = len({provider.lower() for provider in providers} - UNKNOWN_PROVIDERS) >= 2
    return max(LOWEST_THRESHOLD, threshold - has_second_opinion)


def standing_of(sightings: Sequence[Sighting], threshold: int) -> Standing:
    in_order = sorted(sightings, key=lambda sighting: (sighting.remark.created_at, sighting.remark.key))
    first_on: dict[int, Sighting] = {}
    votes: dict[str, float] = {}
    for sighting in in_order:
        first_on.setdefault(sighting.remark.number, sighting)
        votes[sighting.remark.category] = votes.get(sighting.remark.category, 0) + sighting.remark.confidence
    occurrences = [sighting.remark for sighting in first_on.values()]
    providers = sorted({sighting.provider for sighting in in_order})
    only_outsiders = bool(in_order) and not any(sighting.is_from_insider for sighting in in_order)
    reviewers = Counter(sighting.remark.author for sighting in in_order if sighting.remark.author)
    return Standing(
        is_open=len(occurrences) >= required_count(threshold, providers) and not only_outsiders,
        only_outsiders=only_outsiders,
        pr_count=len(occurrences),
        discussion_count=sum(remark.kind == CommentKind.DISCUSSION for remark in occurrences),
        reverted_count=sum(sighting.is_on_reverted_pull for sighting in first_on.values()),
        reviewers=[reviewer for reviewer, _ in reviewers.most_common()],
        providers=providers,
        category=max(votes, key=votes.__getitem__, default=""),
        asked_by_month=dict(Counter(f"{remark.created_at:%Y-%m}" for remark in occurrences)),
        first_asked_at=in_order[0].remark.created_at if in_order else None,
        last_asked_at=in_order[-1].remark.created_at if in_order else None,
    )


def raised_by_reverts(score: float, reverted_count: int) -> float:
    return score * (1 + RAISE_PER_REVERT * min(reverted_count, MOST_REVERTS_COUNTED))

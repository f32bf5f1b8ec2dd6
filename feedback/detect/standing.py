"""How far a pattern has come: its counts, and whether they reach the threshold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from feedback.markers import MarkerContext
from feedback.records import CommentKind

EMERGING_FROM = 3
LOWEST_THRESHOLD = 2
SILENCE_UNTIL_DORMANT = timedelta(days=365)
UNKNOWN_PROVIDERS = frozenset({"", "unknown"})


@dataclass(frozen=True, slots=True)
class Standing:
    is_open: bool
    only_outsiders: bool
    pr_count: int
    discussion_count: int
    reverted_count: int
    refused_count: int
    reviewers: list[str]
    providers: list[str]
    category: str
    asked_by_month: dict[str, int]
    first_asked_at: datetime | None
    last_asked_at: datetime | None


def required_count(threshold: int, providers: Sequence[str]) -> int:
    """The PRs that a pattern needs to be open: one fewer when two providers agree, which is a second opinion."""
    has_second_opinion = len({provider.lower() for provider in providers} - UNKNOWN_PROVIDERS) >= 2
    return max(LOWEST_THRESHOLD, threshold - has_second_opinion)


def is_mostly_refused(contexts: Sequence[MarkerContext]) -> bool:
    return 2 * len(_refused_on(contexts)) > len({context.record.number for context in contexts})


def _refused_on(contexts: Sequence[MarkerContext]) -> set[int]:
    """The PRs on which it was refused at least once, since a bot repeats itself and people answer it only once."""
    return {context.record.number for context in contexts if context.is_refused}


def standing_of(contexts: Sequence[MarkerContext], threshold: int, *, is_refused: bool = False) -> Standing:
    """Counts the PRs on which it was not refused, or for a refused pattern those on which it was. That never opens."""
    refused_on = _refused_on(contexts)
    counted = (context for context in contexts if (context.record.number in refused_on) == is_refused)
    in_order = sorted(counted, key=lambda context: (context.record.created_at, context.record.key))
    first_on: dict[int, MarkerContext] = {}
    votes: dict[str, float] = {}
    for context in in_order:
        first_on.setdefault(context.record.number, context)
        votes[context.record.category] = votes.get(context.record.category, 0) + context.record.confidence
    occurrences = [context.record for context in first_on.values()]
    providers = sorted({context.provider for context in in_order})
    only_outsiders = bool(in_order) and not any(context.is_from_insider for context in in_order)
    reviewers = Counter(context.record.author for context in in_order if context.record.author)
    return Standing(
        is_open=len(occurrences) >= required_count(threshold, providers) and not (only_outsiders or is_refused),
        only_outsiders=only_outsiders,
        pr_count=len(occurrences),
        discussion_count=sum(record.kind == CommentKind.DISCUSSION for record in occurrences),
        reverted_count=sum(context.is_on_reverted_pull for context in first_on.values()),
        refused_count=len(refused_on),
        reviewers=[reviewer for reviewer, _ in reviewers.most_common()],
        providers=providers,
        category=max(votes, key=votes.__getitem__, default=""),
        asked_by_month=dict(Counter(f"{record.created_at:%Y-%m}" for record in occurrences)),
        first_asked_at=in_order[0].record.created_at if in_order else None,
        last_asked_at=in_order[-1].record.created_at if in_order else None,
    )

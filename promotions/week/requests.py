"""Requests as the report quotes them: the reviewer's words, the PR, and the agent that wrote the PR."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, QuerySet

from feedback.models import Comment, Evidence, Marker

MENTION_COLUMNS = ("marker", "marker__number", "marker__created_at")  # Of a row that links to a marker.


class Mention(NamedTuple):
    """A marker that makes a request. Only those that are shown are read in full."""

    marker_id: int
    number: int
    at: datetime
    text: str = ""  # The part of the marker that makes the request, if that is known.


@dataclass(frozen=True)
class Quote:
    words: str
    comment: Comment
    reference: str
    title: str
    agent: str  # Empty means unknown, not human.


def asking(evidence: QuerySet[Evidence]) -> QuerySet[Evidence]:
    """What `Pattern.requests` selects, for many patterns at once."""
    refusals = Evidence.objects.filter(
        pattern=OuterRef("pattern"),
        pattern__is_refused=False,
        marker__repository=OuterRef("marker__repository"),
        marker__number=OuterRef("marker__number"),
        marker__is_refused=True,
    )
    return evidence.exclude(Exists(refusals))


def one_for_each_pull(mentions: Iterable[Mention]) -> list[Mention]:
    """The first on each PR, with the latest of those first."""
    first: dict[int, Mention] = {}
    for mention in sorted(mentions, key=lambda mention: (mention.at, mention.marker_id)):
        first.setdefault(mention.number, mention)
    return list(reversed(first.values()))


def quotes_of(mentions: list[Mention]) -> dict[Mention, Quote]:
    markers = Marker.objects.select_related("comment").annotate(
        title=F("comment__pull__title"), agent=F("comment__pull__outcome__agent")
    )
    found = markers.in_bulk({mention.marker_id for mention in mentions})
    return {
        mention: Quote(
            mention.text or marker.text or _suggestion(marker),
            marker.comment,
            marker.reference,
            marker.title or "",
            marker.agent or "",
        )
        for mention in mentions
        if (marker := found.get(mention.marker_id))  # A sync may have deleted it meanwhile.
    }


def _suggestion(marker: Marker) -> str:
    return f"Suggested: {marker.suggestion}" if marker.suggestion else "Suggested deleting the lines."

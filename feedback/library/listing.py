"""The schemas of an entry, which the command line, the exports and the API share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Q
from pydantic import BaseModel, Field

from feedback.library.rubric import ScorePart
from feedback.library.threads import discussions_of
from feedback.models import library as models
from feedback.models.library import Appraisal, EntryLink, Room, Status
from feedback.schemas import Moment
from feedback.storage import batched
from feedback.text.credentials import mask_credentials

Row = dict[str, Any]
ENTRIES_PER_QUERY = 300


class Entry(BaseModel):
    id: int
    repository: str
    title: str
    room: Room
    status: Status
    score: int
    pr: int
    url: str
    date: Moment
    author: str
    participants: list[str]
    tags: list[str]
    decision: str
    severity: str
    category: str
    path: str
    line: int | None
    suggested_fix: str
    pr_count: int
    contradicted: bool
    trusted: bool = Field(description="Someone with write access said or accepted this. Give agents no other entries.")


class Mention(BaseModel):
    pr: int
    author: str
    url: str


class Link(BaseModel):
    id: int
    contradicts: bool


class Comment(BaseModel):
    author: str
    date: Moment
    body: str
    url: str


class FullEntry(Entry):
    score_parts: list[ScorePart]
    evidence: list[Mention]
    related: list[Link]
    discussion: list[Comment]


def describe_entry(entry: models.Entry) -> Entry:
    return Entry(
        id=entry.pk,
        title=entry.title,
        room=Room(entry.room),
        score=entry.score,
        pr=entry.number,
        repository=entry.repository.full_name,
        status=Status(entry.status),
        url=entry.url,
        date=entry.said_at,
        author=entry.author,
        participants=entry.participants,
        tags=entry.tags,
        decision=entry.decision,
        severity=entry.severity,
        category=entry.category,
        path=entry.path,
        line=entry.line,
        suggested_fix=entry.suggested_fix,
        pr_count=entry.pr_count,
        contradicted=entry.is_contradicted,
        trusted=entry.is_own_word,
    )


def describe_fully(entries: Sequence[models.Entry]) -> list[FullEntry]:
    """Describes each entry with its score's parts, its evidence, its links and its discussion."""
    return [each for batch in batched(entries, ENTRIES_PER_QUERY) for each in _describe_batch(batch)]


def entry_rows(entries: Iterable[models.Entry]) -> list[Row]:
    return [describe_entry(entry).model_dump(mode="json") for entry in entries]


def full_rows(entries: Sequence[models.Entry]) -> list[Row]:
    return [each.model_dump(mode="json") for each in describe_fully(entries)]


def _describe_batch(entries: Sequence[models.Entry]) -> list[FullEntry]:
    evidence: dict[int, list[Mention]] = defaultdict(list)
    for each in Appraisal.objects.filter(entry__in=entries).filter(finding__isnull=False).order_by("said_at", "key"):
        said = each.finding or {}
        evidence[each.entry_id or 0].append(Mention(pr=each.number, author=said["author"], url=said["url"]))
    links: dict[int, list[Link]] = defaultdict(list)
    for link in EntryLink.objects.filter(Q(newer__in=entries) | Q(older__in=entries)).order_by("-similarity", "pk"):
        links[link.newer_id].append(Link(id=link.older_id, contradicts=link.contradicts))
        links[link.older_id].append(Link(id=link.newer_id, contradicts=link.contradicts))
    discussions = discussions_of(entries)
    return [
        FullEntry(
            **dict(describe_entry(entry)),
            score_parts=entry.score_parts,
            evidence=evidence[entry.pk],
            related=links[entry.pk],
            discussion=[
                Comment(author=each.author.handle, date=each.created_at, body=mask_credentials(each.body), url=each.url)
                for each in discussions[entry.pk]
            ],
        )
        for entry in entries
    ]

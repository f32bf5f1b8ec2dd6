"""Entries as plain rows, for the command line, the exports and the API."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Q

from feedback.library.threads import discussions_of
from feedback.models import Comment
from feedback.models.library import Appraisal, Entry, EntryLink
from feedback.storage import batched
from feedback.text.credentials import mask_credentials

Row = dict[str, Any]


def entry_rows(entries: Iterable[Entry]) -> list[Row]:
    return [
        {
            "id": entry.pk,
            "title": entry.title,
            "room": entry.room,
            "score": entry.score,
            "pr": entry.number,
            "repository": entry.repository.full_name,
            "status": entry.status,
            "url": entry.url,
            "date": entry.said_at.isoformat(),
            "author": entry.author,
            "participants": entry.participants,
            "tags": entry.tags,
            "decision": entry.decision,
            "severity": entry.severity,
            "category": entry.category,
            "path": entry.path,
            "line": entry.line,
            "suggested_fix": entry.suggested_fix,
            "pr_count": entry.pr_count,
            "contradicted": entry.is_contradicted,
            "trusted": entry.is_trusted or entry.is_vouched,
        }
        for entry in entries
    ]


def full_rows(entries: Sequence[Entry]) -> list[Row]:
    """With the score's parts, the evidence, the links and the discussion."""
    return [row for batch in batched(entries, 300) for row in _full_rows(batch)]


def _full_rows(entries: Sequence[Entry]) -> list[Row]:
    evidence: dict[int, list[Row]] = defaultdict(list)
    for each in Appraisal.objects.filter(entry__in=entries).filter(finding__isnull=False).order_by("said_at", "key"):
        said = each.finding or {}
        evidence[each.entry_id or 0].append({"pr": each.number, "author": said["author"], "url": said["url"]})
    links: dict[int, list[Row]] = defaultdict(list)
    for link in EntryLink.objects.filter(Q(newer__in=entries) | Q(older__in=entries)).order_by("-similarity", "pk"):
        links[link.newer_id].append({"id": link.older_id, "contradicts": link.contradicts})
        links[link.older_id].append({"id": link.newer_id, "contradicts": link.contradicts})
    discussions = discussions_of(entries)
    return [
        row
        | {
            "score_parts": entry.score_parts,
            "evidence": evidence[entry.pk],
            "related": links[entry.pk],
            "discussion": [_comment_row(comment) for comment in discussions[entry.pk]],
        }
        for entry, row in zip(entries, entry_rows(entries), strict=True)
    ]


def _comment_row(comment: Comment) -> Row:
    return {
        "author": comment.author.handle,
        "date": comment.created_at.isoformat(),
        "body": mask_credentials(comment.body),
        "url": comment.url,
    }

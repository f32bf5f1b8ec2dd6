"""Finds the markers in the comments of a PR or discussion."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from feedback.categories import NONE
from feedback.classify import classify_many
from feedback.classify.trust import Policy, is_same_account
from feedback.records import WRITER_ASSOCIATIONS, Author, CommentKind, CommentRecord
from feedback.remarks import Remark, remark_key
from feedback.text.cleaning import clean
from feedback.text.suggestions import commented_code, read_suggestion
from feedback.text.tags import is_written_by_precedent, parse_tags, read_tags

__all__ = ["Conversation", "FoundMarker", "Policy", "find_markers", "find_markers_in"]


@dataclass(frozen=True, slots=True)
class Conversation:
    number: int
    author: Author
    comments: Sequence[CommentRecord]
    is_discussion: bool = False
    body: str = ""
    category: str = ""


@dataclass(frozen=True, slots=True)
class FoundMarker:
    remark: Remark
    kind: CommentKind
    github_id: int
    position: int
    provider: str
    source: str
    is_tagged: bool


def find_markers(conversation: Conversation, policy: Policy) -> list[FoundMarker]:
    return find_markers_in([conversation], policy)


def find_markers_in(conversations: Iterable[Conversation], policy: Policy) -> list[FoundMarker]:
    rows = []
    for conversation in conversations:
        if read_tags(conversation.body, "promotion") or is_written_by_precedent(conversation.body):
            continue
        source = "plan" if conversation.is_discussion else "pr"
        for comment in sorted(conversation.comments, key=lambda each: (each.created_at, each.kind, each.github_id)):
            if comment.is_pending or comment.is_minimized or is_written_by_precedent(comment.body):
                continue
            tags = parse_tags(comment.body) if policy.believes(comment) else []
            provider = policy.provider_of(comment.author)
            if tags or (provider and not is_same_account(comment.author, conversation.author)):
                rows.append((comment, tags, provider or "", source, clean(comment.body)))
    results = classify_many([row[4] for row in rows], policy.categories, paths=[row[0].path for row in rows])
    markers = []
    for (comment, tags, provider, source, text), result in zip(rows, results, strict=True):
        verdict = tags[0] if tags else result
        if verdict.category == NONE or verdict.category not in policy.categories:
            continue
        remark = Remark(
            key=remark_key(comment.kind, comment.github_id, 0),
            number=comment.number,
            text=text,
            created_at=comment.created_at,
            kind=comment.kind,
            author=comment.author.handle,
            category=verdict.category,
            confidence=verdict.confidence,
            path=comment.path,
            code=commented_code(comment.diff_hunk, comment.line, comment.start_line),
            suggestion=read_suggestion(comment.body),
            is_reply=comment.reply_to_id is not None,
            by_writer=comment.author.association in WRITER_ASSOCIATIONS,
        )
        provider = tags[0].provider if tags else provider
        markers.append(FoundMarker(remark, comment.kind, comment.github_id, 0, provider, source, bool(tags)))
    return markers

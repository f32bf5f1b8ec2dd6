"""Loads markers as the plain values that detection works on."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath

from django.db.models import QuerySet

from feedback.categories import NONE
from feedback.classify.service import policy_for
from feedback.classify.trust import Policy
from feedback.markers import MarkerContext, MarkerRecord
from feedback.models import Marker, Repository, Tree
from feedback.records import Author, CommentKind, PullState

MARKER_COLUMNS = (
    *("pk", "key", "number", "text", "created_at", "category", "confidence", "severity", "code", "suggestion"),
    *("is_reply", "provider", "is_tagged", "is_refused", "is_remembered"),
    *("comment__kind", "comment__path", "comment__pull__is_reverted"),
    *("comment__author_login", "comment__author_is_bot", "comment__author_association"),
)


class ContextLoader:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    def load(self, markers: QuerySet[Marker]) -> dict[str, MarkerContext]:
        """Loads the markers by key, without those that a person marked as asking for nothing."""
        return {context.record.key: context for context in self._contexts(markers.exclude(category=NONE))}

    def _contexts(self, markers: QuerySet[Marker]) -> Iterator[MarkerContext]:
        for row in markers.values(*MARKER_COLUMNS).iterator():
            author = Author(
                row["comment__author_login"], row["comment__author_is_bot"], row["comment__author_association"]
            )
            record = MarkerRecord(
                key=row["key"],
                number=row["number"],
                text=row["text"],
                created_at=row["created_at"],
                kind=CommentKind(row["comment__kind"]),
                author=author.handle,
                category=row["category"],
                confidence=row["confidence"],
                severity=row["severity"],
                path=row["comment__path"],
                code=row["code"],
                suggestion=row["suggestion"],
                is_reply=row["is_reply"],
            )
            by_writer = self._policy.counts_as_writer(author)
            # Only trusted authors have tagged markers, and only listed bots have markers at all.
            is_insider = by_writer or row["is_tagged"] or author.is_bot or author.handle.lower() in self.insiders
            yield MarkerContext(
                record,
                marker_id=row["pk"],
                provider=row["provider"],
                is_tagged=row["is_tagged"],
                is_from_insider=is_insider,
                is_on_reverted_pull=bool(row["comment__pull__is_reverted"]),
                is_refused=row["is_refused"],
                is_remembered=row["is_remembered"],
            )

    @cached_property
    def _policy(self) -> Policy:
        return policy_for(self.repository)

    @cached_property
    def file_types(self) -> Counter[str]:
        """How many files have each suffix. An import has no tree, and knows only the files that were commented on."""
        tree = Tree.objects.filter(repository=self.repository).values_list("paths", flat=True).first()
        paths = tree or self.repository.comments.order_by().values_list("path", flat=True).distinct()
        return Counter(PurePosixPath(path).suffix for path in paths)

    @cached_property
    def insiders(self) -> frozenset[str]:
        repository = self.repository
        merged = repository.pulls.filter(state=PullState.MERGED, author_is_bot=False)
        handles = [
            *merged.values_list("author_login", flat=True).distinct(),
            *repository.accesses.filter(can_write=True).values_list("handle", flat=True),
            *repository.trusted_logins,
            *repository.review_bots,
        ]
        return frozenset(handle.lower() for handle in handles if handle)

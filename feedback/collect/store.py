"""The one way into the stored history, for sync, import and the sample alike."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any, TypeVar

from django.db import models, transaction
from django.utils import timezone

from feedback.collect.removed_words import forget_removed_words, words_in
from feedback.models import Comment, Commit, Discussion, ListedItem, Pin, PullRequest, Repository
from feedback.records import (
    DELETED_LOGIN,
    DISMISSED,
    CommentKind,
    CommentRecord,
    CommitRecord,
    DiscussionRecord,
    PullRecord,
    PullState,
    Record,
)
from feedback.storage import batched, storable

# Not every export can say these, so an import never resets them.
NEVER_RESET = frozenset(
    {"commit_count", "changed_files", "paths", "editor_login", "editor_is_bot", "is_minimized", "is_resolved"}
    | {"author_is_bot", "is_outdated", "thumbs"}
)
REDACTION_WORDS = frozenset({"redacted", "removed", "deleted"})

T = TypeVar("T")
Parent = PullRequest | Discussion
Numbered = TypeVar("Numbered", bound=Parent | CommentRecord)
OnConflict = Callable[[Comment], object]


def save(
    repository: Repository,
    records: Iterable[Record],
    *,
    is_current: bool = False,
    on_conflict: OnConflict | None = None,
) -> int:
    """Adds or updates records and returns how many changed.

    With `is_current` they were just read from GitHub and always win. Otherwise they come from a file of unknown
    age, and never replace something newer, blank out what is known or bring back what GitHub has deleted.
    `on_conflict` is called with each comment that keeps its text because neither version can be shown to be the newer.
    """
    changed = 0
    for batch in batched(records):
        with transaction.atomic():
            writer = _Writer(repository, is_current, on_conflict)
            writer.save_conversations(PullRequest, [r for r in batch if isinstance(r, PullRecord)])
            writer.save_conversations(Discussion, [r for r in batch if isinstance(r, DiscussionRecord)])
            writer.save_comments([r for r in batch if isinstance(r, CommentRecord)])
            writer.save_commits([r for r in batch if isinstance(r, CommitRecord)])
            if writer.changed:
                repository.mark_changed(r.number for r in batch if isinstance(r, PullRecord | CommentRecord))
        changed += writer.changed
    return changed


@transaction.atomic
def remove_comments_not_in(repository: Repository, listings: dict[int, Collection[CommentRecord]]) -> int:
    """Removes comments deleted on GitHub. Each listing, by PR or discussion number, must be a complete one."""
    listed = {(record.kind.value, record.github_id) for records in listings.values() for record in records}
    stored = repository.comments.filter(
        models.Q(pull__in=repository.pulls.filter(number__in=listings))
        | models.Q(discussion__in=repository.discussions.filter(number__in=listings))
    )
    gone = [
        row
        for row in stored.only("repository", "number", "kind", "github_id", "body")
        if (row.kind, row.github_id) not in listed
    ]
    if gone:
        forget_removed_words(repository, dict.fromkeys(gone, ""))
        Comment.objects.filter(pk__in=[row.pk for row in gone]).delete()
        _mark_unclassified(repository, {row.number for row in gone})
        repository.mark_changed(row.number for row in gone)
    return len(gone)


def _mark_unclassified(repository: Repository, numbers: Collection[int]) -> None:
    repository.pulls.filter(number__in=numbers, is_classified=True).update(is_classified=False)
    repository.discussions.filter(number__in=numbers, is_classified=True).update(is_classified=False)


def _columns(record: Record) -> dict[str, Any]:
    values = {field.name: getattr(record, field.name) for field in fields(record)}
    if author := values.pop("author", None):
        values |= {"author_login": author.login, "author_is_bot": author.is_bot}
        values["author_association"] = author.association
    if "editor" in values:
        editor = values.pop("editor")
        login = (editor.login or DELETED_LOGIN) if editor else ""
        values |= {"editor_login": login, "editor_is_bot": bool(editor and editor.is_bot)}
    for name, value in values.items():
        if isinstance(value, str):
            values[name] = storable(str(value))
        elif isinstance(value, tuple):
            values[name] = [storable(item) for item in value]
    return values


def _newest_last(records: Sequence[T]) -> list[T]:
    return sorted(records, key=lambda record: record.updated_at)  # type: ignore[attr-defined]


class _Writer:
    def __init__(self, repository: Repository, is_current: bool, on_conflict: OnConflict | None) -> None:
        self.on_conflict = on_conflict
        self.repository = repository
        self.is_current = is_current
        self.changed = 0

    def save_conversations(self, model: type[Parent], records: Sequence[PullRecord | DiscussionRecord]) -> None:
        by_number: dict[int, dict[str, Any]] = {}
        for record in _newest_last(records):
            values = _columns(record) | {"is_placeholder": False}
            if not self.is_current and (older := by_number.get(record.number)):
                # GitHub lists a PR among the issues too, without its branches and commits.
                values = older | _known_values(values, older.get("state"))
            by_number[record.number] = values
        stored = self._parents(model, by_number)
        new: list[Any] = []
        for number, values in by_number.items():
            row = stored.get(number)
            if row is None:
                new.append(model(repository=self.repository, **values))
                continue
            if not (self.is_current or row.is_placeholder):
                is_older = values["updated_at"] < row.updated_at
                values = {} if is_older else _known_values(values, getattr(row, "state", None))
            if self._update(row, values):
                _mark_unclassified(self.repository, [number])
        new = self._without_deleted(new)
        model.objects.bulk_create(new)
        self.changed += len(new)

    def save_comments(self, records: Sequence[CommentRecord]) -> None:
        by_id: dict[tuple[str, int], CommentRecord] = {}
        for record in records:
            other = by_id.setdefault((record.kind.value, record.github_id), record)
            if other is not record and (self.is_current or _replaces(record, other)):
                by_id[record.kind.value, record.github_id] = record
        candidates = self.repository.comments.filter(
            kind__in={kind for kind, _ in by_id}, github_id__in=[github_id for _, github_id in by_id]
        )
        stored = {(comment.kind, comment.github_id): comment for comment in candidates}
        new = self._without_deleted([record for key, record in by_id.items() if key not in stored])
        touched = {record.number for record in new}
        edited = {}
        for key in by_id.keys() & stored.keys():
            changes = self._update_comment(stored[key], by_id[key])
            if changes:
                touched.add(stored[key].number)
            if "body" in changes:
                edited[stored[key]] = changes["body"]
        forget_removed_words(self.repository, edited)
        for comment in edited:
            self._release_pins(comment)
        self._create_comments(PullRequest, "pull", [r for r in new if r.kind != CommentKind.DISCUSSION])
        self._create_comments(Discussion, "discussion", [r for r in new if r.kind == CommentKind.DISCUSSION])
        _mark_unclassified(self.repository, touched)

    def save_commits(self, records: Sequence[CommitRecord]) -> None:
        by_sha = {record.sha: record for record in records}
        known = set(self.repository.commits.filter(sha__in=by_sha).values_list("sha", flat=True))
        new = [Commit(repository=self.repository, **_columns(r)) for sha, r in by_sha.items() if sha not in known]
        Commit.objects.bulk_create(new)
        self.changed += len(new)

    def _without_deleted(self, new: list[Numbered]) -> list[Numbered]:
        """Leaves out what only a file has, although it is old enough to have been there when GitHub was last read."""
        if self.is_current or not new:
            return new
        # Only a reading or a skip sets `due_at`. One failure is a reading without the diff, and more are a skip.
        read = ListedItem.objects.filter(
            listing__connection__repository=self.repository,
            number__in={each.number for each in new},
            due_at__isnull=False,
            failures__lte=1,
        )
        read_up_to = dict(read.values_list("number", "updated_at"))
        return [each for each in new if each.number not in read_up_to or each.created_at > read_up_to[each.number]]

    def _parents(self, model: type[Parent], numbers: Collection[int]) -> dict[int, Parent]:
        return {row.number: row for row in model.objects.filter(repository=self.repository, number__in=numbers)}

    def _create_comments(self, model: type[Parent], relation: str, records: Sequence[CommentRecord]) -> None:
        parents = self._parents(model, {record.number for record in records})
        placeholders: list[Any] = []
        for record in sorted(records, key=lambda record: record.created_at):
            parent = parents.get(record.number)
            if parent is None:
                parents[record.number] = model(
                    repository=self.repository,
                    number=record.number,
                    url=storable(record.url.partition("#")[0]),
                    created_at=record.created_at,
                    updated_at=record.created_at,
                    is_placeholder=True,
                )
                placeholders.append(parents[record.number])
            elif parent.is_placeholder and record.created_at < parent.created_at:
                parent.created_at = parent.updated_at = record.created_at
                parent.save(update_fields=["created_at", "updated_at"])
        model.objects.bulk_create(placeholders)
        Comment.objects.bulk_create(
            Comment(repository=self.repository, **self._comment_columns(record), **{relation: parents[record.number]})
            for record in records
        )
        self.changed += len(records)

    def _comment_columns(self, record: CommentRecord) -> dict[str, Any]:
        is_current_review = self.is_current and record.kind == CommentKind.REVIEW
        return _columns(record) | ({"seen_at": timezone.now()} if is_current_review else {})

    def _update_comment(self, row: Comment, record: CommentRecord) -> dict[str, Any]:
        values = self._comment_columns(record)
        seen_at = values.pop("seen_at")
        if not self.is_current:
            if not _replaces(record, row):
                if self.on_conflict and _age(record) == _age(row):
                    self.on_conflict(row)
                return {}
            # A text can be edited down to nothing, but an export can also leave the texts out.
            says_body = record.seen_at or record.updated_at > row.updated_at
            values = _known_values(values, None) | ({"body": values["body"]} if says_body else {})
            values["updated_at"] = max(record.updated_at, row.updated_at)
        return self._update(row, values, seen_at=seen_at)

    def _update(self, row: Parent | Comment, values: dict[str, Any], **along_with: Any) -> dict[str, Any]:
        """Writes the values that differ, and returns them. `along_with` is written only if there are any."""
        changes = {name: value for name, value in values.items() if getattr(row, name) != value}
        if changes:
            type(row).objects.filter(pk=row.pk).update(**changes, **along_with)
            self.changed += 1
        return changes

    def _release_pins(self, comment: Comment) -> None:
        """Lets detection judge an edited comment anew, since it may no longer make the same request."""
        Pin.objects.filter(
            pattern__repository=self.repository,
            kind=Pin.Kind.HELD,
            marker_key__startswith=f"{comment.kind}:{comment.github_id}:",
        ).delete()


def _age(comment: Comment | CommentRecord) -> tuple[bool, datetime]:
    """Orders the versions of one comment. A dismissal is final, so it outranks any date."""
    return comment.review_state == DISMISSED, max(comment.updated_at, comment.seen_at or comment.updated_at)


def _replaces(version: CommentRecord, known: Comment | CommentRecord) -> bool:
    """Whether a version from a file is the newer one. If dates cannot tell, it may take words away but add none."""
    if _age(version) != _age(known):
        return _age(version) > _age(known)
    return words_in(storable(version.body)) <= words_in(known.body) | REDACTION_WORDS


def _known_values(values: dict[str, Any], known_state: str | None) -> dict[str, Any]:
    """Picks what a record from a file may change. No merge is undone: some shapes of a merged PR say only "closed"."""
    known = {name: value for name, value in values.items() if _is_known(name, value)}
    if known_state == PullState.MERGED:
        del known["state"]
    return known


def _is_known(name: str, value: Any) -> bool:
    """Whether a value from a file is more than a default. A reopened PR does lose its `closed_at`."""
    if name in NEVER_RESET:
        return bool(value)
    return name == "closed_at" or value not in (None, "", "NONE", [])

"""What GitHub holds, stored as written. Field names match those of the records."""

from dataclasses import fields
from typing import Any

from django.db import models

from feedback.models.repository import Repository
from feedback.records import Author, CommentKind, CommentRecord, CommitRecord, PullRecord, PullState


class Authored(models.Model):
    url = models.TextField(blank=True)
    node_id = models.CharField(max_length=200, blank=True)
    number = models.PositiveIntegerField()
    body = models.TextField(blank=True)
    author_login = models.CharField(max_length=200, blank=True)
    author_is_bot = models.BooleanField(default=False)
    author_association = models.CharField(max_length=40, default="NONE")
    created_at = models.DateTimeField()
    updated_at = models.DateTimeField()

    class Meta:
        abstract = True

    @property
    def author(self) -> Author:
        return Author(self.author_login, self.author_is_bot, self.author_association)

    def _values_for(self, record_class: type, **converted: object) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(record_class)} | converted


class Conversation(Authored):
    title = models.TextField(blank=True)
    closed_at = models.DateTimeField(null=True)
    is_placeholder = models.BooleanField(default=False)  # Known only from its comments.
    is_classified = models.BooleanField(default=False)

    class Meta:
        abstract = True


class PullRequest(Conversation):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="pulls")
    state = models.CharField(max_length=10, default=PullState.OPEN.value)
    is_draft = models.BooleanField(default=False)
    merged_at = models.DateTimeField(null=True)
    merge_commit_sha = models.CharField(max_length=64, blank=True)
    head_sha = models.CharField(max_length=64, blank=True)
    head_ref = models.TextField(blank=True)
    base_ref = models.TextField(blank=True)
    labels = models.JSONField(default=list)
    commit_count = models.PositiveIntegerField(null=True)
    changed_files = models.PositiveIntegerField(null=True)
    paths = models.JSONField(default=list)
    is_reviewed = models.BooleanField(default=False)  # Someone other than its author reviewed or commented on it.
    is_reverted = models.BooleanField(default=False)
    revision = models.PositiveBigIntegerField(default=0)  # The repository's, when `mark_changed` last named this PR.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "number"], name="pull_number_is_unique")]
        indexes = [
            models.Index(fields=["repository", "is_reviewed", "created_at"]),
            models.Index(fields=["repository"], condition=models.Q(is_classified=False), name="unclassified_pulls"),
        ]

    def __str__(self) -> str:
        return f"PR #{self.number}"

    def to_record(self) -> PullRecord:
        typed = {"state": PullState(self.state), "labels": tuple(self.labels), "paths": tuple(self.paths)}
        return PullRecord(**self._values_for(PullRecord, **typed))


class Discussion(Conversation):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="discussions")
    category = models.CharField(max_length=200, blank=True)
    is_closed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "number"], name="discussion_number_is_unique")]

    def __str__(self) -> str:
        return f"Discussion #{self.number}"


class Comment(Authored):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="comments")
    pull = models.ForeignKey(PullRequest, models.CASCADE, null=True, related_name="comments")
    discussion = models.ForeignKey(Discussion, models.CASCADE, null=True, related_name="comments")
    kind = models.CharField(max_length=20)
    github_id = models.BigIntegerField()
    path = models.TextField(blank=True)
    line = models.PositiveIntegerField(null=True)
    start_line = models.PositiveIntegerField(null=True)
    diff_hunk = models.TextField(blank=True)
    reply_to_id = models.BigIntegerField(null=True)
    review_id = models.BigIntegerField(null=True)
    review_state = models.CharField(max_length=40, blank=True)
    editor_login = models.CharField(max_length=200, blank=True)
    editor_is_bot = models.BooleanField(default=False)
    is_pending = models.BooleanField(default=False)
    is_minimized = models.BooleanField(default=False)
    is_resolved = models.BooleanField(default=False)
    is_outdated = models.BooleanField(default=False)
    thumbs = models.IntegerField(default=0)
    seen_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "kind", "github_id"], name="comment_id_is_unique")]
        indexes = [models.Index(fields=["repository", "created_at"])]

    def __str__(self) -> str:
        return f"{self.kind} comment {self.github_id}"

    @property
    def editor(self) -> Author | None:
        if not self.editor_login:
            return None
        if self.editor_login == self.author_login:
            return self.author
        return Author.of(self.editor_login, is_bot=self.editor_is_bot)

    def to_record(self) -> CommentRecord:
        return CommentRecord(**self._values_for(CommentRecord, kind=CommentKind(self.kind)))


class Commit(models.Model):
    """A commit on the default branch."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="commits")
    sha = models.CharField(max_length=64)
    message = models.TextField(blank=True)
    committed_at = models.DateTimeField()
    parents = models.JSONField(default=list)
    url = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "sha"], name="commit_sha_is_unique")]

    def __str__(self) -> str:
        return self.sha[:7]

    def to_record(self) -> CommitRecord:
        return CommitRecord(self.sha, self.message, self.committed_at, tuple(self.parents), self.url)

from enum import StrEnum

from django.db import models

from feedback.models.base import Addressable
from feedback.models.repository import NEVER, Repository


class Room(StrEnum):
    DECISIONS = "decisions"
    PATTERNS = "patterns"
    STANDARDS = "standards"
    LESSONS = "lessons"


class Status(StrEnum):
    CAPTURED = "captured"
    OFFERED = "offered"
    DISMISSED = "dismissed"


class Trigger(StrEnum):
    AUTOMATIC = "automatic"
    MANUAL = "manual"
    RETROACTIVE = "retroactive"


class Disposition(StrEnum):
    """What became of a finding."""

    CAPTURED = "captured"
    OFFERED = "offered"
    DUPLICATE = "duplicate"
    DISMISSED = "dismissed"
    LOW_SCORE = "low_score"
    NEEDS_DIFF = "needs_diff"
    NIT = "nit"
    REFUSED = "refused"
    OUT_OF_SCOPE = "out_of_scope"

    @property
    def label(self) -> str:
        return _DISPOSITION_LABELS[self]


_DISPOSITION_LABELS = {
    Disposition.CAPTURED: "Captured",
    Disposition.OFFERED: "Offered for a decision",
    Disposition.DUPLICATE: "Added to an entry as evidence",
    Disposition.DISMISSED: "Dismissed by a person",
    Disposition.LOW_SCORE: "Skipped: scored below 40",
    Disposition.NEEDS_DIFF: "Skipped: does not stand without its diff",
    Disposition.NIT: "Skipped: a nit",
    Disposition.REFUSED: "Skipped: the team refused it",
    Disposition.OUT_OF_SCOPE: "Skipped: not a request about the PR's own change",
}


class Library(models.Model):
    """What a repository's findings are scored against, and how far they have been read."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="library")
    derived = models.JSONField(default=dict)  # Hot paths, core domains, seniors and experts, with their counts.
    derived_from = models.CharField(max_length=100, blank=True)
    overrides = models.JSONField(default=dict)  # Each replaces the derived list of the same name.
    chosen = models.JSONField(default=dict)  # Keys of findings that a person captured by force, with their PRs.
    read_with = models.CharField(max_length=64, blank=True)  # Digests of the code and settings last used.
    scored_with = models.CharField(max_length=64, blank=True)
    revision = models.BigIntegerField(default=NEVER)  # The repository's, when its PRs were last read.
    rescore_from = models.DateTimeField(null=True)  # Findings from here on wait to be scored.
    edition = models.CharField(max_length=32, blank=True)  # Changes with any entry's text, for the search index.

    class Meta:
        verbose_name_plural = "libraries"

    def __str__(self) -> str:
        return f"Library of {self.repository}"


class Entry(Addressable):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="entries")
    key = models.CharField(max_length=60)  # Of the marker that it came from, so that it outlives a rebuild.
    status = models.CharField(max_length=10)
    room = models.CharField(max_length=10)
    score = models.PositiveSmallIntegerField(default=0)
    number = models.PositiveIntegerField()
    said_at = models.DateTimeField()
    pr_count = models.PositiveIntegerField(default=1)
    is_contradicted = models.BooleanField(default=False)  # It and a linked entry ask for opposite things.
    is_reverted = models.BooleanField(default=False)
    is_blocking = models.BooleanField(default=False)
    is_trusted = models.BooleanField(default=False)  # Its words are those of someone with write access.
    trigger = models.CharField(max_length=12)

    # What people did.
    is_kept = models.BooleanField(default=False)  # It no longer follows its comment.
    is_vouched = models.BooleanField(default=False)  # A maintainer has read these words and accepted them.
    decided_by = models.CharField(max_length=220, blank=True)
    decided_at = models.DateTimeField(null=True)
    edited_by = models.CharField(max_length=220, blank=True)
    edited_at = models.DateTimeField(null=True)

    path = models.TextField(blank=True)
    line = models.PositiveIntegerField(null=True)
    facets = models.TextField(blank=True)  # Tags and participants as lines, which either database can filter on.
    author = models.CharField(max_length=220, blank=True)
    category = models.CharField(max_length=20)
    severity = models.CharField(max_length=10, blank=True)
    title = models.TextField()
    titled_by = models.CharField(max_length=200, blank=True)  # The model that wrote the title, if one did.
    tags = models.JSONField(default=list)
    participants = models.JSONField(default=list)
    url = models.TextField(blank=True)
    decision = models.TextField()  # Empty only once a dismissed entry's comment is gone.
    suggested_fix = models.TextField(blank=True)
    score_parts = models.JSONField(default=list)
    vector = models.BinaryField(default=bytes)

    class Meta:
        verbose_name_plural = "entries"
        constraints = [models.UniqueConstraint(fields=["repository", "key"], name="entry_key_is_unique")]
        indexes = [
            models.Index(fields=["repository", "status", "room", "score", "said_at"]),
            models.Index(fields=["repository", "number"]),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def beyond_title(self) -> str:
        """What is worth showing of the decision beside the title, which is often drawn from it."""
        if self.decision.startswith(f"{self.title}. "):
            return self.decision[len(self.title) + 2 :]
        return self.decision if self.edited_at or len(self.decision) > len(self.title) + 25 else ""

    @property
    def is_for_agents(self) -> bool:
        return self.status == Status.CAPTURED and self.is_own_word

    @property
    def is_own_word(self) -> bool:
        """Whether someone with write access accepted it, or said all of it, the title included."""
        return self.is_vouched or (self.is_trusted and not self.titled_by)


class EntryLink(models.Model):
    """Stored once, from the newer entry to the older, and read both ways."""

    newer = models.ForeignKey(Entry, models.CASCADE, related_name="links_back")
    older = models.ForeignKey(Entry, models.CASCADE, related_name="links_forward")
    similarity = models.FloatField()
    contradicts = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["newer", "older"], name="one_link_each")]

    def __str__(self) -> str:
        return f"{self.newer_id} to {self.older_id}"


class Appraisal(models.Model):
    """What became of one finding: a line of the capture report and, if it has an entry, that entry's evidence."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="appraisals", db_index=False)
    key = models.CharField(max_length=60)
    number = models.PositiveIntegerField()
    said_at = models.DateTimeField()
    verdict = models.CharField(max_length=20)
    score = models.PositiveSmallIntegerField(null=True)
    entry = models.ForeignKey(Entry, models.SET_NULL, null=True, related_name="evidence")
    path = models.TextField(blank=True)
    finding = models.JSONField(null=True)  # All that scoring needs; null for one that is not to be scored.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "key"], name="one_appraisal_each")]
        indexes = [
            models.Index(fields=["repository", "number"]),
            models.Index(fields=["repository", "said_at"]),
            models.Index(fields=["repository", "verdict"]),
        ]

    def __str__(self) -> str:
        return f"{self.key}: {self.verdict}"

    @property
    def label(self) -> str:
        return Disposition(self.verdict).label

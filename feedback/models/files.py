from datetime import datetime

from django.db import models

from feedback.models.base import Addressable
from feedback.models.patterns import Marker, Pattern
from feedback.models.repository import Repository


class Tree(models.Model):
    """The default branch's paths, as last read."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="tree")
    commit_sha = models.CharField(max_length=64, blank=True)
    paths = models.JSONField(default=list)
    is_truncated = models.BooleanField(default=False)
    read_at = models.DateTimeField()
    requested_paths = models.JSONField(default=list)  # Other files that people have chosen as targets.

    def __str__(self) -> str:
        return f"Tree of {self.repository}"


class RepositoryFile(models.Model):
    """A copy of an instruction or settings file on the default branch."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="files")
    path = models.TextField()
    blob_sha = models.CharField(max_length=64, blank=True)
    text = models.TextField(blank=True)
    link_target = models.TextField(blank=True)
    is_editable = models.BooleanField(default=True)  # False when it is too large or not UTF-8.
    line_dates = models.JSONField(default=list)  # [last line, ISO date] for each run of lines, in order.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "path"], name="file_path_is_unique")]

    def __str__(self) -> str:
        return self.path

    def written_at(self, line: int) -> datetime | None:
        return next((datetime.fromisoformat(date) for last, date in self.line_dates if line <= last), None)


class WrittenRule(Addressable):
    """A sentence of an instruction file that says what to do. It shares its evidence with patterns, and takes none."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="written_rules")
    text = models.TextField()
    path = models.TextField()
    line = models.PositiveIntegerField()
    scope = models.JSONField(default=list)  # Globs. Empty for the whole repository.
    written_at = models.DateTimeField(null=True)

    gathered_keys = models.JSONField(default=list)  # The markers that detection found for it, in or out of its scope.
    pattern = models.ForeignKey(Pattern, models.SET_NULL, null=True, related_name="+")  # It makes the same request.
    evidence = models.ManyToManyField(Marker, related_name="written_rules")
    asked_since = models.PositiveIntegerField(default=0)  # Of `pulls_since`.
    pulls_since = models.PositiveIntegerField(default=0)  # The reviewed PRs that were opened after it was written.
    last_asked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.text

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def requests_since(self) -> models.QuerySet[Marker]:
        """The evidence on PRs whose authors could have read the rule. That is every PR where its date is unknown."""
        on_pulls = self.evidence.exclude(comment__pull=None)
        return on_pulls.filter(comment__pull__created_at__gt=self.written_at) if self.written_at else on_pulls

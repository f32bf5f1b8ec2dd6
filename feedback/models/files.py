from datetime import datetime

from django.db import models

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

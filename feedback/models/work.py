"""The state of background work. It lives here because a Celery message is only a wake-up."""

from django.db import models
from django.utils import timezone

from feedback.models.repository import Repository


class Schedule(models.Model):
    repository = models.OneToOneField(Repository, models.CASCADE, related_name="schedule")
    due_at = models.DateTimeField(null=True)  # Of the next pipeline run; null when there is nothing to wait for.
    poll_at = models.DateTimeField(null=True)  # When a run should next ask GitHub; null for at once.
    lease = models.CharField(max_length=32, blank=True)
    leased_until = models.DateTimeField(null=True)
    stage = models.CharField(max_length=100, blank=True)
    derived_revision = models.BigIntegerField(default=-1)  # The repository's revision that all stages have seen.
    finished_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Schedule of {self.repository}"

    @property
    def is_running(self) -> bool:
        return self.leased_until is not None and self.leased_until > timezone.now()

    @property
    def is_busy(self) -> bool:
        return self.is_running or (self.due_at is not None and self.due_at <= timezone.now())


class Heartbeat(models.Model):
    queue = models.CharField(max_length=20, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.queue


class Upload(models.Model):
    """Files that wait to be imported, and afterwards the report on them."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="uploads")
    created_at = models.DateTimeField(auto_now_add=True)
    file_names = models.JSONField(default=list)
    finished_at = models.DateTimeField(null=True)
    summary = models.TextField(blank=True)
    warnings = models.JSONField(default=list)
    has_failed = models.BooleanField(default=False)
    attempts = models.PositiveSmallIntegerField(default=0)

    def __str__(self) -> str:
        return ", ".join(self.file_names)


class UploadChunk(models.Model):
    """Uploads pass through the database, since a worker need not share a disk with the web server."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="chunks")
    file_index = models.PositiveIntegerField()
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Chunk {self.pk} of {self.upload}"

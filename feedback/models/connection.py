from django.db import models

from feedback.models.repository import Repository


class Connection(models.Model):
    """How a repository is reached on GitHub, and how far it has been read. An imported repository has none."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="connection")
    encrypted_token = models.TextField(blank=True)  # Empty: the token comes from the environment.
    login = models.CharField(max_length=200, blank=True)  # The token's own account, as a handle.
    node_id = models.CharField(max_length=200, blank=True)
    head_sha = models.CharField(max_length=64, blank=True)  # The default branch, as last seen.
    since = models.DateTimeField(null=True)  # The depth of the first sync; null for the whole history.
    synced_at = models.DateTimeField(null=True)  # When a sync last read everything.
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Connection of {self.repository}"

    @property
    def is_incomplete(self) -> bool:
        return self.synced_at is None or bool(self.error)


class Access(models.Model):
    """GitHub's answer on whether someone may write to a connected repository."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="accesses")
    handle = models.CharField(max_length=200)  # Lower case.
    can_write = models.BooleanField()
    checked_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "handle"], name="one_access_each")]

    def __str__(self) -> str:
        return self.handle

from django.db import models

from feedback.models import Repository


class ChannelManager(models.Manager["Channel"]):
    def failing(self) -> models.QuerySet["Channel"]:
        return self.exclude(error="")


class Channel(models.Model):
    """Somewhere that a repository's notices go: a mailbox or a chat room."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="channels")
    name = models.CharField(max_length=100)
    service = models.CharField(max_length=40)
    encrypted_url = models.TextField()
    last_sent_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)  # Of the last attempt.
    failed_at = models.DateTimeField(null=True)

    objects = ChannelManager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.name} ({self.service})"


class Notice(models.Model):
    """The next notice of its kind for a channel. It is worded when it is sent, so an outage builds up no backlog."""

    class Kind(models.TextChoices):
        PATTERNS = "patterns", "New patterns"
        DIGEST = "digest", "Weekly digest"
        TEST = "test"

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="notices")
    kind = models.CharField(max_length=10, choices=Kind.choices)
    due_at = models.DateTimeField(db_index=True)  # While it is being sent: when the sender counts as dead.
    failures = models.PositiveSmallIntegerField(default=0)
    open_claims = models.PositiveSmallIntegerField(default=0)  # Senders in a row that took it and never reported.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "kind"], name="one_notice_of_each_kind")]

    def __str__(self) -> str:
        return self.get_kind_display()


class KnownPattern(models.Model):
    """A pattern that is no news to a channel. It is named by fingerprint to outlive a rebuild."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="known_patterns")
    fingerprint = models.CharField(max_length=12)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "fingerprint"], name="pattern_is_known_once")]

    def __str__(self) -> str:
        return self.fingerprint

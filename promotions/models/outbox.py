from django.db import models
from django.utils import timezone

from feedback.models import Repository
from promotions.models.promotion import Promotion


class Write(models.Model):
    """Something to be created on GitHub exactly once. It is committed together with the decision behind it."""

    class Kind(models.TextChoices):
        DISCUSSION = "discussion"
        ISSUE = "issue", "Action issue"
        PULL_REQUEST = "pull-request", "Pull request"
        PULL_UPDATE = "pull-update", "Update of the rules pull request"
        DECISION = "decision", "Decision, posted to the discussion"
        REPLY = "reply", "Reply in the discussion"
        CLOSE = "close", "Closing of the discussion"
        REOPEN = "reopen", "Reopening of the discussion"
        TAG = "tag", "Feedback tag"
        CLOSING_NOTE = "duplicate-note", "Note about a closing"
        DUPLICATE_CLOSE = "duplicate-close", "Closing of a duplicate"
        LANDED_CLOSE = "landed-close", "Closing of an issue or PR that is no longer needed"

    class Status(models.TextChoices):
        WAITING = "waiting"
        SENDING = "sending"
        SENT = "sent"
        FAILED = "failed"  # GitHub said no, and a person has to act.
        CANCELLED = "cancelled"

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="writes")
    promotion = models.ForeignKey(Promotion, models.CASCADE, null=True, related_name="writes")
    kind = models.CharField(max_length=20, choices=Kind.choices)
    key = models.CharField(max_length=100)  # Hidden in the body, so that the write can be found on GitHub.
    title = models.TextField(blank=True)
    body = models.TextField(blank=True)
    parent_number = models.PositiveIntegerField(null=True)  # The PR that a tag goes on, or what is closed.
    # For the rule, reason and example: the words that the draft took from a review comment.
    borrowed_words = models.JSONField(default=dict)
    retires = models.BooleanField(default=False)
    after = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    status = models.CharField(max_length=10, choices=Status.choices, default=Status.WAITING)
    due_at = models.DateTimeField(default=timezone.now)  # While it is being sent: when the sender counts as dead.
    held_until = models.DateTimeField(null=True)  # The end of the time to undo it, which nothing shortens.
    claims = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    blockers = models.JSONField(default=list)
    may_exist = models.BooleanField(default=False)  # It went out, and no clear answer came back.
    may_be_copied = models.BooleanField(default=False)  # With no connection, its text was offered for copying.
    last_sent_at = models.DateTimeField(null=True)
    parent_updated_at = models.DateTimeField(null=True)  # Of what a comment goes on, just before it was last sent.
    sent_as = models.JSONField(default=list)  # Accounts that may have tried; the token can be replaced.

    finished_at = models.DateTimeField(null=True)
    number = models.PositiveIntegerField(null=True)
    url = models.TextField(blank=True)
    note = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["repository", "key"], name="write_key_is_unique")]
        indexes = [models.Index(fields=["status", "due_at"])]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} ({self.status})"

    @property
    def is_unsent(self) -> bool:
        return self.status in UNSENT

    @property
    def is_held(self) -> bool:
        return self.held_until is not None and self.held_until > timezone.now()

    @property
    def was_tried(self) -> bool:
        """Whether a sender, or a person who copied its text, may ever have put it on GitHub."""
        return bool(self.sent_as) or self.may_be_copied


class RulesPull(models.Model):
    """The one pull request that holds a repository's waiting rules. It starts afresh when that is merged or closed."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="rules_pull")
    branch = models.TextField(blank=True)
    number = models.PositiveIntegerField(null=True)
    entries = models.JSONField(default=dict)  # By rule id: each change that is, or may be, on the branch.
    # The heads that hold nobody else's work, each with the commit of the default branch that it is built on.
    own_heads = models.JSONField(default=dict)
    expected_tree = models.TextField(blank=True)  # A digest that identifies our last commit, should its answer be lost.
    seen_head = models.TextField(blank=True)
    seen_blobs = models.JSONField(default=dict)  # By path: the default branch's version of each file that it changes.

    def __str__(self) -> str:
        return self.branch


UNSENT = (Write.Status.WAITING, Write.Status.SENDING, Write.Status.FAILED)
CHANGES = (Write.Kind.ISSUE, Write.Kind.PULL_REQUEST)  # The kinds that carry a rule to its file.

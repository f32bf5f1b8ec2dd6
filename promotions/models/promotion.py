from collections.abc import Callable

from django.conf import settings
from django.db import models
from django.dispatch import receiver

from feedback.models import Pattern, Repository
from feedback.models.base import Addressable
from feedback.models.signals import words_removed
from promotions.states import IN_PULL, State


class Via(models.TextChoices):
    ISSUE = "issue", "action issue"
    PULL_REQUEST = "pull-request", "pull request"
    PATCH = "patch", "patch"


class Promotion(Addressable):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="promotions")
    pattern = models.OneToOneField(Pattern, models.CASCADE, related_name="promotion")
    state = models.CharField(max_length=20, choices=State.choices, default=State.UNDECIDED, db_index=True)
    version = models.PositiveIntegerField(default=0)  # Raised by every move, so that a stale form is noticed.
    created_at = models.DateTimeField(auto_now_add=True)
    changed_at = models.DateTimeField(auto_now=True)

    rule = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    scope = models.JSONField(default=list)
    example = models.JSONField(null=True)
    target = models.CharField(max_length=20, blank=True)
    custom_path = models.TextField(blank=True)
    replaced_line = models.TextField(blank=True)  # Of `path`, when the rule sharpens a line rather than adding one.
    path = models.TextField(blank=True)  # Where the target leads, and later where the rule was last seen.
    heading = models.TextField(blank=True)  # What the rule is written under. Empty for our own section.
    position = models.PositiveIntegerField(null=True)  # Among the rules that wait for one file, once arranged.
    via = models.CharField(max_length=20, choices=Via.choices, blank=True)
    assignee = models.CharField(max_length=100, blank=True)  # On GitHub.

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")  # Who decides.
    decided_by = models.CharField(max_length=220, blank=True)
    decided_at = models.DateTimeField(null=True)
    rejection_reason = models.TextField(blank=True)
    snoozed_until = models.DateTimeField(null=True)
    attention = models.TextField(blank=True)  # Why something done on GitHub was not applied.
    ignores_blockers = models.BooleanField(default=False)

    discussion_category = models.CharField(max_length=100, blank=True)  # Empty for the repository's own.
    discussion_number = models.PositiveIntegerField(null=True)
    discussion_url = models.TextField(blank=True)
    discussion_seen_at = models.DateTimeField(null=True)  # Its own update time, when it was last read.
    discussed = models.JSONField(default=dict)  # The rule and target in the discussion, as last accepted.
    discussed_choice = models.JSONField(default=dict)  # What an approval on GitHub approves.
    last_command_id = models.BigIntegerField(default=0)  # Commands up to this comment have been dealt with.
    reopened_at = models.DateTimeField(null=True)  # Votes from before this no longer count.

    # The issue or PR that adds the rule or, once that is decided, retires it.
    item_number = models.PositiveIntegerField(null=True)
    item_url = models.TextField(blank=True)

    landed_at = models.DateTimeField(null=True)
    landed_text = models.TextField(blank=True)
    landed_line = models.PositiveIntegerField(null=True)
    ended_at = models.DateTimeField(null=True)
    missing_paths = models.JSONField(default=list)
    verdict = models.CharField(max_length=20, blank=True)
    impact = models.JSONField(null=True)

    def __str__(self) -> str:
        return self.rule or str(self.pattern)

    @property
    def rule_id(self) -> str:
        return rule_id_of(self.pattern)

    @property
    def is_in_rules_pull(self) -> bool:
        """Whether its addition or retirement waits in the repository's rules PR, where it can still be changed."""
        pull = getattr(self.repository, "rules_pull", None) if self.state in IN_PULL and self.item_number else None
        return pull is not None and pull.number == self.item_number


def rule_id_of(pattern: Pattern) -> str:
    return pattern.fingerprint[:8]


@receiver(words_removed)
def _forget_rejected_draft(pattern: Pattern, is_stale: Callable[[str], bool], **_: object) -> None:
    """A rejection keeps a copy of the draft, which is reviewers' words and nobody's choice."""
    rejected = Promotion.objects.filter(pattern=pattern, state=State.REJECTED, target="").exclude(
        rule=pattern.typed_rule
    )
    if any(is_stale(promotion.rule) for promotion in rejected):
        rejected.update(rule="")


class Event(models.Model):
    """A line in a promotion's history."""

    promotion = models.ForeignKey(Promotion, models.CASCADE, related_name="events")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    actor = models.CharField(max_length=220)
    move = models.CharField(max_length=20, blank=True)  # The name of a `Move`; empty when the state stayed.
    phrase = models.CharField(max_length=200)
    detail = models.TextField(blank=True)

    class Meta:
        ordering = ["created_at", "pk"]

    def __str__(self) -> str:
        return f"{self.actor} {self.phrase}"


class WrittenLine(models.Model):
    """A line in an instruction file that covers a pattern or conflicts with it."""

    pattern = models.ForeignKey(Pattern, models.CASCADE, related_name="written_lines")
    path = models.TextField()
    line = models.PositiveIntegerField()
    text = models.TextField()
    conflicts = models.BooleanField()
    written_at = models.DateTimeField(null=True)
    asked_since = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.place

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

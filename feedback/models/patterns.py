from typing import Self

from django.conf import settings
from django.db import models

from feedback.models.base import Addressable
from feedback.models.history import Comment
from feedback.models.repository import Repository
from feedback.records import CommentKind


class Marker(models.Model):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="markers")
    comment = models.ForeignKey(Comment, models.CASCADE, related_name="markers")
    key = models.CharField(max_length=60)
    number = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    code = models.TextField(blank=True)
    suggestion = models.TextField(null=True)  # noqa: DJ001 - An empty suggestion deletes the lines.
    category = models.CharField(max_length=20)
    confidence = models.FloatField()
    severity = models.CharField(max_length=10, blank=True)
    provider = models.CharField(max_length=100)
    source = models.CharField(max_length=10)
    is_tagged = models.BooleanField(default=False)
    is_remembered = models.BooleanField(default=False)  # Its text is a rule that a trusted person gave to `/remember`.
    is_reply = models.BooleanField(default=False)
    is_refused = models.BooleanField(default=False)
    # What shows that it was refused or else taken up: the `sign`, and a reply's `author`, `text` and `url`.
    response = models.JSONField(null=True)
    created_at = models.DateTimeField()
    is_placed = models.BooleanField(default=False)  # Detection has seen it as it now stands.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "key"], name="marker_key_is_unique")]
        indexes = [
            models.Index(fields=["repository", "created_at", "category"], name="markers_by_date"),
            models.Index(fields=["repository", "number", "provider"], name="markers_by_number"),
            models.Index(fields=["created_at"]),
            models.Index(fields=["repository"], condition=models.Q(is_placed=False), name="unplaced_markers"),
            models.Index(fields=["repository"], condition=models.Q(is_tagged=True), name="tagged_markers"),
        ]

    def __str__(self) -> str:
        return self.key

    @property
    def reference(self) -> str:
        return f"{'Discussion' if self.key.startswith(CommentKind.DISCUSSION) else 'PR'} #{self.number}"


class PatternQuerySet(models.QuerySet["Pattern"]):
    def current(self) -> Self:
        return self.filter(merged_into=None)

    def ranked(self, *, by_recency: bool = False) -> Self:
        """Best first, with emerging patterns last. `by_recency` also weighs how lately each was asked for."""
        recency = ["-recent_score"] if by_recency else []
        # "open" sorts after "emerging", so descending order puts emerging patterns last.
        return self.order_by("-strength", *recency, "-score", "-pr_count", "first_asked_at", "rule", "pk")


class Pattern(Addressable):
    class Strength(models.TextChoices):
        OPEN = "open"
        EMERGING = "emerging"

    class Kind(models.TextChoices):
        OWN = "own", "The team's own"
        GENERAL = "general", "General practice"
        TOOL = "tool", "A tool's job"

    class Wording(models.TextChoices):
        """Where the words that head a pattern come from."""

        MODEL = "model"
        DRAFTED = "drafted"
        QUOTED = "quoted"
        PERSON = "person"

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="patterns")
    fingerprint = models.CharField(max_length=12)
    created_at = models.DateTimeField(auto_now_add=True)
    version = models.PositiveIntegerField(default=0)  # Raised when a person acts, so that detection cannot undo it.

    # What people did. A kept pattern is never deleted and holds its pinned evidence through any rebuild.
    is_kept = models.BooleanField(default=False)
    is_gathering = models.BooleanField(default=False)  # Started by a person, and not yet seen by detection.
    typed_rule = models.TextField(blank=True)
    chosen_category = models.CharField(max_length=20, blank=True)
    chosen_kind = models.CharField(max_length=10, choices=Kind.choices, blank=True)
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")

    # All below is derived from the evidence.
    rule = models.TextField(blank=True)  # Empty where a person has to word it, so that nothing can approve it as it is.
    wording = models.CharField(max_length=10, choices=Wording.choices, default=Wording.DRAFTED)
    remembered_by = models.CharField(max_length=220, blank=True)  # Who stated it with `/remember`.
    quotation = models.TextField(blank=True)  # Its most typical comment, which heads it while it has no rule.
    shared_words = models.JSONField(default=list)  # The words of the quotation that other PRs use too.
    category = models.CharField(max_length=20)
    kind = models.CharField(max_length=10, choices=Kind.choices, default=Kind.GENERAL)
    is_broad = models.BooleanField(default=False)  # Tags that share a category and nothing else.
    strength = models.CharField(max_length=10, choices=Strength.choices, default=Strength.EMERGING)
    opened_at = models.DateTimeField(null=True)  # When Precedent first saw it at the threshold.
    detection_score = models.FloatField(default=0.5)
    score = models.FloatField(default=0)  # Its rank, with no regard to age.
    recent_score = models.FloatField(default=0)  # Its rank in the Inbox, where recent requests count for more.
    evidence_count = models.PositiveIntegerField(default=0)
    rank_reasons = models.JSONField(default=list)
    pr_count = models.PositiveIntegerField(default=0)  # PRs and discussions.
    discussion_count = models.PositiveIntegerField(default=0)
    reverted_count = models.PositiveIntegerField(default=0)
    refused_count = models.PositiveIntegerField(default=0)  # The PRs on which the team refused it.
    is_refused = models.BooleanField(default=False)  # On most of its PRs, so its rule is not to ask for it.
    reviewers = models.JSONField(default=list)
    providers = models.JSONField(default=list)
    only_outsiders = models.BooleanField(default=False)
    asked_by_month = models.JSONField(default=dict)  # "2026-03": the PRs that first drew it in that month.
    first_asked_at = models.DateTimeField(null=True)
    last_asked_at = models.DateTimeField(null=True)
    is_dormant = models.BooleanField(default=False)
    superseded_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    meaning = models.BinaryField(default=bytes)  # Its evidence as one vector, for finding its twins.
    alternatives = models.JSONField(default=list)
    reason = models.TextField(blank=True)
    example = models.JSONField(null=True)
    scope = models.JSONField(default=list)
    tooling = models.TextField(blank=True)
    worded_by_model = models.CharField(max_length=200, blank=True)
    model_kind = models.CharField(max_length=10, choices=Kind.choices, blank=True)  # It outranks the local signs.

    objects = PatternQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "fingerprint"], name="fingerprint_is_unique")]
        indexes = [models.Index(fields=["strength", "is_dormant", "-score"])]

    def __str__(self) -> str:
        return self.rule or self.quotation or f"Recurring {self.category} feedback"

    @property
    def is_worded_by_person(self) -> bool:
        return bool(self.typed_rule or self.remembered_by)

    @property
    def requests(self) -> models.QuerySet["Evidence"]:
        """The evidence that counts as asking. That leaves out PRs that refused it, unless the rule is not to ask."""
        refused_on = self.evidence.filter(marker__is_refused=True).values("marker__number")
        return self.evidence.all() if self.is_refused else self.evidence.exclude(marker__number__in=refused_on)


class Twin(models.Model):
    """Two patterns of different repositories that make the same request. Each pair is stored both ways."""

    pattern = models.ForeignKey(Pattern, models.CASCADE, related_name="twins")
    other = models.ForeignKey(Pattern, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pattern", "other"], name="twin_is_unique")]

    def __str__(self) -> str:
        return f"{self.pattern_id} and {self.other_id}"


class Evidence(models.Model):
    pattern = models.ForeignKey(Pattern, models.CASCADE, related_name="evidence")
    marker = models.ForeignKey(Marker, models.CASCADE, related_name="evidence")
    closeness = models.FloatField(default=1)
    text = models.TextField(blank=True)  # The part of the marker that makes this request.
    reading = models.TextField(blank=True)  # The sentence that a model found behind it, if that is why it is here.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pattern", "marker"], name="evidence_is_unique")]

    def __str__(self) -> str:
        return f"{self.marker} in {self.pattern_id}"


class Pin(models.Model):
    """A person's word on whether a marker belongs to a pattern. It names the marker by key to outlive a rebuild."""

    class Kind(models.TextChoices):
        HELD = "held"  # It was evidence when someone acted on the pattern.
        ADDED = "added"
        REMOVED = "removed"

    pattern = models.ForeignKey(Pattern, models.CASCADE, related_name="pins")
    marker_key = models.CharField(max_length=60, db_index=True)
    kind = models.CharField(max_length=10, choices=Kind.choices)
    closeness = models.FloatField(default=1)
    text = models.TextField(blank=True)
    reading = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pattern", "marker_key"], name="one_pin_each")]

    def __str__(self) -> str:
        return f"{self.marker_key} {self.kind}"


class CategoryCorrection(models.Model):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="category_corrections")
    marker_key = models.CharField(max_length=60)
    category = models.CharField(max_length=20)
    corrected_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "marker_key"], name="one_correction_each")]

    def __str__(self) -> str:
        return f"{self.marker_key} is {self.category}"


class Correction(models.Model):
    """One change that a person made to patterns or to a marker, with what it takes to undo it."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="corrections")
    pattern = models.ForeignKey(Pattern, models.CASCADE, null=True, related_name="+")
    other = models.ForeignKey(Pattern, models.SET_NULL, null=True, related_name="+")  # Merged in, or split off.
    started = models.ForeignKey(Pattern, models.SET_NULL, null=True, related_name="+")  # Undoing deletes it.
    created_at = models.DateTimeField(auto_now_add=True)
    actor = models.CharField(max_length=220)
    phrase = models.CharField(max_length=200)  # Follows the actor's name.
    changes = models.JSONField(default=list)  # Each is [table, pattern id, field or marker key, before, after].
    undone_by = models.CharField(max_length=220, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.actor} {self.phrase}"


class FormerPattern(models.Model):
    """What is left of a deleted pattern, so that its address can lead to where its evidence went."""

    id = models.BigIntegerField(primary_key=True)  # The pattern's own.
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+")
    marker_keys = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Former pattern {self.pk}"


class DetectionState(models.Model):
    """What lets new markers be placed without detecting everything again."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="detection")
    classified_with = models.CharField(max_length=64, blank=True)  # Digests of the settings and models last used.
    detected_with = models.CharField(max_length=64, blank=True)
    detected_at = models.DateTimeField(null=True)
    index = models.BinaryField(default=bytes)
    indexed_patterns = models.JSONField(default=list)  # The pattern id of each group in the index, or null.
    changes_since = models.PositiveIntegerField(default=0)
    boilerplate = models.JSONField(default=list)  # Digests of the lines that are left out of markers.

    def __str__(self) -> str:
        return f"Detection state of {self.repository}"

"""What a language model was asked about a repository's markers, and what it answered."""

from django.db import models

from feedback.models.patterns import Marker
from feedback.models.repository import Repository


class ReadingState(models.Model):
    """Whether a model reads a repository, and how that is going."""

    LARGEST_QUESTION = 100  # Markers, which come to about 8,000 tokens.

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="reading")
    is_on = models.BooleanField(default=False)
    # A coding agent fetches its own questions, so choosing one is no consent to the endpoint.
    uses_endpoint = models.BooleanField(default=False)
    question_size = models.PositiveSmallIntegerField(default=LARGEST_QUESTION)  # Smaller after a failure.
    may_need_joining = models.BooleanField(default=False)  # An answer has come since the groups were last looked at.
    due_at = models.DateTimeField(null=True)  # When the endpoint is asked next; null while nothing waits.
    problem = models.TextField(blank=True)  # The last thing that went wrong in the endpoint's last run.
    calls = models.PositiveIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)  # As the endpoint counted them.

    def __str__(self) -> str:
        return f"Reading of {self.repository}"


class Reading(models.Model):
    """The general rules that a model found behind one marker. It is deleted when the marker's words change."""

    marker = models.OneToOneField(Marker, models.CASCADE, related_name="reading")
    sentences = models.JSONField(default=list)
    is_worth_keeping = models.BooleanField(default=False)  # In the library.
    read_by = models.CharField(max_length=200)

    def __str__(self) -> str:
        return " ".join(self.sentences)


class SentenceGroup(models.Model):
    """Sentences that a model has been shown together, with what it said about them."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="sentence_groups")
    sentences = models.JSONField()
    pr_count = models.PositiveIntegerField()  # When it was shown.
    rule = models.TextField(blank=True)  # Empty if the model passed over the group, or dropped it.
    kind = models.CharField(max_length=10, blank=True)
    is_dropped = models.BooleanField(default=False)
    is_compared = models.BooleanField(default=True)  # False while another question may have made the same rule.
    read_by = models.CharField(max_length=200)

    def __str__(self) -> str:
        return self.rule or self.sentences[0]


class Question(models.Model):
    """One entry in the queue that the endpoint and coding agents share. Its text is written when it is asked."""

    class Step(models.TextChoices):
        READ = "read"
        JOIN = "join"

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="questions")
    key = models.CharField(max_length=40)
    step = models.CharField(max_length=10, choices=Step.choices)
    subjects = models.JSONField()  # The markers or groups that it numbers, in order.
    is_from_outsiders = models.BooleanField(default=False)
    is_last_round = models.BooleanField(default=True)  # No other question could join the same sentences.
    failures = models.PositiveSmallIntegerField(default=0)
    problem = models.TextField(blank=True)  # What was wrong with the last answer.
    is_open = models.BooleanField(default=True)  # A closed one stays, so that its answer file is known.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "key"], name="question_key_is_unique")]

    def __str__(self) -> str:
        return self.key

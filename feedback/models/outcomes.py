from enum import StrEnum

from django.db import models

from feedback.categories import CATEGORIES
from feedback.models.history import PullRequest
from feedback.models.repository import NEVER, Repository

CATEGORY_BITS = {category: 1 << position for position, category in enumerate(CATEGORIES)}


class OutcomeKind(StrEnum):
    MERGED_CLEAN = "merged_clean"
    MERGED_WITH_CHANGES = "merged_with_changes"
    CLOSED_UNMERGED = "closed_unmerged"
    REVERTED = "reverted"
    OPEN = "open"


REWARDS: dict[str, float | None] = {
    OutcomeKind.MERGED_CLEAN: 1.0,
    OutcomeKind.MERGED_WITH_CHANGES: 0.7,
    OutcomeKind.CLOSED_UNMERGED: 0.0,
    OutcomeKind.REVERTED: -1.0,
    OutcomeKind.OPEN: None,
}
LABELS: dict[str, str] = {
    OutcomeKind.MERGED_CLEAN: "Merged clean",
    OutcomeKind.MERGED_WITH_CHANGES: "Merged with changes",
    OutcomeKind.CLOSED_UNMERGED: "Closed unmerged",
    OutcomeKind.REVERTED: "Reverted",
    OutcomeKind.OPEN: "Open",
}


class RevertStatus(StrEnum):
    REVERTED = "reverted"
    RESTORED = "restored"  # Reverted, and then landed again.
    PARTIAL = "partial"


def categories_in(bits: int) -> list[str]:
    return [category for category, bit in CATEGORY_BITS.items() if bits & bit]


class Outcome(models.Model):
    """How a PR ended. A PR that is known only from its comments has none."""

    pull = models.OneToOneField(PullRequest, models.CASCADE, primary_key=True, related_name="outcome")
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="outcomes")
    number = models.PositiveIntegerField()
    outcome = models.CharField(max_length=20)  # An OutcomeKind.
    reward = models.FloatField(null=True)
    dated_at = models.DateTimeField()  # When it was merged or closed; while it is open, when it was opened.
    agent = models.CharField(max_length=40, blank=True)  # Empty means unknown, not human.
    area = models.CharField(max_length=200, blank=True)
    category_bits = models.PositiveIntegerField(default=0)  # The categories of its markers.

    revert_status = models.CharField(max_length=10, blank=True)  # A RevertStatus, if anything undid it.
    reverted_at = models.DateTimeField(null=True)
    proof = models.TextField(blank=True)  # The words that say so; for a partial revert, the note.
    proof_reference = models.CharField(max_length=20, blank=True)  # "#12" or a short SHA.
    proof_url = models.TextField(blank=True)
    restored_at = models.DateTimeField(null=True)
    restored_reference = models.CharField(max_length=20, blank=True)
    restored_url = models.TextField(blank=True)

    scan_digest = models.CharField(max_length=16, blank=True)  # Of the PR's fields that the scan for reverts reads.

    class Meta:
        indexes = [
            models.Index(fields=["dated_at"]),
            models.Index(fields=["repository", "reverted_at"], condition=~models.Q(revert_status=""), name="reverts"),
            # Each covers the page's figures and filters, so that they never read the table. The last two are in the
            # order of a breakdown's groups, which spares sorting the rows of many repositories.
            models.Index(
                fields=["repository", "dated_at", "outcome", "agent", "area", "category_bits", "revert_status"],
                name="outcome_figures",
            ),
            models.Index(
                fields=["area", "agent", "outcome", "revert_status", "repository", "category_bits", "dated_at"],
                name="outcomes_by_area",
            ),
            models.Index(
                fields=["category_bits", "outcome", "repository", "agent", "area", "dated_at"],
                name="outcomes_by_category",
            ),
        ]

    def __str__(self) -> str:
        return f"PR #{self.number}: {self.outcome}"

    @property
    def label(self) -> str:
        return LABELS[self.outcome]


class OutcomeState(models.Model):
    """How much of a repository's history its outcomes already take in."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="outcome_state")
    derived_with = models.CharField(max_length=64, blank=True)  # A digest of the code and the repository's names.
    has_reviews = models.BooleanField(default=False)  # Without them the two kinds of merge cannot be told apart.
    revision = models.BigIntegerField(default=NEVER)  # The repository's, when its PRs were last read.
    last_commit_id = models.BigIntegerField(default=0)
    commit_count = models.PositiveIntegerField(default=0)
    scanned_until = models.DateTimeField(null=True)  # The newest change in the last scan. Null calls for another.

    def __str__(self) -> str:
        return f"Outcome state of {self.repository}"

from django.db import models
from django.utils import timezone

from feedback.models.repository import Repository


class Connection(models.Model):
    """How a repository is reached on GitHub, and how far it has been read. An imported repository has none."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="connection")
    created_at = models.DateTimeField(default=timezone.now)
    encrypted_token = models.TextField(blank=True)  # Empty: the token comes from the environment.
    login = models.CharField(max_length=200, blank=True)  # The token's own account, as a handle.
    node_id = models.CharField(max_length=200, blank=True)
    head_sha = models.CharField(max_length=64, blank=True)  # The default branch, as last seen.
    since = models.DateTimeField(null=True)  # The depth of the first sync; null for the whole history.
    synced_at = models.DateTimeField(null=True)  # When a sync last read everything.
    error = models.TextField(blank=True)
    uses_app = models.BooleanField(default=False)
    notices = models.JSONField(default=list)  # What is worth knowing, but leaves nothing unread.
    failures = models.PositiveIntegerField(default=0)  # Syncs in a row that failed.
    renamed_at = models.DateTimeField(null=True)

    progress_done = models.PositiveIntegerField(default=0)
    progress_total = models.PositiveIntegerField(default=0)
    progress_phrase = models.CharField(max_length=100, blank=True)  # Empty when there is nothing left to read.

    budget_remaining = models.PositiveIntegerField(null=True)  # Null when the server has no rate limit.
    budget_limit = models.PositiveIntegerField(null=True)
    budget_resets_at = models.DateTimeField(null=True)

    # What the credentials may do, as last seen.
    role = models.CharField(max_length=20, blank=True)
    scopes = models.JSONField(null=True)  # Of a classic token.
    app_permissions = models.JSONField(null=True)
    denied_parts = models.JSONField(default=list)
    is_archived = models.BooleanField(default=False)
    has_issues = models.BooleanField(default=True)
    has_discussions = models.BooleanField(default=False)
    discussion_categories = models.JSONField(default=list)  # Their names.

    def __str__(self) -> str:
        return f"Connection of {self.repository}"

    @property
    def is_incomplete(self) -> bool:
        return self.synced_at is None or bool(self.error)


class Listing(models.Model):
    """How far a repository's PRs, or its discussions, have been listed, most recently updated first."""

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="listings")
    part = models.CharField(max_length=20)
    newest = models.DateTimeField(null=True)  # The latest update listed. Later polls list down to here.
    listed_at = models.DateTimeField(null=True)
    cursor = models.TextField(blank=True)  # Where the listing of older items goes on.
    oldest = models.DateTimeField(null=True)  # It has gone back past this time.
    has_reached_end = models.BooleanField(default=False)
    total = models.PositiveIntegerField(default=0)
    page_size = models.PositiveSmallIntegerField(null=True)  # Set once GitHub has failed on a full page.
    reread_at = models.DateTimeField(null=True)
    deeply_reread_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["connection", "part"], name="one_listing_each")]

    def __str__(self) -> str:
        return f"Listing of {self.part}"


class ListedItem(models.Model):
    """A PR or discussion that a listing named. It stays unread until the transaction that stores it."""

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="items")
    number = models.PositiveIntegerField()
    updated_at = models.DateTimeField()
    is_read = models.BooleanField(default=False)  # Or skipped for now, if it has many failures.
    failures = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(null=True)  # When it is to be read again; null for as soon as its turn comes.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["listing", "number"], name="listed_number_is_unique")]
        indexes = [
            models.Index(
                fields=["listing", "failures", "-updated_at"], condition=models.Q(is_read=False), name="unread_items"
            )
        ]

    def __str__(self) -> str:
        return f"#{self.number}"


class CommitWalk(models.Model):
    """How far the default branch's history has been read."""

    connection = models.OneToOneField(Connection, models.CASCADE, related_name="commit_walk")
    read_head = models.CharField(max_length=64, blank=True)  # All behind it is stored, back to `since`.
    since = models.DateTimeField(null=True)
    head = models.CharField(max_length=64, blank=True)  # Of the walk under way.
    cursor = models.TextField(blank=True)
    is_whole = models.BooleanField(default=True)  # It must go all the way, not just to commits that are stored.
    wanted = models.JSONField(default=list)  # Parents that it has met and not yet stored.
    abandoned_heads = models.JSONField(default=list)  # Of walks given up since the last one that finished.
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    page_size = models.PositiveSmallIntegerField(null=True)

    def __str__(self) -> str:
        return f"Commits behind {self.read_head[:7]}"


class Access(models.Model):
    """GitHub's answer on whether someone may write to a connected repository."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="accesses")
    handle = models.CharField(max_length=200)  # Lower case.
    can_write = models.BooleanField()
    is_withheld = models.BooleanField(default=False)  # GitHub would not say, which counts as no.
    checked_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "handle"], name="one_access_each")]

    def __str__(self) -> str:
        return self.handle

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models.functions import Lower

from feedback.categories import CATEGORIES
from feedback.configuration import Configuration, effective_configuration
from feedback.models.base import Addressable

if TYPE_CHECKING:
    from django.contrib.auth.base_user import AbstractBaseUser
    from django.contrib.auth.models import AnonymousUser

    Visitor = AbstractBaseUser | AnonymousUser

FULL_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}/(?!\.+$)[A-Za-z0-9._-]{1,100}")
APPROVAL_ROUTES = [("issue", "Opens an action issue"), ("pull-request", "Adds the rule to the rules pull request")]
NEVER = -1  # The revision of a stage that has not run, which every PR's is greater than.


def parse_full_name(text: str) -> str:
    """Takes OWNER/NAME, or the repository's address as people paste it."""
    name = text.strip()
    if address := re.fullmatch(r"(?:https?://[^/]+/|git@[^:]+:|github\.com/)([^/]+/[^/?#]+)(?:[/?#].*)?", name):
        name = address[1].removesuffix(".git")
    if not FULL_NAME.fullmatch(name):
        raise ValidationError(f"{text.strip()!r} is not a repository's name. Write it as OWNER/NAME.")
    return name


class Role(models.IntegerChoices):
    VIEWER = 1
    MAINTAINER = 2
    ADMINISTRATOR = 3


class RepositoryQuerySet(models.QuerySet["Repository"]):
    def visible_to(self, user: "Visitor", role: Role = Role.VIEWER) -> Self:
        """The repositories in which the user has at least this role."""
        if not user.is_active:
            return self.none()
        if getattr(user, "is_superuser", False):
            return self.all()
        return self.filter(pk__in=Membership.objects.filter(user_id=user.pk, role__gte=role).values("repository"))

    def named(self, full_name: str) -> Self:
        return self.filter(full_name__iexact=full_name)

    def known_as(self, full_name: str) -> "Repository | None":
        """Finds a repository by its name, or else by one that it had before."""
        renamed = (each for each in self.exclude(former_names=[]) if full_name.lower() in each.names)
        return self.named(full_name).first() or next(renamed, None)


class PresentManager(models.Manager["Repository"]):
    """Leaves out removed repositories, whose rows wait to be deleted."""

    def get_queryset(self) -> models.QuerySet["Repository"]:
        return super().get_queryset().filter(removed_at=None)


RepositoryManager = PresentManager.from_queryset(RepositoryQuerySet)


def all_categories() -> list[str]:
    return list(CATEGORIES)


class Repository(Addressable):
    full_name = models.CharField(max_length=201)
    former_names = models.JSONField(default=list)
    url = models.CharField(max_length=500, blank=True)
    default_branch = models.CharField(max_length=255, blank=True)
    is_private = models.BooleanField(default=True)  # An import cannot tell, so it counts as private.
    is_sample = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    removed_at = models.DateTimeField(null=True, blank=True)

    enabled = models.BooleanField(default=True)
    threshold = models.PositiveSmallIntegerField(default=5)
    categories = models.JSONField(default=all_categories)
    discussion_category = models.CharField(max_length=100, default="Loreli")
    trusted_logins = models.JSONField(default=list, blank=True)
    review_bots = models.JSONField(default=list, blank=True)
    post_markers_since = models.DateTimeField(null=True, blank=True)
    approve_via = models.CharField(max_length=20, choices=APPROVAL_ROUTES, default="issue")  # The main button.
    auto_propose = models.BooleanField(default=False)
    auto_propose_per_day = models.PositiveSmallIntegerField(default=3)
    poll_minutes = models.PositiveSmallIntegerField(default=5)
    file_settings = models.JSONField(default=dict)  # From the last loreli.yml that could be read.
    file_settings_error = models.TextField(blank=True)

    # Raised by whatever changes the stored history, so that later stages know when they have work.
    revision = models.PositiveBigIntegerField(default=0)

    objects = RepositoryManager()
    including_removed = models.Manager()

    class Meta:
        ordering = [Lower("full_name")]
        verbose_name_plural = "repositories"
        constraints = [
            models.UniqueConstraint(
                Lower("full_name"), condition=models.Q(removed_at=None), name="repository_name_is_unique"
            )
        ]

    def __str__(self) -> str:
        return self.full_name

    @property
    def configuration(self) -> Configuration:
        return effective_configuration(
            Configuration(self.enabled, self.threshold, tuple(self.categories)), self.file_settings
        )

    @property
    def post_markers(self) -> bool:
        return self.post_markers_since is not None

    @property
    def is_connected(self) -> bool:
        return hasattr(self, "connection")

    @property
    def has_failed_upload(self) -> bool:
        """Whether its latest upload failed or was cancelled. Prefetch `uploads` to ask this of many."""
        latest = max(self.uploads.all(), key=lambda upload: upload.pk, default=None)
        return latest is not None and latest.has_failed

    @property
    def names(self) -> set[str]:
        """Its name and those that it had before, in lower case."""
        return {name.lower() for name in (self.full_name, *self.former_names)}

    @property
    def trusted_handles(self) -> set[str]:
        """The accounts that are trusted without asking GitHub, in lower case. It needs a connection."""
        return {handle.lower() for handle in (self.connection.login, *self.trusted_logins)}

    def allows(self, user: "Visitor", role: Role) -> bool:
        return Repository.objects.visible_to(user, role).filter(pk=self.pk).exists()

    @transaction.atomic
    def mark_changed(self, numbers: Iterable[int] = ()) -> None:
        """Raises the revision, and records it on these PRs, whose fields, comments or markers have changed.

        This instance counts only its own raises, so that whoever holds it can tell that someone else has written.
        """
        stored = Repository.including_removed.filter(pk=self.pk)  # It may have been removed during a run.
        stored.update(revision=models.F("revision") + 1)
        self.pulls.filter(number__in=set(numbers)).update(revision=models.Subquery(stored.values("revision")))
        self.revision += 1

    def changes_since(self, revision: int) -> tuple[set[int], int]:
        """The numbers of the PRs that changed after a revision, and the revision to ask from next time."""
        latest = Repository.objects.values_list("revision", flat=True).get(pk=self.pk)
        return set(self.pulls.filter(revision__gt=revision).values_list("number", flat=True)), latest


def added_up(repositories: Iterable[Repository]) -> list[Repository]:
    """Those that count toward "All repositories". The made-up sample does only while there is no real one."""
    found = list(repositories)
    return [each for each in found if not each.is_sample] or found


class Membership(models.Model):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role.choices, default=Role.VIEWER)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "user"], name="one_membership_each")]

    def __str__(self) -> str:
        return f"{self.user}: {self.get_role_display()} of {self.repository}"

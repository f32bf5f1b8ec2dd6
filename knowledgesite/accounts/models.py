from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property

from feedback.models import Repository, Role

LAPSED = "Your membership of the GitHub organisation has ended, or was not confirmed lately. Sign in with GitHub again."


class User(AbstractUser):
    """A superuser administers the installation and every repository; others have what their memberships give."""

    # Both are set only for someone who has connected GitHub.
    access_ends_at = models.DateTimeField(null=True)
    membership_checked_at = models.DateTimeField(null=True)

    @property
    def has_lapsed(self) -> bool:
        """Whether their sessions, tokens, password and invitations are refused until GitHub confirms them again."""
        return bool(settings.GITHUB_OAUTH_CLIENT_ID and self.access_ends_at and self.access_ends_at <= timezone.now())

    @cached_property
    def administers_anything(self) -> bool:
        return self.is_superuser or (self.is_active and self.memberships.filter(role=Role.ADMINISTRATOR).exists())


class SignInLink(models.Model):
    """A link that works once. Without a user, it creates the first administrator."""

    token_hash = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="sign_in_links")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Sign-in link for {self.user or 'the first administrator'}"


class Invitation(models.Model):
    """A link that gives one person a role in some repositories. Using or revoking it deletes it."""

    token_hash = models.CharField(max_length=64, unique=True)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="invitations")
    invitee = models.CharField(max_length=100)
    role = models.PositiveSmallIntegerField(choices=Role.choices)
    repositories = models.ManyToManyField(Repository, related_name="invitations")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.invitee} as {self.get_role_display().lower()}"


class PasswordAttempt(models.Model):
    """A wrong password, or one that is being checked, counted against one limit."""

    key = models.CharField(max_length=64, db_index=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Password attempt at {self.created_at}"


class Submission(models.Model):
    """A posted form that must not be acted on a second time."""

    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Submission at {self.created_at}"


def find_user(name: str) -> User | None:
    return User.objects.filter(username=name).first() or User.objects.filter(username__iexact=name).first()

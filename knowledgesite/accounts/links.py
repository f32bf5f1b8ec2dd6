"""One-time links. Only their hashes are stored."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from knowledgesite.accounts.models import SignInLink, User

LIFETIME = timedelta(hours=24)


def hash_token(token: str) -> str:
    """The stored form of a secret. 192 random bits cannot be guessed, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()


def needs_administrator() -> bool:
    return not User.objects.filter(is_superuser=True, is_active=True).exists()


def create_link(user: User | None = None) -> str:
    """Creates a sign-in link and returns its path. It replaces any earlier link for the same user."""
    token = secrets.token_urlsafe(32)
    SignInLink.objects.filter(user=user).delete()
    SignInLink.objects.create(token_hash=hash_token(token), user=user, expires_at=timezone.now() + LIFETIME)
    return reverse("accounts:link", args=[token])


def live_links(token: str) -> QuerySet[SignInLink]:
    links = SignInLink.objects.filter(token_hash=hash_token(token), expires_at__gt=timezone.now())
    links = links.exclude(user__is_active=False)
    return links if needs_administrator() else links.exclude(user=None)


def full_address(request: HttpRequest, path: str) -> str:
    """The address of a path for someone else, who may not reach the host that this browser uses."""
    return request.build_absolute_uri(settings.PRECEDENT_URL + path)

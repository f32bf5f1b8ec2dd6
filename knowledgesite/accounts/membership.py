"""Ties the access of someone who signs in with GitHub to their membership of an organisation that may sign in here.

Access runs out unless it is renewed, so it also ends where GitHub cannot be asked.
"""

import logging
import time
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlsplit

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from feedback.actors import PRECEDENT, audit
from feedback.collect.connect import credentials_of
from feedback.github import AccessToken, App, Credentials, GitHubError
from feedback.github.organisations import has_member
from feedback.models import Repository
from knowledgesite.accounts.models import User

logger = logging.getLogger(__name__)

ACCESS_LASTS = timedelta(days=14)
CHECK_EVERY = timedelta(hours=6)  # Three checks in a row can fail, and access still ends within a day.


def web_address(api_url: str) -> str:
    """Enterprise Server has its API under /api/v3; github.com and ghe.com have theirs on an `api.` host."""
    return api_url.removesuffix("/api/v3") if api_url.endswith("/api/v3") else api_url.replace("://api.", "://", 1)


def github_host() -> str:
    """The name that identities are stored under, since the same id is another person on another server."""
    return str(urlsplit(web_address(settings.GITHUB_API_URL)).hostname)


def renew(user: User) -> None:
    """Extends the access of a user who has connected GitHub. Anyone else's does not run out."""
    now = timezone.now()
    if SocialAccount.objects.filter(user=user).exists():
        User.objects.filter(pk=user.pk).update(access_ends_at=now + ACCESS_LASTS, membership_checked_at=now)


def due_checks() -> QuerySet[User]:
    if not settings.GITHUB_OAUTH_CLIENT_ID:
        return User.objects.none()
    is_due = Q(membership_checked_at=None) | Q(membership_checked_at__lte=timezone.now() - CHECK_EVERY)
    return User.objects.filter(is_due, is_active=True, socialaccount__provider=github_host())


def check_due_memberships(budget_seconds: float) -> None:
    """Asks GitHub about each user who is due. Those left when the time is up wait for the next tick."""
    deadline = time.monotonic() + budget_seconds
    for pk, github_id in list(due_checks().values_list("pk", "socialaccount__uid")):
        now = timezone.now()
        if due_checks().filter(pk=pk).update(membership_checked_at=now):
            # Someone who signs in meanwhile has given newer proof, and no longer matches.
            _record(User.objects.filter(pk=pk, membership_checked_at=now), _is_member(github_id))
        if time.monotonic() >= deadline:
            return


@transaction.atomic
def _record(checked: QuerySet[User], is_member: bool | None) -> None:
    user = checked.select_for_update().exclude(access_ends_at=None).first()
    if user and is_member:
        renew(user)
    elif user and is_member is False and not user.has_lapsed:
        checked.update(access_ends_at=timezone.now())
        audit(PRECEDENT, "ended the access of someone who left the organisation", user.username)


def _is_member(github_id: str) -> bool | None:
    """Whether they are in an allowed organisation, or None if that depends on one that could not be asked."""
    has_all_answers = True
    for organisation in settings.GITHUB_OAUTH_ORGANISATIONS:
        is_answered = False
        # One no is not final, since GitHub also answers 404 for what it hides from some credentials.
        for credentials in _credentials_for(organisation):
            try:
                timeout = settings.GITHUB_TIMEOUT_SECONDS
                if has_member(credentials, settings.GITHUB_API_URL, organisation, github_id, timeout=timeout):
                    return True
                is_answered = True
            except GitHubError as error:
                logger.warning("A membership of %s could not be checked. %s", organisation, error)
        has_all_answers &= is_answered
    return False if has_all_answers else None


def _credentials_for(organisation: str) -> list[Credentials]:
    """The installation's own, and those of the organisation's connected repositories."""
    found: list[Credentials] = []
    if settings.GITHUB_APP_ID:
        found.append(App(settings.GITHUB_APP_ID, settings.GITHUB_APP_PRIVATE_KEY))
    with suppress(GitHubError):  # It is unset or malformed.
        found.append(AccessToken(settings.GITHUB_TOKEN))
    for repository in Repository.objects.filter(full_name__istartswith=f"{organisation}/").exclude(connection=None):
        with suppress(GitHubError):  # The repository's own page reports this.
            found.append(credentials_of(repository)[0])
    return list(dict.fromkeys(found))

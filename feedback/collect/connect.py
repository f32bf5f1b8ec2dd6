"""Connects a repository to GitHub, keeps what GitHub says about it fresh, and makes clients for it."""

import re
from datetime import datetime

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from feedback.collect.credentials import UnreadableSecret, decrypt, encrypt
from feedback.github import (
    AccessToken,
    App,
    BadCredentials,
    Budget,
    Client,
    Credentials,
    ListedRepository,
    Overview,
    Part,
    Renamed,
    repositories_of,
)
from feedback.models import Connection, ListedItem, Repository, parse_full_name
from feedback.records import PullState


def connect(full_name: str, token: str = "", since: datetime | None = None, use_app: bool = False) -> Repository:
    """Adds or updates a connection, but only if GitHub shows the repository to these credentials.

    Raises `GitHubError`, or `ValidationError` for the name.
    An empty token means the one in the environment. `since` can deepen an existing connection, never shorten it.
    """
    full_name = parse_full_name(full_name)
    token = "" if use_app else token.strip()
    credentials = _credentials(token, use_app)
    with _client(credentials, full_name) as client:
        overview = client.overview()
    _follow_namesake(credentials, overview)
    with transaction.atomic():
        repository = _repository_for(full_name, overview)
        connection, _ = Connection.objects.get_or_create(repository=repository, defaults={"since": since})
        changes: dict[str, object] = {"encrypted_token": encrypt(token) if token else "", "uses_app": use_app}
        if connection.since is not None and (since is None or since < connection.since):
            changes |= {"since": since, "synced_at": None}
        Connection.objects.filter(pk=connection.pk).update(**changes, error="", failures=0)
        record_overview(connection, overview)
        record_budget(connection, client.budget)
        repository.accesses.filter(is_withheld=True).delete()  # These credentials may be told.
        repository.mark_changed()
    return Repository.objects.select_related("connection").get(pk=repository.pk)


def client_for(repository: Repository) -> Client:
    """A client for a connected repository. It can only read."""
    return _client(*credentials_of(repository))


def credentials_of(repository: Repository) -> tuple[Credentials, str]:
    """The repository's credentials, and its name as it is now."""
    connection = Connection.objects.select_related("repository").filter(repository=repository).first()
    if connection is None:
        raise BadCredentials(f"{repository} is not connected to GitHub. Connect it on the Repositories page.")
    try:
        token = decrypt(connection.encrypted_token) if connection.encrypted_token else ""
    except UnreadableSecret as error:
        raise BadCredentials(str(error)) from error
    return _credentials(token, connection.uses_app), connection.repository.full_name


def list_repositories(owner: str, token: str = "", use_app: bool = False) -> list[ListedRepository]:
    owner = owner.strip()
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}", owner):
        raise ValidationError(f"{owner!r} is not the name of an organisation or user.")
    credentials = _credentials(token.strip(), use_app)
    return repositories_of(credentials, settings.GITHUB_API_URL, owner, timeout=settings.GITHUB_TIMEOUT_SECONDS)


def _credentials(token: str, use_app: bool) -> Credentials:
    if use_app:
        if not (settings.GITHUB_APP_ID and settings.GITHUB_APP_PRIVATE_KEY):
            raise BadCredentials("No GitHub App is set up. Set GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY, and restart.")
        return App(settings.GITHUB_APP_ID, settings.GITHUB_APP_PRIVATE_KEY)
    if not (token or settings.GITHUB_TOKEN):
        raise BadCredentials("There is no GitHub token. Paste one on the Repositories page, or set GITHUB_TOKEN.")
    return AccessToken(token or settings.GITHUB_TOKEN)


def _client(credentials: Credentials, full_name: str) -> Client:
    return Client(
        credentials, settings.GITHUB_API_URL, full_name, timeout=settings.GITHUB_TIMEOUT_SECONDS, is_read_only=True
    )


def _follow_namesake(credentials: Credentials, overview: Overview) -> None:
    """Another repository that was connected under this name moves to its new name, so that histories never mix."""
    namesakes = Connection.objects.filter(repository__full_name__iexact=overview.full_name)
    if namesake := namesakes.exclude(node_id__in=("", overview.node_id)).first():
        with _client(credentials, overview.full_name) as client:
            record_overview(namesake, client.overview(namesake.node_id))


def _repository_for(typed_name: str, overview: Overview) -> Repository:
    return (
        Repository.objects.filter(connection__node_id=overview.node_id).first()
        or _real_repository_named(overview.full_name)
        or Repository.objects.named(typed_name).filter(connection=None, is_sample=False).first()
        or Repository.objects.create(full_name=overview.full_name)
    )


def _real_repository_named(full_name: str) -> Repository | None:
    repository = Repository.objects.named(full_name).first()
    if repository and repository.is_sample:
        raise ValidationError(f"The made-up sample is called {full_name}. Remove it before connecting the real one.")
    return repository


@transaction.atomic
def record_overview(connection: Connection, overview: Overview) -> None:
    """Stores what GitHub says about the repository. It writes only those columns, since people edit the others."""
    repository = Repository.objects.get(pk=connection.repository_id)
    details: dict[str, object] = {"url": overview.url, "is_private": overview.is_private}
    facts: dict[str, object] = {
        "node_id": overview.node_id,
        "login": overview.login,
        "role": overview.role,
        "scopes": overview.scopes,
        "app_permissions": overview.app_permissions,
        "denied_parts": sorted(overview.denied),
        "is_archived": overview.is_archived,
        "has_issues": overview.has_issues,
        "has_discussions": overview.has_discussions,
        "discussion_categories": [category.name for category in overview.categories],
    }
    if overview.default_branch:
        details["default_branch"] = overview.default_branch.name
        facts["head_sha"] = overview.default_branch.head_sha
    elif Part.CONTENTS not in overview.denied:
        facts["head_sha"] = ""

    if Part.CONTENTS in connection.denied_parts and Part.CONTENTS not in overview.denied:
        _read_merge_commits_again(repository)

    details["full_name"] = overview.full_name
    is_renamed = overview.full_name.lower() != repository.full_name.lower()
    if is_renamed:
        details["former_names"] = _former_names(repository, overview.full_name)
        facts["renamed_at"] = timezone.now()
    Repository.objects.filter(pk=repository.pk).update(**details)
    # The token's own account is trusted, and a revert names its repository.
    if is_renamed or overview.login != connection.login:
        repository.mark_changed()
    Connection.objects.filter(pk=connection.pk).update(**facts)
    connection.refresh_from_db()


def record_budget(connection: Connection, budget: Budget | None) -> None:
    if budget:
        Connection.objects.filter(pk=connection.pk).update(
            budget_remaining=budget.remaining, budget_limit=budget.limit, budget_resets_at=budget.resets_at
        )


def _read_merge_commits_again(repository: Repository) -> None:
    lacking = repository.pulls.filter(state=PullState.MERGED, merge_commit_sha="").values("number")
    ListedItem.objects.filter(listing__connection__repository=repository, number__in=lacking).update(is_read=False)


def _former_names(repository: Repository, new_name: str) -> list[str]:
    if Repository.objects.named(new_name).exists():
        raise Renamed(
            f"{repository} has been renamed to {new_name}, and another repository here already has that name. "
            "Remove the one that you do not need."
        )
    return [name for name in (*repository.former_names, repository.full_name) if name.lower() != new_name.lower()]

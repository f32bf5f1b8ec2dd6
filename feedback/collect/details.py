"""Keeps what GitHub says about a repository fresh. Only these columns are written, since people edit the others."""

from django.db import transaction
from django.utils import timezone

from feedback.github import Budget, Overview, Part, Renamed
from feedback.models import Connection, ListedItem, Repository
from feedback.records import PullState


@transaction.atomic
def record_overview(connection: Connection, overview: Overview) -> None:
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

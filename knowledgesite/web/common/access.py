"""Where every page's queries start: the repositories that the user may see."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from feedback.actors import Actor
from feedback.models import Repository, Role

M = TypeVar("M", bound=Model)

# Every page reads every repository, and only a repository's own page shows these.
DETAILS = (
    *("former_names", "trusted_logins", "review_bots", "connection__encrypted_token", "connection__notices"),
    *("connection__scopes", "connection__app_permissions", "connection__denied_parts"),
    "connection__discussion_categories",
)


@dataclass(frozen=True)
class Scope:
    visible: list[Repository]
    selected: Repository | None  # By `?repo=OWNER/NAME`.

    @property
    def repositories(self) -> list[Repository]:
        return [self.selected] if self.selected else self.visible

    @property
    def is_several(self) -> bool:
        return len(self.repositories) > 1

    def attach_to(self, rows: Iterable[Any]) -> None:
        """Gives each row its `repository`, which is much quicker than a join that builds one for each."""
        by_id = {each.pk: each for each in self.visible}
        for row in rows:
            row.repository = by_id[row.repository_id]


def visible_repositories(request: HttpRequest) -> list[Repository]:
    """Read once per request, since the page and its navigation both need them."""
    if not hasattr(request, "_visible_repositories"):
        found = Repository.objects.visible_to(request.user).select_related("connection", "schedule")
        request._visible_repositories = list(found.defer(*DETAILS))  # type: ignore[attr-defined]
    return list(request._visible_repositories)  # type: ignore[attr-defined]


def visible_repository(request: HttpRequest, pk: int) -> Repository:
    return get_object_or_404(
        Repository.objects.visible_to(request.user).select_related("connection", "schedule"), pk=pk
    )


def decidable_ids(request: HttpRequest) -> set[int]:
    """Of the repositories in which the user may decide."""
    return set(Repository.objects.visible_to(request.user, Role.MAINTAINER).order_by().values_list("pk", flat=True))


def selected_repository(request: HttpRequest) -> Repository | None:
    name = request.GET.get("repo", "").lower()
    return next((each for each in visible_repositories(request) if each.full_name.lower() == name), None)


def scope_of(request: HttpRequest) -> Scope:
    """A repository that is hidden from the user is as unknown as one that does not exist."""
    selected = selected_repository(request)
    if request.GET.get("repo") and selected is None:
        raise Http404
    return Scope(visible_repositories(request), selected)


def visible(request: HttpRequest, rows: QuerySet[M], through: str = "repository") -> QuerySet[M]:
    return rows.filter(**{f"{through}__in": Repository.objects.visible_to(request.user)})


def require_role(request: HttpRequest, repository: Repository, role: Role = Role.MAINTAINER) -> Actor:
    """The user as an actor, if they have this role in the repository."""
    if not repository.allows(request.user, role):
        raise PermissionDenied(f"This takes the role of {role.label.lower()} in {repository}.")
    return Actor.of(request.user)


def require_superuser(request: HttpRequest) -> Actor:
    if not getattr(request.user, "is_superuser", False):
        raise PermissionDenied("Only an administrator of this installation can do that.")
    return Actor.of(request.user)


def posted_ids(request: HttpRequest, name: str) -> list[int]:
    return [
        int(value) for value in request.POST.getlist(name) if value.isascii() and value.isdecimal() and len(value) < 18
    ]

"""Where every page's queries start: the repositories that the user may see."""

from dataclasses import dataclass
from typing import TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, QueryDict
from django.shortcuts import get_object_or_404

from feedback.actors import Actor
from feedback.models import Repository, Role
from feedback.models.repository import added_up

M = TypeVar("M", bound=Model)

MOST_ID_DIGITS = 17  # Any such number fits a database integer.


@dataclass(frozen=True)
class Scope:
    visible: list[Repository]
    selected: Repository | None  # By `?repo=OWNER/NAME`.

    @property
    def repositories(self) -> list[Repository]:
        return [self.selected] if self.selected else added_up(self.visible)

    @property
    def is_several(self) -> bool:
        return len(self.repositories) > 1


def visible_repositories(request: HttpRequest) -> list[Repository]:
    """The repositories that the user may see. They are read once per request, since the navigation needs them too."""
    if not hasattr(request, "_visible_repositories"):
        found = Repository.objects.visible_to(request.user).select_related("connection", "schedule")
        request._visible_repositories = list(found)  # type: ignore[attr-defined]
    return list(request._visible_repositories)  # type: ignore[attr-defined]


def visible_repository(request: HttpRequest, pk: int) -> Repository:
    return get_object_or_404(
        Repository.objects.visible_to(request.user).select_related("connection", "schedule"), pk=pk
    )


def decidable_ids(request: HttpRequest) -> set[int]:
    """The ids of the repositories in which the user may decide."""
    return set(Repository.objects.visible_to(request.user, Role.MAINTAINER).order_by().values_list("pk", flat=True))


def selected_repository(request: HttpRequest) -> Repository | None:
    name = request.GET.get("repo", "").lower()
    return next((each for each in visible_repositories(request) if each.full_name.lower() == name), None)


def scope_of(request: HttpRequest) -> Scope:
    """The repositories that a page covers. Naming a hidden one gives a 404, just as naming an unknown one does."""
    selected = selected_repository(request)
    if request.GET.get("repo") and selected is None:
        raise Http404
    return Scope(visible_repositories(request), selected)


def visible(request: HttpRequest, rows: QuerySet[M], through: str = "repository") -> QuerySet[M]:
    return rows.filter(**{f"{through}__in": Repository.objects.visible_to(request.user)})


def require_role(request: HttpRequest, repository: Repository, role: Role = Role.MAINTAINER) -> Actor:
    """Returns the user as an actor, or refuses the request if they lack this role in the repository."""
    if not repository.allows(request.user, role):
        raise PermissionDenied(f"This takes the role of {role.label.lower()} in {repository}.")
    return Actor.of(request.user)


def require_maintainer(request: HttpRequest) -> None:
    """Refuses someone who may decide in no repository at all."""
    if not decidable_ids(request):
        raise PermissionDenied("This takes the role of maintainer.")


def require_superuser(request: HttpRequest) -> Actor:
    if not getattr(request.user, "is_superuser", False):
        raise PermissionDenied("Only an administrator of this installation can do that.")
    return Actor.of(request.user)


def posted_ids(request: HttpRequest, name: str) -> list[int]:
    return ids_in(request.POST, name)


def posted_version(request: HttpRequest, name: str) -> int:
    """The version that the form showed. A form without one is about a pattern that nobody has decided on."""
    return next(iter(posted_ids(request, name)), 0)


def ids_in(data: QueryDict, name: str) -> list[int]:
    values = data.getlist(name)
    return [int(value) for value in values if value.isascii() and value.isdecimal() and len(value) <= MOST_ID_DIGITS]

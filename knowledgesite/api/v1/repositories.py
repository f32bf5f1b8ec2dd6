from datetime import datetime
from typing import Annotated, Any

from django.db.models import OuterRef, QuerySet, Subquery, Value
from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from feedback import models
from feedback.schemas import one_of
from knowledgesite.api.v1.common import Page, Paging, paged, repositories_for

router = Router(tags=["repositories"])


class Sync(BaseModel):
    synced_at: datetime | None = Field(description="When a sync last read everything.")
    incomplete: bool
    error: str
    budget_remaining: int | None
    budget_limit: int | None


class Repository(BaseModel):
    name: str
    github_url: str
    private: bool
    role: Annotated[str, one_of("viewer", "maintainer", "administrator")] = Field(description="Yours.")
    enabled: bool
    threshold: int
    categories: list[str]
    sync: Sync | None = Field(description="Null for a repository that was only imported.")


@router.get("/repositories", response=Page[Repository])
def list_repositories(request: HttpRequest, paging: Query[Paging]) -> Page[Repository]:
    return paged(request, paging, _with_role(request, models.Repository.objects.visible_to(request.user)), _show)


@router.get("/repositories/{owner}/{name}", response=Repository)
def get_repository(request: HttpRequest, owner: str, name: str) -> Repository:
    return _show(_with_role(request, repositories_for(request, f"{owner}/{name}")).get())


def _with_role(request: HttpRequest, repositories: QuerySet[models.Repository]) -> QuerySet[Any]:
    own = models.Membership.objects.filter(repository=OuterRef("pk"), user=request.user.pk).values("role")
    role = Value(models.Role.ADMINISTRATOR.value) if getattr(request.user, "is_superuser", False) else Subquery(own)
    return repositories.select_related("connection").annotate(role=role)


def _show(repository: Any) -> Repository:
    configuration = repository.configuration
    return Repository(
        name=repository.full_name,
        github_url=repository.url,
        private=repository.is_private,
        role=models.Role(repository.role).name.lower(),
        enabled=configuration.enabled,
        threshold=configuration.threshold,
        categories=configuration.categories,
        sync=_sync(repository.connection) if repository.is_connected else None,
    )


def _sync(connection: models.Connection) -> Sync:
    return Sync(
        synced_at=connection.synced_at,
        incomplete=connection.is_incomplete,
        error=connection.error,
        budget_remaining=connection.budget_remaining,
        budget_limit=connection.budget_limit,
    )

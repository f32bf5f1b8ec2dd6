"""What all of the API's resources share: input types, paging and access."""

from collections.abc import Callable
from typing import Annotated, Generic, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest
from ninja import Schema
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from feedback.categories import CATEGORIES
from feedback.models import Repository
from feedback.models.repository import added_up
from feedback.schemas import one_of
from knowledgesite.web.common.access import visible

T = TypeVar("T")
M = TypeVar("M", bound=Model)

LARGEST_INTEGER = 2**31 - 1
Id = Annotated[int, Field(ge=0, lt=2**63)]


Category = Annotated[str, one_of(*CATEGORIES)]


class Problem(BaseModel):
    detail: str
    fields: dict[str, str] = Field({}, description="What is wrong with each field, if the input was invalid.")


class Page(BaseModel, Generic[T]):
    count: int = Field(description="How many there are on all pages.")
    next: str | None = Field(description="The address of the next page.")
    items: list[T]


class Paging(Schema):
    limit: int = Field(50, ge=1, le=200)
    offset: int = Field(0, ge=0, le=LARGEST_INTEGER)

    @property
    def window(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class Scoped(Paging):
    repo: str | None = Field(
        None,
        max_length=201,
        description="OWNER/NAME. Without it, all that you may see, less the sample beside real ones.",
    )


def paged(request: HttpRequest, paging: Paging, rows: QuerySet[M], show: Callable[[M], T]) -> Page[T]:
    return page_of(request, paging, rows.count(), [show(row) for row in rows[paging.window]])


def page_of(request: HttpRequest, paging: Paging, count: int, items: list[T]) -> Page[T]:
    query = request.GET.copy()
    query["offset"] = str(paging.window.stop)
    following = request.build_absolute_uri(f"?{query.urlencode()}") if paging.window.stop < count else None
    return Page(count=count, next=following, items=items)


def repositories_for(request: HttpRequest, name: str | None) -> QuerySet[Repository]:
    """The named repository, or those of "All repositories". A hidden one gets the same 404 as an unknown one."""
    repositories = Repository.objects.visible_to(request.user)
    if name is None:
        return repositories.filter(pk__in=[each.pk for each in added_up(repositories.only("is_sample"))])
    if not repositories.named(name).exists():
        raise HttpError(404, f"There is no repository {name!r} that you may see.")
    return repositories.named(name)


def find(request: HttpRequest, rows: QuerySet[M], pk: int, noun: str) -> M:
    row = visible(request, rows).filter(pk=pk).first()
    if row is None:
        raise HttpError(404, f"There is no {noun} {pk} that you may see.")
    return row

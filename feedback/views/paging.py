"""The page of a list that `?page=` asks for."""

from typing import Any, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest

M = TypeVar("M", bound=Model)

PAGE_SIZE = 50


def page_of(request: HttpRequest, rows: QuerySet[M], size: int = PAGE_SIZE, *, total: int | None = None) -> Page[M]:
    """`total` saves counting the rows again."""
    paginator = Paginator(rows, size)
    if total is not None:
        paginator.count = total
    return paginator.get_page(request.GET.get("page"))


def wide_page_of(request: HttpRequest, rows: QuerySet[M], size: int = PAGE_SIZE) -> Page[M]:
    """For rows with long text: only their ids are sorted, and only one page of them is read."""
    matches = rows.prefetch_related(None).values_list("pk", flat=True)
    page: Page[Any] = Paginator(matches, size).get_page(request.GET.get("page"))
    ids = list(page.object_list)
    found = rows.order_by().in_bulk(ids)
    page.object_list = [found[pk] for pk in ids if pk in found]
    return page

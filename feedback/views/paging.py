"""The page of a list that `?page=` asks for."""

from typing import Any, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest

M = TypeVar("M", bound=Model)

PAGE_SIZE = 50
FEW_MATCHES = 300


def page_of(request: HttpRequest, rows: QuerySet[M], size: int = PAGE_SIZE, *, total: int | None = None) -> Page[M]:
    """`total` saves counting the rows again."""
    paginator = Paginator(rows, size)
    if total is not None:
        paginator.count = total
    return paginator.get_page(request.GET.get("page"))


def wide_page_of(
    request: HttpRequest, rows: QuerySet[M], size: int = PAGE_SIZE, *, total: int | None = None
) -> Page[M]:
    """For rows with long text or many columns: only their ids are sorted, and only one page of them is read."""
    matches: QuerySet[Any] = rows.prefetch_related(None).values_list("pk", flat=True)
    page = page_of(request, matches, size, total=total)
    page.object_list = _in_order(rows, list(page.object_list))
    return page


def searched_page_of(request: HttpRequest, rows: QuerySet[M], size: int = PAGE_SIZE) -> Page[M]:
    """Like `wide_page_of`, for conditions that no index answers.

    Rare matches would be searched for twice, to count them and to fill the page, so the first search keeps them.
    """
    matches = rows.prefetch_related(None).values_list("pk", flat=True)
    first = list(matches.order_by()[: FEW_MATCHES + 1])
    if len(first) <= FEW_MATCHES:
        matches = (
            rows.model._default_manager.filter(pk__in=first).order_by(*rows.query.order_by).values_list("pk", flat=True)
        )
    page: Page[Any] = Paginator(matches, size).get_page(request.GET.get("page"))
    page.object_list = _in_order(rows, list(page.object_list))
    return page


def _in_order(rows: QuerySet[M], ids: list[int]) -> list[M]:
    found = rows.order_by().in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]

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
    return _page_by_ids(request, rows, rows, size, total)


def searched_page_of(
    request: HttpRequest,
    rows: QuerySet[M],
    size: int = PAGE_SIZE,
    *,
    counted: QuerySet[M] | None = None,
    most: int | None = None,
) -> Page[M]:
    """Like `wide_page_of`, for conditions that no index answers in the list's order.

    Rare matches would be searched for twice, to count them and to fill the page, so the first search keeps them.
    `counted` selects the same rows, in a way that is quicker when their order does not matter.
    Counting stops after `most` unless the page lies beyond them, and the paginator's `more_than` then says so.
    """
    counted = rows if counted is None else counted
    limit = most or FEW_MATCHES
    first = list(_ids_of(counted).order_by()[: limit + 1])
    if len(first) <= min(limit, FEW_MATCHES):
        few = rows.model._default_manager.filter(pk__in=first).order_by(*rows.query.order_by)
        return _page_by_ids(request, rows, few, size, len(first))
    if len(first) <= limit:
        return wide_page_of(request, rows, size, total=len(first))
    if most is None or page_of(request, rows, size, total=len(first)).end_index() > most:
        return wide_page_of(request, rows, size, total=counted.count())
    page = wide_page_of(request, rows, size, total=len(first))
    page.paginator.more_than = most  # type: ignore[attr-defined]
    return page


def _ids_of(rows: QuerySet[M]) -> QuerySet[Any]:
    return rows.prefetch_related(None).values_list("pk", flat=True)


def _page_by_ids(
    request: HttpRequest, rows: QuerySet[M], matches: QuerySet[M], size: int, total: int | None = None
) -> Page[M]:
    """`matches` are counted and sorted, and the page's own are then read from `rows`."""
    page = page_of(request, _ids_of(matches), size, total=total)
    ids = list(page.object_list)
    found = rows.order_by().in_bulk(ids)
    page.object_list = [found[pk] for pk in ids if pk in found]
    return page

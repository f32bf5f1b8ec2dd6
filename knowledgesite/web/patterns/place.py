"""Where a person is in the Inbox: the filters, and the pattern that is selected. Both travel in the address."""

from collections.abc import Collection
from urllib.parse import urlencode

from django.db.models import F, OrderBy
from django.http import HttpRequest
from django.urls import reverse

from feedback.models.patterns import PatternQuerySet
from knowledgesite.web.common.access import scope_of
from promotions.inbox import INBOX_VIEWS, folded, patterns_in, with_words

FILTERS = ("repo", "view", "category", "q", "owner", "sort")
ORDERS: dict[str, tuple[str | OrderBy, ...]] = {
    "count": ("-pr_count", "-score", "pk"),
    "recent": (F("last_asked_at").desc(nulls_last=True), "pk"),
}


def filtered_patterns(request: HttpRequest) -> PatternQuerySet:
    """The patterns that match all of the Inbox's filters, whichever tab they belong in."""
    scope = scope_of(request)
    patterns = patterns_in(scope.repositories).ranked(by_recency=True)
    if category := request.GET.get("category"):
        patterns = patterns.filter(category=category)
    if request.GET.get("owner") == "me":
        patterns = patterns.filter(promotion__owner=request.user.pk)
    patterns = with_words(patterns, request.GET.get("q", ""))
    if order := ORDERS.get(request.GET.get("sort", "")):
        patterns = patterns.order_by(*order)
    return folded(patterns) if scope.is_several else patterns


def is_filtered(request: HttpRequest) -> bool:
    return any(request.GET.get(name) for name in ("category", "q", "owner"))


def current_view(request: HttpRequest) -> str:
    return request.GET["view"] if request.GET.get("view") in INBOX_VIEWS else "open"


def listed_ids(request: HttpRequest) -> list[int]:
    patterns = filtered_patterns(request).filter(INBOX_VIEWS[current_view(request)].condition)
    return list(patterns.values_list("pk", flat=True))


def is_beside_list(request: HttpRequest) -> bool:
    """Whether the request comes from a pattern that is shown beside the list, and not on a page of its own."""
    return "selected" in request.GET


def filter_query(request: HttpRequest, selected: int | None = None) -> str:
    """The Inbox's filters, which a pattern's forms and links carry along so that "next" means the same list."""
    pairs = {name: request.GET.get(name) for name in FILTERS} | {"selected": selected}
    query = urlencode({name: value for name, value in pairs.items() if value}, safe="/")
    return f"?{query}" if query else ""


def form_query(request: HttpRequest, pk: int) -> str:
    return filter_query(request, pk if is_beside_list(request) else None)


def inbox_address(request: HttpRequest, selected: int | None = None) -> str:
    return reverse("inbox") + filter_query(request, selected)


def address_of(request: HttpRequest, pk: int) -> str:
    """The pattern beside the list or on its own page, whichever the person is using."""
    return (
        inbox_address(request, pk) if is_beside_list(request) else reverse("pattern", args=[pk]) + filter_query(request)
    )


def neighbours(ids: list[int], pk: int) -> dict[str, int | None]:
    if pk not in ids:
        return {"total": len(ids), "next": ids[0] if ids else None}
    index = ids.index(pk)
    following = ids[index + 1] if index + 1 < len(ids) else None
    return {"position": index + 1, "total": len(ids), "previous": ids[index - 1] if index else None, "next": following}


def nearest_remaining(request: HttpRequest, before: list[int], decided: Collection[int]) -> int | None:
    """The pattern that takes the place of the first of those decided. `before` is the list as it was until then."""
    start = next((index for index, pk in enumerate(before) if pk in decided), 0)
    remaining = set(listed_ids(request))
    return next((pk for pk in (*before[start:], *reversed(before[:start])) if pk in remaining), None)

"""The Inbox: the patterns that wait for a decision, with the selected one beside them."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from feedback.categories import CATEGORIES
from feedback.models import Pattern, Repository, Role
from knowledgesite.web.common.access import ids_in, scope_of
from knowledgesite.web.common.paging import PAGE_SIZE
from knowledgesite.web.patterns.finding import current_pattern
from knowledgesite.web.patterns.forms import SNOOZE_DAYS
from knowledgesite.web.patterns.place import current_view, filter_query, filtered_patterns, is_filtered, listed_ids
from knowledgesite.web.patterns.views import pattern_context
from promotions.inbox import INBOX_VIEWS, activity_of, twins_elsewhere, view_counts


@require_GET
def inbox(request: HttpRequest) -> HttpResponse:
    selected = next((current_pattern(request, pk) for pk in ids_in(request.GET, "selected")), None)
    # A poll of the list has no use for the pattern.
    is_shown = selected and request.headers.get("HX-Target") != "results"
    detail = pattern_context(request, selected, is_pane=True) if selected and is_shown else {}
    if request.headers.get("HX-Target") == "detail":
        return render(request, "inbox/parts/detail.html", detail)
    return render(request, "inbox/inbox.html", detail | _list_context(request, selected))


def _list_context(request: HttpRequest, selected: Pattern | None) -> dict[str, Any]:
    scope, patterns, view = scope_of(request), filtered_patterns(request), current_view(request)
    listed = patterns.filter(INBOX_VIEWS[view].condition).select_related("promotion__owner")
    counts = view_counts(patterns)
    paginator = Paginator(listed.prefetch_related("repository", "written_lines"), PAGE_SIZE)
    ids = listed_ids(request) if selected and paginator.num_pages > 1 else []
    page = paginator.get_page(
        ids.index(selected.pk) // PAGE_SIZE + 1 if selected and selected.pk in ids else request.GET.get("page")
    )
    activity = activity_of(pattern.repository_id for pattern in page)
    elsewhere = twins_elsewhere(page, scope.visible)
    return {
        "scope": scope,
        "page": page,
        "rows": [(pattern, activity[pattern.repository_id], elsewhere[pattern.pk]) for pattern in page],
        "selected": selected,
        "view": view,
        "explanation": INBOX_VIEWS[view].explanation,
        "tabs": [(key, each.label, counts[key]) for key, each in INBOX_VIEWS.items()],
        "counts": counts,
        "has_twins": any(each.is_undecided for groups in elsewhere.values() for each in groups),
        "categories": CATEGORIES,
        "snooze_days": SNOOZE_DAYS,
        "list_query": filter_query(request),
        "is_filtered": is_filtered(request),
        "inbox_count": None if is_filtered(request) else counts["open"],
        "can_select": Repository.objects.visible_to(request.user, Role.MAINTAINER).exists(),
    }

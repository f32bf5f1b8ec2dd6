"""The Library page, and its exports."""

import json
from collections import Counter
from typing import Any

from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import render
from django.views.decorators.http import require_GET

from feedback.library import search
from feedback.library.decisions import version_of
from feedback.library.export import as_markdown
from feedback.library.listing import full_rows
from feedback.models import Repository
from feedback.models.library import Room, Status
from knowledgesite.web.common.access import decidable_ids, scope_of
from knowledgesite.web.common.paging import page_of
from knowledgesite.web.library.forms import FilterForm

PER_PAGE = 25
NARROWING = ("tag", "person", "path", "pr", "since", "until")
NEWEST_FIRST = ("-said_at", "key", "pk")
EXPLANATIONS: dict[str, str] = {
    Room.DECISIONS: "Findings that blocked a PR, about architecture, design, security or an API.",
    Room.PATTERNS: "Findings made on two or more PRs, and other findings that blocked a PR.",
    Room.STANDARDS: "Findings about quality, style and convention.",
    Room.LESSONS: "Lessons, pitfalls, and what was said about PRs that were later reverted.",
    Status.OFFERED: "Findings that may be worth keeping. Accept or dismiss each; either decision can be undone.",
    Status.DISMISSED: "These stay out of the library, and so do their duplicates.",
}


@require_GET
def library(request: HttpRequest) -> HttpResponse:
    scope, form = scope_of(request), FilterForm(request.GET)
    form.is_valid()  # A field that is not valid shows its error and filters nothing.
    wanted = form.cleaned_data
    status = wanted.get("status") or Status.CAPTURED
    room = wanted.get("room", "") if status == Status.CAPTURED else ""
    ids, totals = _found(scope.repositories, wanted, status, room)
    page = page_of(request, ids, PER_PAGE)
    by_status = {each.value: sum(totals[each, inside] for inside in Room) for each in Status}
    context = {
        "scope": scope,
        "form": form,
        "status": status,
        "room": room,
        "rooms": [(each.value, totals[Status.CAPTURED, each]) for each in Room],
        "totals": by_status,
        "explanation": EXPLANATIONS.get(room or status),
        "page": page,
        "rows": [(entry, version_of(entry)) for entry in search.entries_with(list(page))],
        "has_more_filters": any(request.GET.get(name) for name in NARROWING),
        "decidable": decidable_ids(request),
    }
    return render(request, "library/library.html", context)


def _filters(wanted: dict[str, Any], status: str = "", room: str = "") -> search.Filters:
    return search.Filters(status=status, room=room, **{name: wanted[name] for name in NARROWING if wanted.get(name)})


def _found(
    repositories: list[Repository], wanted: dict[str, Any], status: str, room: str
) -> tuple[Any, Counter[tuple[str, str]]]:
    """The ids in this tab, and how many match in each status and room."""
    everything = search.filtered(repositories, _filters(wanted))
    is_by_date = wanted.get("sort") == "new"
    if not wanted.get("q"):
        grouped = everything.values_list("status", "room").annotate(total=Count("*"))
        shown = search.filtered(repositories, _filters(wanted, status, room))
        ids = shown.order_by(*(NEWEST_FIRST if is_by_date else search.BEST_FIRST)).values_list("pk", flat=True)
        return ids, Counter({(each, inside): total for each, inside, total in grouped})
    rows = everything.order_by(*NEWEST_FIRST) if is_by_date else everything
    places = {pk: (each, inside) for pk, each, inside in rows.values_list("pk", "status", "room")}
    matching = [pk for pk in search.ranked_ids(repositories, wanted["q"]) if pk in places]
    if is_by_date:
        matching = list(filter(set(matching).__contains__, places))
    in_tab = [pk for pk in matching if places[pk][0] == status and room in ("", places[pk][1])]
    return in_tab, Counter(places[pk] for pk in matching)


@require_GET
def export(request: HttpRequest, suffix: str) -> HttpResponse:
    """Downloads every entry that the page's filters select, in the page's order."""
    scope, form = scope_of(request), FilterForm(request.GET)
    if not form.is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), content_type="text/plain; charset=utf-8")
    wanted = form.cleaned_data
    ids, _ = _found(scope.repositories, wanted, wanted["status"] or Status.CAPTURED, wanted["room"])
    rows = full_rows(search.entries_with(list(ids)))
    if suffix == "json":
        response = HttpResponse(json.dumps(rows, indent=2), content_type="application/json")
    else:
        response = HttpResponse(as_markdown(rows), content_type="text/markdown; charset=utf-8")
    response["Content-Disposition"] = f'attachment; filename="library.{suffix}"'
    return response

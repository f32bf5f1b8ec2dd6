"""The Inbox: the patterns that wait for a decision."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.db.models import F, OrderBy
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from feedback.actors import Actor
from feedback.categories import CATEGORIES
from feedback.models import Pattern, Repository, Role
from feedback.models.patterns import PatternQuerySet
from feedback.wording import count
from knowledgesite.web.common.access import posted_ids, require_role, scope_of, visible
from knowledgesite.web.common.paging import page_of
from knowledgesite.web.patterns.forms import SNOOZE_DAYS, RejectForm, SnoozeForm
from knowledgesite.web.patterns.twins import reject_elsewhere, report, snooze_elsewhere
from promotions.decisions import service
from promotions.inbox import (
    INBOX_VIEWS,
    activity_of,
    folded,
    patterns_in,
    twins_elsewhere,
    view_counts,
    with_words,
)
from promotions.transitions import DecisionError

FILTERS = ("repo", "view", "category", "q", "owner", "sort")
ORDERS: dict[str, tuple[str | OrderBy, ...]] = {
    "count": ("-pr_count", "-score", "pk"),
    "recent": (F("last_asked_at").desc(nulls_last=True), "pk"),
}


def filtered_patterns(request: HttpRequest) -> PatternQuerySet:
    """The patterns that match all of the Inbox's filters, whichever tab they belong in."""
    patterns = patterns_in(scope_of(request).repositories).ranked(by_recency=True)
    if category := request.GET.get("category"):
        patterns = patterns.filter(category=category)
    if request.GET.get("owner") == "me":
        patterns = patterns.filter(promotion__owner=request.user.pk)
    patterns = with_words(patterns, request.GET.get("q", ""))
    order = ORDERS.get(request.GET.get("sort", ""))
    return folded(patterns.order_by(*order) if order else patterns)


def is_filtered(request: HttpRequest) -> bool:
    return any(request.GET.get(name) for name in ("category", "q", "owner"))


def current_view(request: HttpRequest) -> str:
    return request.GET["view"] if request.GET.get("view") in INBOX_VIEWS else "open"


def filter_query(request: HttpRequest) -> str:
    """The Inbox's filters, which a pattern's page carries along so that "next" means the same list."""
    query = QueryDict(mutable=True)
    query.update({name: request.GET[name] for name in FILTERS if request.GET.get(name)})
    return f"?{query.urlencode(safe='/')}" if query else ""


def posted_version(request: HttpRequest, name: str) -> int:
    """The version that the form showed. A form without one is about a pattern that nobody has decided on."""
    return next(iter(posted_ids(request, name)), 0)


@require_GET
def inbox(request: HttpRequest) -> HttpResponse:
    scope, patterns, view = scope_of(request), filtered_patterns(request), current_view(request)
    listed = patterns.filter(INBOX_VIEWS[view].condition).select_related("promotion__owner")
    counts = view_counts(patterns)
    page = page_of(request, listed.prefetch_related("repository", "written_lines"))
    activity = activity_of(pattern.repository_id for pattern in page)
    elsewhere = twins_elsewhere(page, scope.visible)
    context: dict[str, Any] = {
        "scope": scope,
        "page": page,
        "rows": [(pattern, activity[pattern.repository_id], elsewhere[pattern.pk]) for pattern in page],
        "view": view,
        "explanation": INBOX_VIEWS[view].explanation,
        "tabs": [(key, each.label, counts[key]) for key, each in INBOX_VIEWS.items()],
        "counts": counts,
        "has_twins": any(each.is_undecided for groups in elsewhere.values() for each in groups),
        "categories": CATEGORIES,
        "snooze_days": SNOOZE_DAYS,
        "filter_query": filter_query(request),
        "is_filtered": is_filtered(request),
        "inbox_count": None if is_filtered(request) else counts["open"],
        "can_decide": Repository.objects.visible_to(request.user, Role.MAINTAINER).exists(),
    }
    return render(request, "inbox/inbox.html", context)


@require_POST
def bulk(request: HttpRequest) -> HttpResponse:
    """Snoozes or rejects the selected patterns, except those that a colleague has decided on meanwhile."""
    patterns = list(visible(request, Pattern.objects.filter(pk__in=posted_ids(request, "pattern"))))
    actors = [require_role(request, pattern.repository) for pattern in patterns]
    back = redirect(reverse("inbox") + filter_query(request))
    action = _bulk_action(request)
    if action is None or not patterns:
        messages.error(request, "Select at least one pattern." if action else "To reject, give a reason.")
        return back
    done = []
    for pattern, actor in zip(patterns, actors, strict=True):
        try:
            action.decide(pattern, actor, posted_version(request, f"version-{pattern.pk}"))
            done.append(pattern)
        except DecisionError as error:
            messages.error(request, f"“{pattern}”: {error}")
    if done:
        message = f"{action.verb.capitalize()} {count(len(done), 'pattern')}. Undo that on a pattern's page."
        messages.success(request, message)
    # Last, since two of the selected may be each other's twins.
    report(request, action.verb, *map(action.decide_elsewhere, done))
    return back


@dataclass(frozen=True)
class _BulkAction:
    verb: str
    decide: Callable[[Pattern, Actor, int], object]
    decide_elsewhere: Callable[[Pattern], dict[Repository, str]]


def _bulk_action(request: HttpRequest) -> _BulkAction | None:
    snooze, reject = SnoozeForm(request.POST), RejectForm(request.POST)
    if snooze.is_valid():
        return _BulkAction(
            "snoozed",
            lambda pattern, actor, version: service.snooze(pattern, snooze.until, actor, version=version),
            lambda pattern: snooze_elsewhere(request, pattern, snooze.until),
        )
    if reject.is_valid():
        reason = reject.cleaned_data["why"]
        return _BulkAction(
            "rejected",
            lambda pattern, actor, version: service.reject(pattern, reason, actor, version=version),
            lambda pattern: reject_elsewhere(request, pattern, reason),
        )
    return None

"""The Feedback page: every marker, and the comments that were passed over."""

from datetime import datetime, time
from functools import reduce
from operator import or_
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Page
from django.db import transaction
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_GET, require_POST

from feedback.categories import CATEGORIES, NONE
from feedback.detect import corrections
from feedback.models import Comment, Evidence, Marker, PullRequest, Repository
from feedback.records import CommentKind
from knowledgesite.web.common.access import decidable_ids, require_role, scope_of, visible
from knowledgesite.web.common.fields import DayFilter
from knowledgesite.web.common.paging import searched_page_of

PER_PAGE = 25
MOST_COUNTED = 5000  # Of a search's matches. Counting them all takes as long as the rest of the page.
EVIDENCE_COLUMNS = ("marker", "pattern__rule", "pattern__category")


def _choices(anything: str, *values: tuple[str, str]) -> list[tuple[str, str]]:
    return [("", anything), *values]


class FilterForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=300)
    category = forms.ChoiceField(
        required=False, choices=_choices("Any category", *((name, name.capitalize()) for name in (*CATEGORIES, NONE)))
    )
    kind = forms.ChoiceField(
        required=False, choices=_choices("Anywhere", *((kind.value, kind.capitalize()) for kind in CommentKind))
    )
    pattern = forms.ChoiceField(
        label="In a pattern",
        required=False,
        choices=_choices("In a pattern or not", ("yes", "In a pattern"), ("no", "In no pattern")),
    )
    author = forms.CharField(label="Reviewer", required=False, max_length=200)
    provider = forms.CharField(required=False, max_length=100)
    path = forms.CharField(label="Path starts with", required=False, max_length=500)
    number = forms.IntegerField(label="PR", required=False, min_value=1, max_value=2**31 - 1)
    since = DayFilter("From")
    until = DayFilter("To")


@require_GET
def feedback(request: HttpRequest) -> HttpResponse:
    scope, form = scope_of(request), FilterForm(request.GET)
    form.is_valid()  # A field that is not valid shows its error and filters nothing.
    passed_over = request.GET.get("view") == "passed-over"
    context: dict[str, Any] = {
        "scope": scope,
        "form": form,
        "passed_over": passed_over,
        # The same in every row.
        "category_buttons": render_to_string(
            "feedback/parts/category_buttons.html", {"categories": (*CATEGORIES, NONE)}
        ),
        "has_more_filters": any(
            request.GET.get(name) for name in ("author", "provider", "path", "number", "since", "until")
        ),
        "decidable": decidable_ids(request),
    }
    context["page"] = (_comment_page if passed_over else _marker_page)(request, scope.repositories, form.cleaned_data)
    scope.attach_to(context["page"])
    return render(request, "feedback/feedback.html", context)


def _comment_page(request: HttpRequest, repositories: list[Repository], wanted: dict[str, Any]) -> Page[Any]:
    has_marker = Exists(Marker.objects.filter(comment=OuterRef("pk")))
    comments = Comment.objects.filter(_conditions(wanted, "body"), ~has_marker, repository__in=repositories)
    lookups = _about_comment(wanted)
    listed = _newest_first(comments, "pk", lookups)
    return searched_page_of(request, listed, PER_PAGE, counted=comments.filter(**lookups), most=MOST_COUNTED)


def _marker_page(request: HttpRequest, repositories: list[Repository], wanted: dict[str, Any]) -> Page[Any]:
    markers, lookups = _markers(wanted), _about_comment(wanted)
    counted = in_scope = markers.filter(repository__in=repositories)
    if lookups:  # This way round, the database starts from the comments' indexes.
        joined = {f"comment__{name}": value for name, value in lookups.items()}
        counted = markers.filter(comment__repository__in=repositories, **joined)
    # Prefetched rather than joined, so that only the page's own rows are ever put together.
    listed = _newest_first(in_scope, "comment", lookups).prefetch_related(
        Prefetch("comment__pull", PullRequest.objects.only("is_reverted")),
        Prefetch("evidence", Evidence.objects.select_related("pattern").only(*EVIDENCE_COLUMNS)),
    )
    # The other filters are always counted in full, since the Overview's figures link to them.
    most = MOST_COUNTED if lookups or wanted.get("q") else None
    return searched_page_of(request, listed, PER_PAGE, counted=counted, most=most)


def _newest_first(rows: QuerySet[Any], comment_column: str, lookups: dict[str, str]) -> QuerySet[Any]:
    """The comment is checked in a subquery, so that the database walks back by date instead of sorting every match."""
    if lookups:
        rows = rows.filter(Exists(Comment.objects.filter(pk=OuterRef(comment_column), **lookups)))
    return rows.order_by("-created_at", "-pk")


def _markers(wanted: dict[str, Any]) -> QuerySet[Marker]:
    markers = Marker.objects.filter(_conditions(wanted, "text", "suggestion"))
    for name in ("category", "provider"):
        if wanted.get(name):
            markers = markers.filter(**{name: wanted[name].lower()})
    if wanted.get("pattern"):
        is_evidence = Exists(Evidence.objects.filter(marker=OuterRef("pk")))
        markers = markers.filter(is_evidence if wanted["pattern"] == "yes" else ~is_evidence)
    return markers


def _about_comment(wanted: dict[str, Any]) -> dict[str, str]:
    lookups = {
        "kind": wanted.get("kind"),
        "author_login__iexact": wanted.get("author", "").removeprefix("@").removesuffix("[bot]"),
        "path__startswith": wanted.get("path"),
    }
    return {name: value for name, value in lookups.items() if value}


def _conditions(wanted: dict[str, Any], *text_columns: str) -> Q:
    """Those that a marker and a comment both answer from their own columns."""
    conditions = Q(number=wanted["number"]) if wanted.get("number") else Q()
    for name, lookup, moment in (("since", "gte", time.min), ("until", "lte", time.max)):
        if wanted.get(name):
            conditions &= Q(**{f"created_at__{lookup}": timezone.make_aware(datetime.combine(wanted[name], moment))})
    for word in wanted.get("q", "").split()[:10]:
        conditions &= reduce(or_, (Q(**{f"{column}__icontains": word}) for column in text_columns))
    return conditions


@require_POST
def set_category(request: HttpRequest, pk: int) -> HttpResponse:
    marker = get_object_or_404(visible(request, Marker.objects.all()), pk=pk)
    actor = require_role(request, marker.repository)
    try:
        corrections.set_marker_category(marker, request.POST.get("category", ""), actor)
        messages.success(request, "The category has been changed.")
    except corrections.CorrectionError as error:
        messages.error(request, str(error))
    return redirect(f"{reverse('feedback')}?{request.GET.urlencode()}#marker-{pk}")


@require_POST
def start_pattern(request: HttpRequest, pk: int) -> HttpResponse:
    """From a comment, or from the one of its markers that is named."""
    comment = get_object_or_404(visible(request, Comment.objects.all()), pk=pk)
    actor = require_role(request, comment.repository)
    try:
        with transaction.atomic():
            marker = comment.markers.filter(key=request.POST.get("marker", "")).first()
            marker = marker or corrections.count_as_feedback(comment, actor)
            return redirect(corrections.start_from_markers(comment.repository, [marker], actor))
    except corrections.CorrectionError as error:
        messages.error(request, str(error))
        return redirect("feedback")

"""The Feedback page: every marker, and the comments that were passed over."""

from datetime import datetime, time
from typing import Any

from django import forms
from django.contrib import messages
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
from feedback.models import Comment, Evidence, Marker, Repository
from feedback.records import CommentKind
from feedback.views.access import acting, decidable_ids, scope_of, visible
from feedback.views.fields import DayFilter
from feedback.views.paging import searched_page_of

PER_PAGE = 25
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
    rows: QuerySet[Any]
    if passed_over:
        comments = Comment.objects.filter(
            ~Exists(Marker.objects.filter(comment=OuterRef("pk"))), repository__in=scope.repositories
        )
        comments = comments.filter(_conditions(form.cleaned_data, "", "body"))
        rows = comments.order_by("-created_at", "-pk")
    else:
        rows = _markers(scope.repositories, form.cleaned_data)
    context["page"] = searched_page_of(request, rows, PER_PAGE)
    scope.attach_to(context["page"])
    return render(request, "feedback/feedback.html", context)


def _markers(repositories: list[Repository], wanted: dict[str, Any]) -> QuerySet[Marker]:
    # Either way round selects the same rows, but this lets the database start from the table that is searched.
    is_about_comment = any(wanted.get(name) for name in ("kind", "author", "path"))
    in_scope = Q(comment__repository__in=repositories) if is_about_comment else Q(repository__in=repositories)
    markers = Marker.objects.filter(in_scope, _conditions(wanted, "comment__", "text"))
    for name in ("category", "provider"):
        if wanted.get(name):
            markers = markers.filter(**{name: wanted[name].lower()})
    if wanted.get("pattern"):
        is_evidence = Exists(Evidence.objects.filter(marker=OuterRef("pk")))
        markers = markers.filter(is_evidence if wanted["pattern"] == "yes" else ~is_evidence)
    patterns = Prefetch("evidence", Evidence.objects.select_related("pattern").only(*EVIDENCE_COLUMNS))
    # Prefetched rather than joined, so that only the page's own rows are ever put together.
    return markers.prefetch_related("comment__pull", patterns).order_by("-created_at", "-pk")


def _conditions(wanted: dict[str, Any], to_comment: str, text_column: str) -> Q:
    lookups = {
        f"{to_comment}kind": wanted.get("kind"),
        f"{to_comment}author_login__iexact": wanted.get("author", "").removeprefix("@").removesuffix("[bot]"),
        f"{to_comment}path__startswith": wanted.get("path"),
        "number": wanted.get("number"),
    }
    for name, lookup, moment in (("since", "gte", time.min), ("until", "lte", time.max)):
        if wanted.get(name):
            lookups[f"created_at__{lookup}"] = timezone.make_aware(datetime.combine(wanted[name], moment))
    conditions = Q(**{name: value for name, value in lookups.items() if value})
    for word in wanted.get("q", "").split()[:10]:
        in_suggestion = Q(suggestion__icontains=word) if to_comment else Q()
        conditions &= Q(**{f"{text_column}__icontains": word}) | in_suggestion
    return conditions


@require_POST
def set_category(request: HttpRequest, pk: int) -> HttpResponse:
    marker = get_object_or_404(visible(request, Marker.objects.all()), pk=pk)
    actor = acting(request, marker.repository)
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
    actor = acting(request, comment.repository)
    try:
        with transaction.atomic():
            marker = comment.markers.filter(key=request.POST.get("marker", "")).first()
            marker = marker or corrections.count_as_feedback(comment, actor)
            return redirect(corrections.start_from_markers(comment.repository, [marker], actor))
    except corrections.CorrectionError as error:
        messages.error(request, str(error))
        return redirect("feedback")

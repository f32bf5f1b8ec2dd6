"""The Feedback page: every marker, and the comments that were passed over."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from feedback.categories import CATEGORIES, NONE
from feedback.days import on_days
from feedback.detect import corrections
from feedback.detect.journal import CorrectionError
from feedback.models import Comment, Evidence, Marker
from feedback.records import CommentKind
from feedback.storage import has_words
from knowledgesite.web.common.access import decidable_ids, require_role, scope_of, visible
from knowledgesite.web.common.forms import DayFilter
from knowledgesite.web.common.last_action import report
from knowledgesite.web.common.paging import page_of

PER_PAGE = 25


def _choices(anything: str, *values: tuple[str, str]) -> list[tuple[str, str]]:
    return [("", anything), *values]


class FeedbackFilters(forms.Form):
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
    provider = forms.CharField(
        label="Written by", required=False, max_length=100, widget=forms.TextInput({"placeholder": "human, copilot…"})
    )
    path = forms.CharField(label="Path starts with", required=False, max_length=500)
    number = forms.IntegerField(label="PR", required=False, min_value=1, max_value=2**31 - 1)
    since = DayFilter("From")
    until = DayFilter("To")


@require_GET
def feedback(request: HttpRequest) -> HttpResponse:
    scope, form = scope_of(request), FeedbackFilters(request.GET)
    form.is_valid()  # A field that is not valid shows its error and filters nothing.
    passed_over = request.GET.get("view") == "passed-over"
    context: dict[str, Any] = {
        "scope": scope,
        "form": form,
        "passed_over": passed_over,
        "categories": (*CATEGORIES, NONE),
        "has_more_filters": any(
            request.GET.get(name) for name in ("author", "provider", "path", "number", "since", "until")
        ),
        "decidable": decidable_ids(request),
    }
    rows = (_passed_over if passed_over else _markers)(form.cleaned_data).filter(repository__in=scope.repositories)
    context["page"] = page_of(request, rows.prefetch_related("repository").order_by("-created_at", "-pk"), PER_PAGE)
    return render(request, "feedback/feedback.html", context)


def _passed_over(wanted: dict[str, Any]) -> QuerySet[Comment]:
    has_marker = Exists(Marker.objects.filter(comment=OuterRef("pk")))
    return Comment.objects.filter(_conditions(wanted, "body"), ~has_marker, **_comment_lookups(wanted))


def _markers(wanted: dict[str, Any]) -> QuerySet[Marker]:
    lookups = {f"comment__{name}": value for name, value in _comment_lookups(wanted).items()}
    lookups |= {name: wanted[name].lower() for name in ("category", "provider") if wanted.get(name)}
    markers = Marker.objects.filter(_conditions(wanted, "text", "comment__body"), **lookups)
    if wanted.get("pattern"):
        is_evidence = Exists(Evidence.objects.filter(marker=OuterRef("pk")))
        markers = markers.filter(is_evidence if wanted["pattern"] == "yes" else ~is_evidence)
    return markers.prefetch_related("comment__pull", Prefetch("evidence", Evidence.objects.select_related("pattern")))


def _comment_lookups(wanted: dict[str, Any]) -> dict[str, str]:
    lookups = {
        "kind": wanted.get("kind"),
        "author_login__iexact": wanted.get("author", "").removeprefix("@").removesuffix("[bot]"),
        "path__startswith": wanted.get("path"),
    }
    return {name: value for name, value in lookups.items() if value}


def _conditions(wanted: dict[str, Any], *text_columns: str) -> Q:
    """The filters that a marker and a comment both answer from their own columns."""
    conditions = on_days("created_at", wanted.get("since"), wanted.get("until"))
    if wanted.get("number"):
        conditions &= Q(number=wanted["number"])
    return conditions & has_words(wanted.get("q", ""), *text_columns)


@require_POST
def set_category(request: HttpRequest, pk: int) -> HttpResponse:
    marker = get_object_or_404(visible(request, Marker.objects.all()), pk=pk)
    actor = require_role(request, marker.repository)
    back, category = f"{reverse('feedback')}?{request.GET.urlencode()}#marker-{pk}", request.POST.get("category", "")
    try:
        correction = corrections.set_marker_category(marker, category, actor, request.POST.get("seen"))
        report(
            request,
            f"Changed the category of the comment on {marker.reference} to {category}.",
            back,
            corrected=correction,
        )
    except CorrectionError as error:
        messages.error(request, str(error))
    return redirect(back)

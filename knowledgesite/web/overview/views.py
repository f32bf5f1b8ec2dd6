from collections.abc import Iterable
from typing import Any, cast

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_GET

from feedback.digests import digest_of
from feedback.models import Pattern
from feedback.scheduling import is_stalled
from knowledgesite.accounts.models import User
from knowledgesite.web.common import charts
from knowledgesite.web.common.access import Scope, scope_of
from knowledgesite.web.common.paging import page_of
from knowledgesite.web.common.periods import PERIODS
from knowledgesite.web.overview import patterns
from knowledgesite.web.overview.freshness import alarms_of, freshness_of
from knowledgesite.web.overview.panels import decisions_of, outcomes_of, rules_of
from knowledgesite.web.overview.selection import Figure, Selection, selection_of
from knowledgesite.web.overview.trends import Trends, trends_of


@require_GET
def home(request: HttpRequest) -> HttpResponse:
    scope = scope_of(request)
    if not scope.visible and getattr(request.user, "is_superuser", False):
        return redirect("add_repository")
    context = _alarms(scope)
    # Alarms are polled at the page's own address, so that signing in again leads back to the page.
    if request.headers.get("HX-Target") == "alarms":
        if request.headers.get("Alarms-Shown") == context["alarms_digest"]:
            return HttpResponse(status=204)  # A screen reader would read out the same alarm again.
        return render(request, "overview/parts/alarms.html", context)
    is_wall = request.GET.get("wall") == "1"
    if is_wall:
        _stay_signed_in(request)
    return render(request, "overview/overview.html", context | _panels(selection_of(request)) | {"is_wall": is_wall})


def _stay_signed_in(request: HttpRequest) -> None:
    """Saving a session renews it. One without a password must lapse, so that GitHub is asked about membership again."""
    today = timezone.localdate().isoformat()
    if cast(User, request.user).has_usable_password() and request.session.get("wall_shown_on") != today:
        request.session["wall_shown_on"] = today


@require_GET
def feedback_over_time(request: HttpRequest) -> HttpResponse:
    """The charts' numbers as a table."""
    selection = selection_of(request)
    trends = trends_of(selection)
    rows = []
    for index, point in enumerate(trends.points):
        cells = [
            Figure(trend.counts[index], selection.url("feedback", point.step.days, category=trend.figure.key))
            for trend in trends.categories
        ]
        rows.append((point, cells))
    context = _chosen(selection) | {"trends": trends, "rows": rows[::-1]}
    return render(request, "overview/feedback.html", context)


@require_GET
def waiting_patterns(request: HttpRequest) -> HttpResponse:
    selection = selection_of(request)
    tabs = {"all": ("All", Q(pk__isnull=False))} | patterns.ages()
    return render(
        request, "overview/waiting.html", _tabbed(request, selection, patterns.waiting_patterns(selection), tabs)
    )


@require_GET
def funnel_patterns(request: HttpRequest) -> HttpResponse:
    selection = selection_of(request)
    context = _tabbed(request, selection, patterns.active_patterns(selection), patterns.FUNNEL)
    return render(request, "overview/funnel.html", context)


def _tabbed(request: HttpRequest, selection: Selection, rows: QuerySet[Pattern], tabs: patterns.Tabs) -> dict[str, Any]:
    view = request.GET["view"] if request.GET.get("view") in tabs else next(iter(tabs))
    counts = patterns.tab_counts(rows, tabs)
    return _chosen(selection) | {
        "view": view,
        "tabs": [(key, label, counts[key]) for key, (label, _) in tabs.items()],
        "page": page_of(request, patterns.for_listing(rows.filter(tabs[view][1]))),
    }


def _chosen(selection: Selection) -> dict[str, Any]:
    return {"scope": selection.scope, "period": selection.period, "periods": PERIODS}


def _alarms(scope: Scope) -> dict[str, Any]:
    alarms, has_worker_stalled = alarms_of(scope.repositories), is_stalled(scope.visible)
    digest = digest_of(
        str(has_worker_stalled), *(f"{each.repository} {each.is_stalled} {each.cause}" for each in alarms)
    )
    return {"alarms": alarms, "has_worker_stalled": has_worker_stalled, "alarms_digest": digest}


def _panels(selection: Selection) -> dict[str, Any]:
    trends, outcomes, waiting = trends_of(selection), outcomes_of(selection), patterns.waiting_of(selection)
    return _chosen(selection) | {
        "waiting": waiting,
        "inbox_count": waiting.all.count,
        "funnel": patterns.funnel_of(selection),
        "rules": rules_of(selection),
        "decisions": decisions_of(selection),
        "outcomes": outcomes,
        "outcome_bar": _bar(outcomes.by_kind.values()),
        "freshness": freshness_of(selection.scope.repositories),
        **_trend_charts(trends),
    }


def _trend_charts(trends: Trends) -> dict[str, Any]:
    chart = charts.line_chart(
        [each.repeats.repeated.share if each.repeats.all.count else None for each in trends.points]
    )
    return {
        "trends": trends,
        "chart": chart,
        "columns": [(*place, point) for place, point in zip(chart.points, trends.points, strict=True)],
        "categories": [(trend.figure, charts.bar_heights(trend.counts)) for trend in trends.categories],
    }


def _bar(figures: Iterable[Figure]) -> list[tuple[Figure, tuple[float, float]]]:
    parts = list(figures)
    return list(zip(parts, charts.segments(figure.share for figure in parts), strict=True))

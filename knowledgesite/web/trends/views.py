"""Feedback over time, as two charts and a table."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from knowledgesite.web.common import charts
from knowledgesite.web.common.periods import PERIODS
from knowledgesite.web.trends.counting import trends_of
from knowledgesite.web.trends.selection import Figure, selection_of


@require_GET
def feedback_over_time(request: HttpRequest) -> HttpResponse:
    selection = selection_of(request)
    trends = trends_of(selection)
    rows = []
    for index, point in enumerate(trends.points):
        cells = [
            Figure(trend.counts[index], selection.url("feedback", point.step.days, category=trend.figure.key))
            for trend in trends.categories
        ]
        rows.append((point, cells))
    chart = charts.line_chart(
        [each.repeats.repeated.share if each.repeats.all.count else None for each in trends.points]
    )
    context = {
        "scope": selection.scope,
        "period": selection.period,
        "periods": PERIODS,
        "trends": trends,
        "rows": rows[::-1],
        "chart": chart,
        "columns": [(*place, point) for place, point in zip(chart.points, trends.points, strict=True)],
        "categories": [(trend.figure, charts.bar_heights(trend.counts)) for trend in trends.categories],
    }
    return render(request, "trends/trends.html", context)

"""The Outcomes page and its exports."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.db.models import Count, Exists, Max, Min, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET

from feedback.categories import CATEGORIES, NONE
from feedback.models import Marker
from feedback.models.outcomes import Outcome, OutcomeKind, OutcomeState, RevertStatus, categories_in
from feedback.outcomes.exports import as_csv, as_json_lines
from feedback.outcomes.figures import SHOWN_LABELS, Mix
from feedback.outcomes.listing import outcome_rows
from feedback.outcomes.warnings import said_before_revert
from feedback.storage import batched
from knowledgesite.web.common.access import Scope, scope_of
from knowledgesite.web.common.paging import page_of
from knowledgesite.web.common.periods import Days, period_over, step_index
from knowledgesite.web.outcomes.chart import chart_of
from knowledgesite.web.outcomes.filters import ENDED, UNKNOWN, UNKNOWN_AREA, OutcomeFilters

PER_PAGE = 20
LATEST_REVERTS = 3
MOST_AREAS, ALL_AREAS = 10, 200
COLUMN_LABELS = {"merged_clean": "Clean", "merged_with_changes": "With changes", "closed_unmerged": "Closed"}
EXPORTS = {"csv": (as_csv, "text/csv; charset=utf-8"), "jsonl": (as_json_lines, "application/jsonl")}


@dataclass(frozen=True)
class Links:
    """Addresses that keep the filters in force."""

    filters: dict[str, Any]

    def to(self, **changes: Any) -> str:
        pairs = {name: value for name, value in (self.filters | changes).items() if value}
        return f"?{urlencode(pairs, safe='/')}"


@dataclass(frozen=True)
class BreakdownRow:
    label: str
    mix: Mix
    link: str
    is_unknown: bool = False


@require_GET
def outcomes(request: HttpRequest) -> HttpResponse:
    scope, filters = scope_of(request), OutcomeFilters(request.GET)
    wanted = filters.wanted
    everything = Outcome.objects.filter(repository__in=scope.repositories)
    narrowed = filters.narrow(everything)
    links = Links({"repo": scope.selected} | wanted | {"outcome": None, "revert": None})
    cautions = _cautions(scope)
    has_reviews = not cautions["without_reviews"]
    totals = _totals(narrowed, has_reviews)
    mix = totals.mix
    is_list = "outcome" in wanted or "revert" in wanted
    page = page_of(
        request, filters.select(everything).order_by("-dated_at", "-pk").values_list("pk", flat=True), PER_PAGE
    )
    has_figures = bool(mix.total) and not is_list
    latest = narrowed.exclude(revert_status="").filter(outcome=OutcomeKind.REVERTED).order_by("-reverted_at", "-pk")
    reverts = list(latest.values_list("pk", flat=True)[:LATEST_REVERTS]) if has_figures else []
    details = _details([*page, *reverts])
    context: dict[str, Any] = {
        "scope": scope,
        "filters": filters,
        "chips": _chips(wanted, Links({"repo": scope.selected} | wanted)),
        "here": links.to(),
        "export_query": Links({"repo": scope.selected} | wanted).to(),
        "mix": mix,
        "column_labels": [COLUMN_LABELS.get(outcome, SHOWN_LABELS[outcome]) for outcome, _ in mix.cells],
        "tabs": _tabs(mix, totals.by_revert_status, links, wanted),
        "is_list": is_list,
        "shows_periods": request.GET.get("periods") == "table",
        "page": page,
        "pulls": [details[pk] for pk in page if pk in details],
        "reverts_of_earlier_pulls": _reverts_of_earlier_pulls(filters, everything),
        **cautions,
    }
    if has_figures:
        context["reverts"] = [details[pk] for pk in reverts if pk in details]
        context |= _over_time(narrowed, links, has_reviews)
        context["by_agent"] = _rows(totals.by_agent, "agent", UNKNOWN, links)
        context["by_category"] = _by_category(narrowed, links, has_reviews)
        context |= _by_area(totals.by_area, links, ALL_AREAS if request.GET.get("areas") == "all" else MOST_AREAS)
    return render(request, "outcomes/outcomes.html", context)


@require_GET
def export(request: HttpRequest, extension: str) -> HttpResponseBase:
    scope, filters = scope_of(request), OutcomeFilters(request.GET)
    if filters.errors:  # A script would take more rows than it asked for as the answer.
        return HttpResponseBadRequest(filters.errors.as_text(), content_type="text/plain; charset=utf-8")
    chosen = filters.select(Outcome.objects.filter(repository__in=scope.repositories))
    write, content_type = EXPORTS[extension]
    lines = write(outcome_rows(chosen.order_by("repository_id", "number")))
    name = f"{scope.selected.full_name.replace('/', '-')}-outcomes" if scope.selected else "outcomes"
    response = StreamingHttpResponse(map("".join, batched(lines)), content_type=content_type)
    response["Content-Disposition"] = str(content_disposition_header(True, f"{name}.{extension}"))
    return response


@dataclass
class Totals:
    mix: Mix
    by_revert_status: Counter[str]
    by_agent: dict[str, Mix]
    by_area: dict[str, Mix]


def _mixes(has_reviews: bool) -> dict[str, Mix]:
    return defaultdict(lambda: Mix(has_reviews=has_reviews))


def _counted(outcomes: QuerySet[Outcome], *columns: str) -> list[Any]:
    return list(outcomes.values_list(*columns).annotate(count=Count("*")))


def _totals(outcomes: QuerySet[Outcome], has_reviews: bool) -> Totals:
    totals = Totals(Mix(has_reviews=has_reviews), Counter(), _mixes(has_reviews), _mixes(has_reviews))
    for area, agent, outcome, status, count in _counted(outcomes, "area", "agent", "outcome", "revert_status"):
        for mix in (totals.mix, totals.by_agent[agent], totals.by_area[area]):
            mix.counts[outcome] += count
        totals.by_revert_status[status] += count
    return totals


def _reverts_of_earlier_pulls(filters: OutcomeFilters, outcomes: QuerySet[Outcome]) -> int:
    """The figures go by the day of the merge, so they miss a revert in the period of a PR from before it."""
    if not (period := filters.period("dated_at")):
        return 0
    reverted = outcomes.exclude(revert_status="").filter(outcome=OutcomeKind.REVERTED)
    return filters.narrow(reverted, dated_by="reverted_at").exclude(period).count()


def _rows(mixes: dict[str, Mix], parameter: str, unknown: str, links: Links) -> list[BreakdownRow]:
    """A table's rows, largest first. They are never ranked by reward."""
    names = sorted(mixes, key=lambda name: (not name, -mixes[name].total, name))
    return [
        BreakdownRow(name or "Unknown", mixes[name], links.to(**{parameter: name or unknown}), not name)
        for name in names
    ]


def _by_area(mixes: dict[str, Mix], links: Links, most: int) -> dict[str, Any]:
    rows = _rows(mixes, "area", UNKNOWN_AREA, links)
    known = [row for row in rows if not row.is_unknown]
    return {
        "by_area": known[:most] + rows[len(known) :],
        "more_areas": len(known[most:]),
        "can_show_more_areas": most < ALL_AREAS,
    }


def _by_category(outcomes: QuerySet[Outcome], links: Links, has_reviews: bool) -> list[BreakdownRow]:
    mixes = _mixes(has_reviews)
    for bits, outcome, count in _counted(outcomes, "category_bits", "outcome"):
        for category in categories_in(bits) or [NONE]:
            mixes[category].counts[outcome] += count
    # With a category chosen, a link to another would drop that filter and lead to more PRs than its row counts.
    shown = [links.filters["category"]] if links.filters.get("category") else [*CATEGORIES, NONE]
    names = sorted(mixes.keys() & shown, key=lambda name: (name == NONE, -mixes[name].total, name))
    return [
        BreakdownRow("No feedback" if name == NONE else name, mixes[name], links.to(category=name), name == NONE)
        for name in names
    ]


def _over_time(outcomes: QuerySet[Outcome], links: Links, has_reviews: bool) -> dict[str, Any]:
    span = outcomes.aggregate(first=Min("dated_at"), last=Max("dated_at"))
    period = period_over(Days(timezone.localdate(span["first"]), timezone.localdate(span["last"])))
    rows = []
    for step in period.steps:
        label = f"{step.label} {step.days.first.year}" if period.unit == "week" else step.label
        rows.append(
            BreakdownRow(label, Mix(has_reviews=has_reviews), links.to(since=step.days.first, until=step.days.last))
        )
    for index, outcome, count in _counted(outcomes.annotate(step=step_index("dated_at", period)), "step", "outcome"):
        rows[index].mix.counts[outcome] += count
    chart = chart_of([row.mix for row in rows])
    columns = zip(chart.points, chart.stacks, rows, strict=True) if chart else ()
    return {"by_period": rows[::-1], "chart": chart, "columns": [(*point, stack, row) for point, stack, row in columns]}


def _tabs(mix: Mix, reverts: Counter[str], links: Links, wanted: dict[str, Any]) -> list[tuple[str, int, str, bool]]:
    """Each tab's label, count and address, and whether it is the one shown."""
    tabs = [("All", mix.total, links.to(), not wanted.keys() & {"outcome", "revert"})]
    if wanted.get("outcome") == ENDED:
        tabs.append(("Ended", mix.ended, links.to(outcome=ENDED), True))
    for outcome, number in mix.cells:
        tabs.append((SHOWN_LABELS[outcome], number, links.to(outcome=outcome), wanted.get("outcome") == outcome))
    for status, label in ((RevertStatus.PARTIAL, "Partly reverted"), (RevertStatus.RESTORED, "Restored")):
        tabs.append((label, reverts[status], links.to(revert=status), wanted.get("revert") == status))
    return [tab for tab in tabs if tab[1] or tab[3]]


def _chips(wanted: dict[str, Any], links: Links) -> list[tuple[str, str]]:
    """The filters that have no control of their own, each with the address that takes it away."""
    chips = []
    if area := wanted.get("area"):
        chips.append((f"Area: {'unknown' if area == UNKNOWN_AREA else area}", links.to(area=None)))
    for name, word in (("since", "From"), ("until", "To")):
        if day := wanted.get(name):
            chips.append((f"{word} {day.day} {day:%b %Y}", links.to(**{name: None})))
    return chips


def _cautions(scope: Scope) -> dict[str, Any]:
    states = OutcomeState.objects.filter(repository__in=scope.repositories).filter(
        Exists(Outcome.objects.filter(repository=OuterRef("repository")))
    )
    known = {pk: rest for pk, *rest in states.values_list("repository", "has_reviews", "commit_count")}
    derived = [each for each in scope.repositories if each.pk in known]
    return {
        "without_reviews": [each.full_name for each in derived if not known[each.pk][0]],
        "without_commits": [each.full_name for each in derived if not known[each.pk][1]],
        "being_read": [each for each in scope.repositories if each.is_connected and not each.connection.synced_at],
    }


def _details(ids: list[int]) -> dict[int, tuple[Outcome, list[Marker]]]:
    """The outcomes by id, each with what reviewers had said if it was reverted."""
    found = Outcome.objects.select_related("pull").prefetch_related("repository").in_bulk(ids)
    said = said_before_revert([pk for pk, outcome in found.items() if outcome.revert_status], most=2)
    return {pk: (outcome, said[pk]) for pk, outcome in found.items()}

from collections import defaultdict

from django.db.models import Count, Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET

from feedback.models import Marker, Repository, RepositoryFile, Role, WrittenRule
from knowledgesite.web.common.access import scope_of, visible
from knowledgesite.web.common.paging import page_of
from promotions.impact.service import impact_of, pooled_impact
from promotions.impact.statistics import METHOD, Verdict
from promotions.models import Promotion
from promotions.rulefiles.service import Snapshot
from promotions.rulefiles.sizes import FileSize, sizes
from promotions.states import GONE, IN_FORCE
from promotions.written import written_rules

MOST_FILES = 30
MOST_STILL_ASKED = 5
QUOTES_IN_A_ROW = 2
COMMENTS_PER_PAGE = 20
# What calls for action comes first.
VERDICT_ORDER = (Verdict.STILL_RECURRING, Verdict.NO_CLEAR_CHANGE, Verdict.WORKING, Verdict.TOO_EARLY, "")


@require_GET
def rules(request: HttpRequest) -> HttpResponse:
    scope = scope_of(request)
    everything = Promotion.objects.filter(repository__in=scope.repositories, state__in=IN_FORCE | GONE)
    rows = everything.order_by("-landed_at").values_list("pk", "state", "verdict", "missing_paths", named=True)
    in_force = sorted((row for row in rows if row.state in IN_FORCE), key=lambda row: VERDICT_ORDER.index(row.verdict))
    views = {"all": ("In force", in_force)}
    for verdict in VERDICT_ORDER[:-1]:
        views[verdict] = (Verdict(verdict).label, [row for row in in_force if row.verdict == verdict])
    views["stale"] = ("Paths gone", [row for row in in_force if row.missing_paths])
    views["ended"] = ("Removed or retired", [row for row in rows if row.state in GONE])
    view = request.GET["view"] if request.GET.get("view") in views else "all"
    page = page_of(request, [row.pk for row in views[view][1]])
    shown = everything.prefetch_related("repository").in_bulk(list(page))
    in_files, is_asked = written_rules(scope.repositories), Q(asked_since__gt=0)
    context = {
        "scope": scope,
        "view": view,
        "tabs": [(key, label, len(listed)) for key, (label, listed) in views.items()],
        "page": page,
        "rules": [(shown[pk], impact_of(shown[pk])) for pk in page if pk in shown],
        "has_rules": bool(rows),
        "pooled": pooled_impact(everything),
        "method": METHOD,
        "still_asked": _with_quotes(in_files.filter(is_asked))[:MOST_STILL_ASKED],
        **in_files.aggregate(written_count=Count("pk"), still_asked_count=Count("pk", filter=is_asked)),
        "files": _file_sizes(scope.repositories),
    }
    return render(request, "rules/rules.html", context)


@require_GET
def written(request: HttpRequest) -> HttpResponse:
    scope = scope_of(request)
    page = page_of(request, _with_quotes(written_rules(scope.repositories)))
    return render(request, "rules/written.html", {"scope": scope, "page": page})


@require_GET
def written_rule(request: HttpRequest, pk: int) -> HttpResponse:
    rule = get_object_or_404(visible(request, WrittenRule.objects.select_related("repository", "pattern")), pk=pk)
    evidence = rule.evidence.select_related("comment__pull").order_by("-created_at", "key")
    context = {
        "rule": rule,
        "page": page_of(request, evidence, COMMENTS_PER_PAGE),
        "can_decide": rule.repository.allows(request.user, Role.MAINTAINER),
    }
    return render(request, "rules/written_rule.html", context)


def _with_quotes(rules: QuerySet[WrittenRule]) -> QuerySet[WrittenRule]:
    latest = Marker.objects.select_related("comment").order_by("-created_at", "key")[:QUOTES_IN_A_ROW]
    return rules.prefetch_related("repository", Prefetch("evidence", latest, to_attr="latest"))


def _file_sizes(repositories: list[Repository]) -> list[tuple[Repository, FileSize]]:
    rows: dict[int, list[RepositoryFile]] = defaultdict(list)
    for row in RepositoryFile.objects.filter(repository__in=repositories).defer("line_dates"):
        rows[row.repository_id].append(row)
    found = [(each, size) for each in repositories for size in sizes(Snapshot.of(rows[each.pk], ()).files)]
    return sorted(found, key=lambda pair: -pair[1].share)[:MOST_FILES]

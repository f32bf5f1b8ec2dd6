from collections import defaultdict

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from feedback.models import Repository, RepositoryFile
from knowledgesite.web.common.access import scope_of
from knowledgesite.web.common.paging import page_of
from promotions.impact.service import impact_of, pooled_impact
from promotions.impact.statistics import METHOD, Verdict
from promotions.models import Promotion, WrittenLine
from promotions.rulefiles.service import Snapshot
from promotions.rulefiles.sizes import FileSize, sizes
from promotions.states import GONE, IN_FORCE

MOST_FILES = 30
MOST_IGNORED_LINES = 10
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
    ignored = WrittenLine.objects.filter(pattern__repository__in=scope.repositories, conflicts=False, asked_since__gt=2)
    context = {
        "scope": scope,
        "view": view,
        "tabs": [(key, label, len(listed)) for key, (label, listed) in views.items()],
        "page": page,
        "rules": [(shown[pk], impact_of(shown[pk])) for pk in page if pk in shown],
        "has_rules": bool(rows),
        "pooled": pooled_impact(everything),
        "method": METHOD,
        "ignored": ignored.filter(pattern__is_dormant=False)
        .select_related("pattern__repository")
        .order_by("-asked_since")[:MOST_IGNORED_LINES],
        "files": _file_sizes(scope.repositories),
    }
    return render(request, "rules/rules.html", context)


def _file_sizes(repositories: list[Repository]) -> list[tuple[Repository, FileSize]]:
    rows: dict[int, list[RepositoryFile]] = defaultdict(list)
    for row in RepositoryFile.objects.filter(repository__in=repositories).defer("line_dates"):
        rows[row.repository_id].append(row)
    found = [(each, size) for each in repositories for size in sizes(Snapshot.of(rows[each.pk], ()).files)]
    return sorted(found, key=lambda pair: -pair[1].share)[:MOST_FILES]

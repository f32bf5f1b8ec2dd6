from django.db.models import Count, Prefetch, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from knowledgesite.web.common.access import scope_of
from knowledgesite.web.common.paging import page_of
from promotions.inbox import NEEDS_ATTENTION
from promotions.models import UNSENT, Promotion, Write
from promotions.states import GONE, IN_FORCE, UNDER_WAY, State

GROUPS = {
    "all": ("All", Q(pk__isnull=False)),
    "attention": ("Needs attention", NEEDS_ATTENTION),
    "discussing": ("In discussion", Q(state=State.DISCUSSING)),
    "under-way": ("Under way", Q(state__in=UNDER_WAY)),
    "landed": ("Landed", Q(state__in=IN_FORCE)),
    "declined": ("Rejected or snoozed", Q(state__in=(State.REJECTED, State.SNOOZED))),
    "ended": ("Ended", Q(state__in=GONE)),
}


@require_GET
def promotions(request: HttpRequest) -> HttpResponse:
    scope = scope_of(request)
    rows = Promotion.objects.filter(repository__in=scope.repositories).exclude(state=State.UNDECIDED)
    for word in request.GET.get("q", "").split()[:10]:
        rows = rows.filter(
            Q(rule__icontains=word)
            | Q(pattern__rule__icontains=word)
            | Q(pattern__quotation__icontains=word)
            | Q(decided_by__icontains=word)
        )
    group = request.GET["group"] if request.GET.get("group") in GROUPS else "all"
    counts = rows.aggregate(**{key.replace("-", "_"): Count("pk", filter=q) for key, (_, q) in GROUPS.items()})
    unsent = Prefetch("writes", Write.objects.filter(status__in=UNSENT).defer("body"), to_attr="unsent")
    listed = rows.filter(GROUPS[group][1]).prefetch_related("repository__connection", "pattern", unsent)
    page = page_of(request, listed.order_by("-changed_at", "-pk"))
    context = {
        "scope": scope,
        "page": page,
        "group": group,
        "tabs": [(key, label, counts[key.replace("-", "_")]) for key, (label, _) in GROUPS.items()],
    }
    return render(request, "promotions/promotions.html", context)

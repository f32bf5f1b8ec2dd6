from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth import get_user_model
from django.db.models import Q
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from feedback.categories import CATEGORIES
from feedback.detect.standing import required_count
from feedback.models import Membership, Pattern, Role
from knowledgesite.web.common.access import require_role, visible
from knowledgesite.web.common.paging import page_of
from knowledgesite.web.inbox import current_view, filtered_patterns, is_filtered
from knowledgesite.web.patterns.forms import ChoiceForm
from knowledgesite.web.patterns.panel import panel_context, preview_context
from promotions.impact.service import impact_of
from promotions.impact.statistics import METHOD
from promotions.inbox import INBOX_VIEWS, activity_of
from promotions.proposals.service import Proposer, promotion_of

EVIDENCE_PER_PAGE = 20


def visible_pattern(request: HttpRequest, pk: int) -> Pattern:
    patterns = Pattern.objects.select_related("repository__connection", "promotion__owner")
    return get_object_or_404(visible(request, patterns), pk=pk)


def neighbours(request: HttpRequest, pattern: Pattern) -> dict[str, int | None]:
    """Its place in the Inbox list that the user came from."""
    ids = list(
        filtered_patterns(request).filter(INBOX_VIEWS[current_view(request)].condition).values_list("pk", flat=True)
    )
    if pattern.pk not in ids:
        return {"total": len(ids), "next": ids[0] if ids else None}
    index = ids.index(pattern.pk)
    following = ids[index + 1] if index + 1 < len(ids) else None
    return {"position": index + 1, "total": len(ids), "previous": ids[index - 1] if index else None, "next": following}


@require_GET
def show(request: HttpRequest, pk: int) -> HttpResponse:
    pattern = visible_pattern(request, pk)
    if pattern.merged_into:
        return redirect(pattern.merged_into)
    return render_pattern(request, pattern)


def render_pattern(
    request: HttpRequest, pattern: Pattern, form: ChoiceForm | None = None, **extra: Any
) -> HttpResponse:
    repository, promotion = pattern.repository, promotion_of(pattern)
    evidence = pattern.evidence.select_related("marker__comment").prefetch_related("marker__comment__pull")
    if promotion and promotion.landed_at and request.GET.get("evidence") == "since":
        evidence = evidence.filter(marker__comment__pull__created_at__gt=promotion.landed_at)
    newest_first = request.GET.get("evidence") in ("since", "newest")
    evidence = evidence.order_by("-marker__created_at" if newest_first else "-closeness", "marker__key")
    maintainers = Membership.objects.filter(repository=repository, role__gte=Role.MAINTAINER).values("user")
    place = neighbours(request, pattern)
    is_whole_inbox = current_view(request) == "open" and not is_filtered(request)
    owners = get_user_model().objects.filter(Q(pk__in=maintainers) | Q(is_superuser=True), is_active=True)
    context = panel_context(request, pattern, form) | {
        "page": page_of(request, evidence, EVIDENCE_PER_PAGE),
        "activity": activity_of([repository.pk])[repository.pk],
        "required": required_count(repository.configuration.threshold, pattern.providers),
        "written_lines": pattern.written_lines.all(),
        "events": promotion.events.all() if promotion else (),
        "impact": impact_of(promotion) if promotion else None,
        "impact_method": METHOD,
        "neighbours": place,
        "inbox_count": place["total"] if is_whole_inbox else None,
        "categories": CATEGORIES,
        "kinds": Pattern.Kind.choices,
        "owners": owners.order_by(Lower("username")),
    }
    return render(request, "patterns/pattern.html", context | extra, status=400 if extra.get("error") else 200)


@require_POST
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    pattern = visible_pattern(request, pk)
    require_role(request, pattern.repository)
    proposer = Proposer(pattern)
    form = ChoiceForm(pattern, proposer.default_choice(), request.POST)
    if not request.headers.get("HX-Request"):
        return render_pattern(request, pattern, form)
    return render(request, "patterns/parts/preview.html", preview_context(request, proposer, form))


@require_GET
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    """Polled while a write is on its way or evidence is being gathered. The page reloads when its state moves on."""
    pattern = visible_pattern(request, pk)
    promotion = promotion_of(pattern)
    if request.GET.get("gathering"):
        return HttpResponse(status=204) if pattern.is_gathering else _reload(request, pattern)
    shown = (request.GET.get("version"), request.GET.get("discussion"))
    if promotion is None or shown != (str(promotion.version), str(promotion.discussion_number or "")):
        return _reload(request, pattern)
    return render(request, "patterns/parts/writes.html", panel_context(request, pattern))


def _reload(request: HttpRequest, pattern: Pattern) -> HttpResponse:
    """By address, since refreshing a page that answered a form would send that form again."""
    query = urlsplit(request.headers.get("HX-Current-URL", "")).query
    return HttpResponseClientRedirect(pattern.get_absolute_url() + (f"?{query}" if query else ""))

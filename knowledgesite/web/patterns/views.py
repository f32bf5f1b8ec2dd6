from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth import get_user_model
from django.core.paginator import Paginator
from django.db.models import Q
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from feedback.categories import CATEGORIES
from feedback.detect import journal
from feedback.detect.standing import required_count
from feedback.models import Correction, Membership, Pattern, Role
from knowledgesite.web.common.access import require_role
from knowledgesite.web.common.paging import page_of
from knowledgesite.web.patterns.finding import pattern_view
from knowledgesite.web.patterns.forms import ChoiceForm
from knowledgesite.web.patterns.panel import panel_context, preview_context
from knowledgesite.web.patterns.place import (
    address_of,
    current_view,
    filter_query,
    inbox_address,
    is_beside_list,
    is_filtered,
    listed_ids,
    neighbours,
)
from promotions.decisions.triage import history_of
from promotions.impact.service import impact_of
from promotions.impact.statistics import METHOD
from promotions.inbox import activity_of
from promotions.models import Event
from promotions.proposals.service import Proposer, promotion_of

EVIDENCE_PER_PAGE, EVIDENCE_BESIDE_LIST = 20, 8


@require_GET
@pattern_view
def show(request: HttpRequest, pattern: Pattern) -> HttpResponse:
    return render_pattern(request, pattern)


def render_pattern(
    request: HttpRequest, pattern: Pattern, form: ChoiceForm | None = None, **extra: Any
) -> HttpResponse:
    context = pattern_context(request, pattern, form) | extra
    place = context["neighbours"] = neighbours(listed_ids(request), pattern.pk)
    context["inbox"] = inbox_address(request, pattern.pk if "position" in place else None)
    if current_view(request) == "open" and not is_filtered(request):
        context["inbox_count"] = place["total"]
    return render(request, "patterns/pattern.html", context, status=400 if extra.get("error") else 200)


def pattern_context(
    request: HttpRequest, pattern: Pattern, form: ChoiceForm | None = None, *, is_pane: bool = False
) -> dict[str, Any]:
    """All that is shown of a pattern, on its own page or in the pane beside the Inbox's list."""
    repository, promotion = pattern.repository, promotion_of(pattern)
    evidence = pattern.evidence.select_related("marker__comment").prefetch_related("marker__comment__pull")
    if promotion and promotion.landed_at and request.GET.get("evidence") == "since":
        evidence = evidence.filter(marker__comment__pull__created_at__gt=promotion.landed_at)
    newest_first = request.GET.get("evidence") in ("since", "newest")
    evidence = evidence.order_by("-marker__created_at" if newest_first else "-closeness", "marker__key")
    maintainers = Membership.objects.filter(repository=repository, role__gte=Role.MAINTAINER).values("user")
    owners = get_user_model().objects.filter(Q(pk__in=maintainers) | Q(is_superuser=True), is_active=True)
    pieces = (
        Paginator(evidence, EVIDENCE_BESIDE_LIST).page(1) if is_pane else page_of(request, evidence, EVIDENCE_PER_PAGE)
    )
    return panel_context(request, pattern, form) | {
        "is_pane": is_pane,
        "here": address_of(request, pattern.pk),
        "own_page": pattern.get_absolute_url() + filter_query(request),
        "seen": journal.version_of(pattern),
        "pieces": pieces,
        "activity": activity_of([repository.pk])[repository.pk],
        "required": required_count(repository.configuration.threshold, pattern.providers),
        "written_lines": pattern.written_lines.all(),
        "history": _history(pattern),
        "impact": impact_of(promotion) if promotion else None,
        "impact_method": METHOD,
        "categories": CATEGORIES,
        "kinds": Pattern.Kind.choices,
        "owners": owners.order_by(Lower("username")),
    }


def _history(pattern: Pattern) -> list[tuple[Event | None, Correction | None]]:
    """Its events and its corrections, oldest first."""
    corrections = journal.corrections_of(pattern).select_related("pattern", "other").defer("changes")
    lines: list[Event | Correction] = [*history_of(pattern), *corrections]
    lines.sort(key=lambda line: line.created_at)
    return [(line, None) if isinstance(line, Event) else (None, line) for line in lines]


@require_POST
@pattern_view
def preview(request: HttpRequest, pattern: Pattern) -> HttpResponse:
    require_role(request, pattern.repository)
    proposer = Proposer(pattern)
    form = ChoiceForm(pattern, proposer.default_choice(), request.POST)
    if not request.headers.get("HX-Request"):
        return render_pattern(request, pattern, form)
    return render(request, "patterns/parts/preview.html", preview_context(request, proposer, form))


@require_GET
@pattern_view
def progress(request: HttpRequest, pattern: Pattern) -> HttpResponse:
    """Polled while a write is on its way or evidence is being gathered. The page reloads when its state moves on."""
    promotion = promotion_of(pattern)
    if request.GET.get("gathering"):
        if pattern.is_gathering:
            return HttpResponse(status=204)
        # The poll takes the parts that it wants, and leaves alone the panel in which someone may be typing.
        return render(
            request, "patterns/parts/detail.html", pattern_context(request, pattern, is_pane=is_beside_list(request))
        )
    shown = (request.GET.get("version"), request.GET.get("discussion"))
    if promotion is None or shown != (str(promotion.version), str(promotion.discussion_number or "")):
        return _reload(request, pattern)
    return render(request, "patterns/parts/writes.html", panel_context(request, pattern))


def _reload(request: HttpRequest, pattern: Pattern) -> HttpResponse:
    """By address, since refreshing a page that answered a form would send that form again."""
    current = urlsplit(request.headers.get("HX-Current-URL", ""))
    path = current.path if current.path == reverse("inbox") else pattern.get_absolute_url()
    return HttpResponseClientRedirect(f"{path}?{current.query}".removesuffix("?"))

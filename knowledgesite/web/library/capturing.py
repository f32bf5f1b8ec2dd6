"""Manual and retroactive capture, and the capture report."""

from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from feedback.actors import audit
from feedback.library import capture as capturing
from feedback.library.decisions import LibraryError
from feedback.library.rooms import parse_tags
from feedback.library.service import forget_reading
from feedback.models import Repository, Role
from feedback.models.library import Disposition
from feedback.scheduling import Busy, lease, run_soon
from knowledgesite.web.common.access import require_role
from knowledgesite.web.common.paging import page_of
from knowledgesite.web.library.choosing import ask_for_repository, one_repository
from knowledgesite.web.library.forms import CaptureForm

PER_PAGE = 25
LEASE_WAIT_SECONDS = 5


@require_http_methods(["GET", "POST"])
def capture(request: HttpRequest) -> HttpResponse:
    if (repository := one_repository(request)) is None:
        return ask_for_repository(request, "Capture")
    form = CaptureForm(request.POST if request.method == "POST" else None)
    if form.is_bound:
        require_role(request, repository)
    if form.is_valid():
        try:
            return _capture(request, repository, form)
        except (LibraryError, Busy) as error:
            form.add_error(None, str(error))
    appraisals, source, error_in_source = repository.appraisals.all(), request.GET.get("source", "").strip(), ""
    try:
        if source:
            appraisals = capturing.appraisals_of(repository, capturing.parse_source(source, repository))
    except LibraryError as error:
        error_in_source = str(error)
    totals = capturing.tally(appraisals)
    verdict = request.GET.get("verdict", "")
    shown = appraisals.filter(verdict=verdict) if verdict in totals else appraisals
    page = page_of(request, shown.prefetch_related("entry").order_by("-said_at", "key"), PER_PAGE)
    context = {
        "repository": repository,
        "form": form,
        "source": source,
        "error_in_source": error_in_source,
        "verdict": verdict,
        "totals": [(each.value, each.label, total) for each, total in totals.items()],
        "total": sum(totals.values()),
        "page": page,
        "lines": capturing.report_lines(repository, page),
        "can_decide": repository.allows(request.user, Role.MAINTAINER),
    }
    return render(request, "library/capture.html", context)


def _capture(request: HttpRequest, repository: Repository, form: CaptureForm) -> HttpResponse:
    actor, typed = require_role(request, repository), form.cleaned_data
    source = capturing.parse_source(typed["source"], repository)
    tags, seen = parse_tags(typed["tags"]), request.POST.get("seen", "")
    with lease(repository, wait_seconds=LEASE_WAIT_SECONDS):
        lines = capturing.capture(
            repository, source, actor, room=typed["room"], tags=tags, force=typed["force"], seen=seen
        )
    if source.comment_id and [line.verdict for line in lines] == [Disposition.OUT_OF_SCOPE]:
        raise LibraryError("That comment asks for no change to its PR. Tick Force to capture it all the same.")
    messages.success(request, capturing.summary_of([line.verdict for line in lines]))
    return redirect(_report_url(repository, source=str(source.number)))


@require_POST
def capture_history(request: HttpRequest) -> HttpResponse:
    if (repository := one_repository(request)) is None:
        raise Http404
    actor = require_role(request, repository)
    try:
        capturing.require_enabled(repository)
    except LibraryError as error:
        messages.error(request, str(error))
    else:
        forget_reading(repository)
        audit(actor, "asked to capture the whole history", repository=repository)
        run_soon(repository)
        messages.success(request, "The whole history is being read again. What people decided stays.")
    return redirect(_report_url(repository))


def _report_url(repository: Repository, **query: str) -> str:
    return f"{reverse('library_capture')}?{urlencode({'repo': repository.full_name, **query}, safe='/')}"

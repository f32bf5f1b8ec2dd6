"""Undoes decisions and corrections: the last action, one from a pattern's history, or the rows that are ticked."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from feedback.models import Correction, Pattern
from knowledgesite.web.common.access import posted_ids, posted_version, require_maintainer, require_role, visible
from knowledgesite.web.common.last_action import named, report
from knowledgesite.web.patterns.place import inbox_address
from promotions.decisions import rules, service, triage
from promotions.listing import status_of
from promotions.states import State
from promotions.transitions import DecisionError


@require_POST
def undo(request: HttpRequest) -> HttpResponse:
    require_maintainer(request)
    back = request.POST.get("back", "")
    if not (back.startswith("/") and url_has_allowed_host_and_scheme(back, None)):
        back = inbox_address(request)
    patterns = list(visible(request, Pattern.objects.filter(pk__in=posted_ids(request, "pattern"))))
    correction = visible(request, Correction.objects.filter(pk__in=posted_ids(request, "correction"))).first()
    if correction:
        back = back if _undo_correction(request, correction) else inbox_address(request)
    elif patterns:
        _undo_decisions(request, patterns)
    else:
        messages.error(request, "There is nothing to undo.")
    return redirect(back)


def _undo_correction(request: HttpRequest, correction: Correction) -> bool:
    """Returns whether the pattern that it was about, if any, is still there."""
    subject = f", in {named(correction.pattern)}" if correction.pattern else ""
    try:
        triage.undo_correction(correction, require_role(request, correction.repository))
    except DecisionError as error:
        messages.error(request, str(error))
        return True
    report(request, f"Undone: {correction}{subject}")
    return not correction.started_id or correction.started_id != correction.pattern_id


def _undo_decisions(request: HttpRequest, patterns: list[Pattern]) -> None:
    actors = [require_role(request, pattern.repository) for pattern in patterns]
    done = []
    for pattern, actor in zip(patterns, actors, strict=True):
        take_back = rules.keep_rule if status_of(pattern) == State.RETIRING else service.undo
        try:
            take_back(pattern, actor, version=posted_version(request, f"version-{pattern.pk}"))
            done.append(pattern)
        except DecisionError as error:
            messages.error(request, f"{named(pattern)}: {error}")
    if done:
        report(request, f"Put back {named(*done)}")

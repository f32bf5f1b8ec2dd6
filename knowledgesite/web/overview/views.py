from typing import Any, cast

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_GET

from feedback.digests import digest_of
from feedback.scheduling import is_stalled
from knowledgesite.accounts.models import User
from knowledgesite.web.common.access import Scope, scope_of
from knowledgesite.web.overview.alarms import alarms_of
from promotions.inbox import open_count
from promotions.week.period import latest_period
from promotions.week.service import MOST_LISTED, week_of

ALL_LISTED = 500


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
    alarming = {alarm.repository for alarm in context["alarms"]}
    context |= _week(scope, ALL_LISTED if request.GET.get("all") == "1" else MOST_LISTED)
    connected = [each for each in scope.repositories if each.is_connected and each not in alarming]
    context |= {
        "is_wall": is_wall,
        "incomplete": [each for each in connected if each.connection.is_incomplete],
        "synced_at": None
        if alarming
        else min(filter(None, (each.connection.synced_at for each in connected)), default=None),
    }
    return render(request, "overview/overview.html", context)


def _stay_signed_in(request: HttpRequest) -> None:
    """Saving a session renews it. One without a password must lapse, so that GitHub is asked about membership again."""
    today = timezone.localdate().isoformat()
    if cast(User, request.user).has_usable_password() and request.session.get("wall_shown_on") != today:
        request.session["wall_shown_on"] = today


def _alarms(scope: Scope) -> dict[str, Any]:
    alarms, has_worker_stalled = alarms_of(scope.repositories), is_stalled(scope.visible)
    digest = digest_of(
        str(has_worker_stalled), *(f"{each.repository} {each.is_stalled} {each.cause}" for each in alarms)
    )
    return {"alarms": alarms, "has_worker_stalled": has_worker_stalled, "alarms_digest": digest}


def _week(scope: Scope, most: int) -> dict[str, Any]:
    now = timezone.now()
    week = week_of(scope.repositories, latest_period(scope.repositories, now), most)
    has_ended = week.period.end < now
    return {
        "scope": scope,
        "week": week,
        "has_ended": has_ended,
        "ended_import": has_ended and not any(each.is_sample for each in scope.repositories),
        "inbox_count": open_count(scope.repositories),
    }

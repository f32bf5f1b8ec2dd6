import logging

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from feedback.models import Heartbeat, Repository
from feedback.scheduling import is_stalled

logger = logging.getLogger(__name__)


@login_not_required
@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """Reports on the database and background work. `?only=database` suits a web process with workers elsewhere."""
    try:
        database, background = "ok", background_state()
    except Error as error:
        logger.error("The health check could not read the database: %s", error)
        database, background = "unreachable", "unknown"
    is_healthy = database == "ok" and (background != "stalled" or request.GET.get("only") == "database")
    report = {"status": "ok" if is_healthy else "failing", "database": database, "background": background}
    return JsonResponse(report, status=200 if is_healthy else 503)


def background_state() -> str:
    if is_stalled(list(Repository.objects.select_related("schedule"))):
        return "stalled"
    return "ok" if Heartbeat.objects.exists() else "starting"

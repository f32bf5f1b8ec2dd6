from typing import cast

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from feedback.models import AuditEvent
from knowledgesite.accounts.invitations import administered_by
from knowledgesite.accounts.models import User
from knowledgesite.web.accounts.forms import AuditFilterForm
from knowledgesite.web.common.access import scope_of
from knowledgesite.web.common.paging import page_of


@require_GET
def index(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if not user.administers_anything:
        raise PermissionDenied("Only a repository's administrators can read its audit log.")
    repositories = administered_by(user)
    events = AuditEvent.objects.all() if user.is_superuser else AuditEvent.objects.filter(repository__in=repositories)
    if selected := scope_of(request).selected:
        events = events.filter(repository=selected)
    form = AuditFilterForm(request.GET)
    context = {
        "form": form,
        "page": page_of(request, form.narrow(events).prefetch_related("repository").order_by("-pk")),
        "actions": events.order_by("action").values_list("action", flat=True).distinct(),
        "repositories": repositories,
        "selected": selected,
    }
    return render(request, "accounts/audit_log.html", context)

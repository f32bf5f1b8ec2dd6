from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Q, prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from feedback.actors import audit
from feedback.classify.service import uncounted_bots
from feedback.collect import uploads
from feedback.collect.capabilities import capabilities
from feedback.collect.gaps import describe_gaps
from feedback.models import PullRequest, Repository, Role
from feedback.scheduling import poll_soon, run_soon
from knowledgesite.removal import remove_repository
from knowledgesite.web.common.access import posted_ids, require_role, visible_repositories, visible_repository
from knowledgesite.web.common.navigation import is_busy
from knowledgesite.web.repositories.forms import SettingsForm
from promotions.inbox import INBOX_VIEWS, patterns_in, view_counts
from promotions.models import UNSENT
from promotions.outbox import queue

SHOWN_UPLOADS = 3
SHOWN_WRITES = 20


@require_GET
def index(request: HttpRequest) -> HttpResponse:
    repositories = visible_repositories(request)
    prefetch_related_objects(repositories, "uploads")
    waiting = patterns_in(repositories).filter(INBOX_VIEWS["open"].condition)
    pulls, patterns = (
        dict(rows.order_by().values_list("repository").annotate(total=Count("pk")))
        for rows in (PullRequest.objects.filter(repository__in=repositories), waiting)
    )
    rows = [(each, pulls.get(each.pk, 0), patterns.get(each.pk, 0)) for each in repositories]
    return render(request, "repositories/repositories.html", {"rows": rows, "is_busy": any(map(is_busy, repositories))})


@require_GET
def show(request: HttpRequest, pk: int) -> HttpResponse:
    repository = visible_repository(request, pk)
    return _page(request, repository, SettingsForm(repository))


@require_GET
def status(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "repositories/parts/status.html", _status(request, visible_repository(request, pk)))


@require_POST
def save_settings(request: HttpRequest, pk: int) -> HttpResponse:
    repository = visible_repository(request, pk)
    actor = require_role(request, repository, Role.ADMINISTRATOR)
    form = SettingsForm(repository, request.POST)
    if not form.is_valid():
        return _page(request, repository, form)
    with transaction.atomic():
        if changes := form.store():
            audit(actor, "changed settings", "; ".join(changes), repository)
            repository.mark_changed()
            run_soon(repository)
            queue.retry(repository.writes.all())  # One may have failed for the very setting that was changed.
    messages.success(request, "The settings have been saved.")
    return redirect(repository)


@require_POST
def count_bot(request: HttpRequest, pk: int) -> HttpResponse:
    repository = visible_repository(request, pk)
    actor = require_role(request, repository, Role.ADMINISTRATOR)
    handle = request.POST.get("bot", "")
    with transaction.atomic():
        repository = Repository.objects.select_for_update(no_key=True).get(pk=repository.pk)
        if handle not in dict(uncounted_bots(repository)):
            messages.error(request, "That bot is counted already, or has left no comments on code here.")
            return redirect(repository)
        repository.review_bots.append(handle)
        repository.save(update_fields=["review_bots"])
        audit(actor, "changed settings", f"review_bots = {repository.review_bots}", repository)
        repository.mark_changed()
        run_soon(repository)
    messages.success(request, f"{handle} now counts as a review bot. Its comments are being read.")
    return redirect(repository)


@require_POST
def sync_now(request: HttpRequest, pk: int) -> HttpResponse:
    repository = visible_repository(request, pk)
    require_role(request, repository)
    poll_soon(repository)
    return redirect(repository)


@require_POST
def cancel_upload(request: HttpRequest, pk: int) -> HttpResponse:
    repository = visible_repository(request, pk)
    actor = require_role(request, repository, Role.ADMINISTRATOR)
    upload = repository.uploads.filter(pk__in=posted_ids(request, "upload")).first()
    if upload and uploads.cancel_upload(upload):
        audit(actor, "cancelled an upload", str(upload), repository)
    else:
        messages.error(request, "That upload has already finished.")
    return redirect(repository)


@require_POST
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    repository = visible_repository(request, pk)
    actor = require_role(request, repository, Role.ADMINISTRATOR)
    if request.POST.get("name", "").strip().lower() != repository.full_name.lower():
        messages.error(request, f"Nothing was removed. To confirm, type {repository} exactly.")
        return redirect(repository)
    remove_repository(repository, actor)
    messages.success(request, f"{repository} has been removed. All that was stored about it is being deleted.")
    return redirect("repositories")


def _page(request: HttpRequest, repository: Repository, form: SettingsForm) -> HttpResponse:
    return render(request, "repositories/repository.html", _status(request, repository) | {"form": form})


def _status(request: HttpRequest, repository: Repository) -> dict[str, Any]:
    latest_uploads = repository.uploads.order_by("-pk")[:SHOWN_UPLOADS]
    return {
        "repository": repository,
        "is_busy": is_busy(repository),
        "can_decide": repository.allows(request.user, Role.MAINTAINER),
        "can_manage": repository.allows(request.user, Role.ADMINISTRATOR),
        "gaps": () if is_busy(repository) or repository.has_failed_upload else describe_gaps(repository),
        "uncounted_bots": () if is_busy(repository) else uncounted_bots(repository),
        "capabilities": capabilities(repository.connection) if repository.is_connected else (),
        "totals": {name: getattr(repository, name).count() for name in ("pulls", "comments", "markers")},
        "counts": view_counts(patterns_in([repository])),
        "uploads": repository.uploads.filter(Q(finished_at=None) | Q(pk__in=latest_uploads)).order_by("-pk"),
        "writes": repository.writes.filter(status__in=UNSENT).select_related("promotion__pattern")[:SHOWN_WRITES],
    }

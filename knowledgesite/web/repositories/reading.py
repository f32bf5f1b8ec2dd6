"""The page on which an administrator lets a language model read a repository, and follows its progress."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods

from feedback.classify.loading import ContextLoader
from feedback.models import ReadingState, Repository, Role
from feedback.reading import prompts, service
from feedback.reading.markers import readable
from feedback.scheduling import run_soon
from knowledgesite.web.common.access import require_role, visible_repository

EXAMPLES_SHOWN = 3


@require_http_methods(["GET", "POST"])
def page(request: HttpRequest, pk: int) -> HttpResponse:
    repository = visible_repository(request, pk)
    if request.method == "POST":
        _switch(request, repository)
        return redirect("reading", pk)
    newest = readable(repository).order_by("-created_at").values("pk")[:EXAMPLES_SHOWN]
    examples = ContextLoader(repository).load(repository.markers.filter(pk__in=newest)).values()
    context = {
        "estimate": service.estimate_for(repository),
        "example": prompts.read_question({number: each.record for number, each in enumerate(examples, 1)}),
        "limits": {"comment": prompts.COMMENT_CHARACTERS, "code": prompts.CODE_CHARACTERS},
        "host": urlsplit(settings.MODEL_URL).hostname,
        "calls_per_run": settings.MODEL_CALLS_PER_RUN,
        "can_manage": repository.allows(request.user, Role.ADMINISTRATOR),
    }
    return render(request, "repositories/reading.html", context | _progress(repository))


@require_GET
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "repositories/parts/reading_progress.html", _progress(visible_repository(request, pk)))


def _progress(repository: Repository) -> dict[str, Any]:
    return {
        "repository": repository,
        "state": ReadingState.objects.filter(repository=repository).first(),
        "progress": service.progress_of(repository),
        "model": settings.MODEL_NAME,
    }


def _switch(request: HttpRequest, repository: Repository) -> None:
    actor = require_role(request, repository, Role.ADMINISTRATOR)
    way = request.POST.get("way")
    if way == "off":
        service.switch_off(repository, actor)
        messages.success(request, "Reading is off. What has been read stays stored, and decisions stand.")
    elif way == "agent":
        service.switch_on(repository, actor, use_endpoint=False)
        messages.success(request, "Reading is on. The questions wait for a coding agent.")
    elif way == "endpoint" and settings.MODEL_URL:
        service.switch_on(repository, actor, use_endpoint=True)
        messages.success(request, f"{settings.MODEL_NAME} is reading, newest comments first.")
    else:
        messages.error(request, "Nothing was changed: that way of reading is not set up here.")
        return
    run_soon(repository)

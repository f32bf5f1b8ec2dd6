"""The three ways to add a repository: connect it, upload an export, or load the sample."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from feedback.actors import audit
from feedback.collect.connect import connect
from feedback.collect.uploads import keep_upload
from feedback.github import GitHubError
from feedback.models import Repository
from feedback.scheduling import poll_soon, run_soon
from knowledgesite.sample.service import add_sample
from knowledgesite.web.common.access import require_superuser
from knowledgesite.web.repositories.forms import ConnectForm, UploadForm
from promotions.outbox import queue


@require_GET
def choose(request: HttpRequest) -> HttpResponse:
    require_superuser(request)
    return render(request, "repositories/add.html")


@sensitive_post_parameters("token")
@require_http_methods(["GET", "POST"])
def connect_repository(request: HttpRequest) -> HttpResponse:
    """Connects a repository. Only superusers may, since the environment's token can reach any repository."""
    actor = require_superuser(request)
    form = ConnectForm(request.GET.get("name", ""), request.POST or None)
    if form.is_valid():
        data = form.cleaned_data
        try:
            repository = connect(data["name"], data["token"], form.since, data.get("use_app", False))
        except GitHubError as error:
            form.add_error(None, str(error))
        except ValidationError as error:
            form.add_error("name", error)
        else:
            audit(actor, "connected a repository", repository.full_name, repository)
            poll_soon(repository)
            queue.retry(repository.writes.all())
            return redirect(repository)
    return render(request, "repositories/connect.html", {"form": form})


@require_http_methods(["GET", "POST"])
def upload(request: HttpRequest) -> HttpResponse:
    actor = require_superuser(request)
    form = UploadForm(request.POST or None, request.FILES or None, initial={"name": request.GET.get("name", "")})
    if not form.is_valid():
        return render(request, "repositories/upload.html", {"form": form})
    name = form.cleaned_data["name"]
    with transaction.atomic():
        repository = Repository.objects.known_as(name)
        if repository is None:
            repository, _ = Repository.objects.get_or_create(full_name__iexact=name, defaults={"full_name": name})
        kept = keep_upload(repository, form.cleaned_data["exports"])
        audit(actor, "uploaded an export", str(kept), repository)
        run_soon(repository)
    return redirect(repository)


@require_POST
def sample(request: HttpRequest) -> HttpResponse:
    require_superuser(request)
    try:
        return redirect(f"{reverse('inbox')}?repo={add_sample().full_name}")
    except ValidationError as error:
        messages.error(request, error.message)
        return redirect("add_repository")

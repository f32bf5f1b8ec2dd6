"""Connects several of an organisation's repositories at once: list them, tick some, connect those."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from feedback.actors import Actor, audit
from feedback.collect.connect import list_repositories
from feedback.collect.credentials import encrypt
from feedback.github import GitHubError, ListedRepository
from feedback.models import Connection, Repository, parse_full_name
from feedback.scheduling import poll_soon
from feedback.wording import count
from knowledgesite.web.common.access import require_superuser, visible_repositories
from knowledgesite.web.repositories.forms import CredentialsForm

SESSION_KEY = "organisation"


class OrganisationForm(CredentialsForm):
    owner = forms.CharField(
        label="Organisation or user",
        max_length=100,
        widget=forms.TextInput({"autocapitalize": "none", "spellcheck": "false"}),
    )
    field_order = ["owner"]


@dataclass(frozen=True)
class Offer:
    """The listed repositories and their credentials. It stays in the session, so the browser never sees the token."""

    owner: str
    encrypted_token: str
    uses_app: bool
    since: str
    repositories: list[dict[str, Any]]


@sensitive_post_parameters("token")
@require_http_methods(["GET", "POST"])
def add_organisation(request: HttpRequest) -> HttpResponse:
    require_superuser(request)
    form = OrganisationForm(request.POST or None)
    if form.is_valid():
        try:
            request.session[SESSION_KEY] = asdict(_offer(form))
        except GitHubError as error:
            form.add_error(None, str(error))
        except ValidationError as error:
            form.add_error("owner", error)
        else:
            return redirect("choose_repositories", form.cleaned_data["owner"])
    return render(request, "repositories/organisation.html", {"form": form})


@require_http_methods(["GET", "POST"])
def choose_repositories(request: HttpRequest, owner: str) -> HttpResponse:
    actor = require_superuser(request)
    if request.session.get(SESSION_KEY, {}).get("owner") != owner:
        messages.error(request, "That list is no longer kept. List the organisation's repositories again.")
        return redirect("add_organisation")
    offer = Offer(**request.session[SESSION_KEY])
    if names := list(dict.fromkeys(request.POST.getlist("name"))):
        return _connect_all(request, offer, names, actor)
    present = {each.full_name.lower(): each for each in visible_repositories(request)}
    rows = [(each, present.get(each["full_name"].lower())) for each in offer.repositories]
    context = {"owner": owner, "rows": rows, "has_ticked_none": request.method == "POST"}
    return render(request, "repositories/organisation_repositories.html", context)


def _offer(form: OrganisationForm) -> Offer:
    owner, uses_app = form.cleaned_data["owner"], form.cleaned_data.get("use_app", False)
    token = "" if uses_app else form.cleaned_data["token"]
    listed = sorted(list_repositories(owner, token, uses_app), key=lambda each: each.is_archived or each.is_fork)
    return Offer(
        owner=owner,
        encrypted_token=encrypt(token) if token else "",
        uses_app=uses_app,
        since=form.since.isoformat() if form.since else "",
        repositories=[_as_json(each) for each in listed],
    )


def _as_json(listed: ListedRepository) -> dict[str, Any]:
    return asdict(listed) | {"pushed_at": f"{listed.pushed_at:%b %Y}" if listed.pushed_at else ""}


@transaction.atomic
def _connect_all(request: HttpRequest, offer: Offer, names: list[str], actor: Actor) -> HttpResponse:
    connected = 0
    for name in names:
        try:
            _connect_unchecked(offer, name, actor)
            connected += 1
        except ValidationError as error:
            messages.error(request, f"{name} was left out. {error.messages[0]}")
    if not connected:
        return redirect("choose_repositories", offer.owner)
    del request.session[SESSION_KEY]
    total = count(connected, "repository", "repositories")
    messages.success(request, f"Connected {total}. The first sync checks each, and any problem shows here.")
    return redirect("repositories")


def _connect_unchecked(offer: Offer, name: str, actor: Actor) -> None:
    """Connects without asking GitHub. The first sync fills in the details, or records why it could not."""
    if not any(each["full_name"] == name for each in offer.repositories):
        raise ValidationError(f"It is not in the list of {offer.owner}.")
    repository, is_new = Repository.objects.get_or_create(
        full_name__iexact=name, defaults={"full_name": parse_full_name(name)}
    )
    if not is_new:
        # An import may have writes waiting, and none may go out before the token's account is known.
        raise ValidationError("A repository of that name is already here. Connect or change it on its own page.")
    since = datetime.fromisoformat(offer.since) if offer.since else None
    Connection.objects.create(
        repository=repository, encrypted_token=offer.encrypted_token, uses_app=offer.uses_app, since=since
    )
    audit(actor, "connected a repository", repository.full_name, repository)
    poll_soon(repository)

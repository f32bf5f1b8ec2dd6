from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from knowledgesite.accounts import github, invitations
from knowledgesite.accounts.links import full_address, hash_token
from knowledgesite.accounts.models import Invitation, User
from knowledgesite.accounts.sessions import sign_in
from knowledgesite.web.accounts.forms import InvitationForm, NewAccountForm
from knowledgesite.web.accounts.submissions import is_repeat
from knowledgesite.web.common.access import scope_of
from knowledgesite.web.common.paging import page_of

OPENED = "opened_invitation"


@require_http_methods(["GET", "POST"])
@never_cache
def index(request: HttpRequest) -> HttpResponse:
    user = _administrator(request)
    repositories = invitations.administered_by(user)
    scope = scope_of(request)
    blank = InvitationForm(repositories, initial={"repositories": [] if scope.is_several else scope.repositories})
    form = InvitationForm(repositories, request.POST) if request.method == "POST" else blank
    created = {}
    if form.is_valid():
        with transaction.atomic():
            if is_repeat(request):
                messages.info(request, "That invitation was created already. If its link is lost, revoke it.")
                return redirect(request.get_full_path())
            path = invitations.invite(user, **form.cleaned_data)
        created = {"address": full_address(request, path), "invitee": form.cleaned_data["invitee"]}
        form = blank
    pending = _pending_for(user).prefetch_related(Prefetch("repositories", repositories)).order_by("-pk")
    context = {"form": form, "page": page_of(request, pending), "has_repositories": repositories.exists()}
    return render(request, "accounts/invitations.html", context | created)


@require_POST
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    user = _administrator(request)
    if invitation := _pending_for(user).filter(pk=pk).first():
        invitations.revoke(invitation, user)
        messages.success(request, f"The invitation for {invitation.invitee} has been revoked.")
    else:
        messages.error(request, "That invitation is no longer pending. If it was used, remove the member instead.")
    return redirect("accounts:invitations")


@login_not_required
@require_GET
@never_cache
def open_link(request: HttpRequest, token: str) -> HttpResponse:
    """Moves the token out of the address, so that it is in no Referer and no `next` on the way through sign-in."""
    if not invitations.pending().filter(token_hash=hash_token(token)).exists():
        response = _gone(request)
    else:
        request.session[OPENED] = hash_token(token)
        response = redirect("accounts:invitation")
    response["Referrer-Policy"] = "strict-origin"
    return response


@login_not_required
@require_http_methods(["GET", "POST"])
@never_cache
@sensitive_post_parameters()
def accept(request: HttpRequest) -> HttpResponse:
    invitation = invitations.pending().filter(token_hash=request.session.get(OPENED, "")).first()
    if invitation is None or not (repositories := invitations.offered_by(invitation)):
        return _gone(request)
    form = None if request.user.is_authenticated else NewAccountForm(request.POST or None)
    if request.method != "POST" or (form and not form.is_valid()):
        context = {"invitation": invitation, "repositories": repositories, "form": form}
        return render(request, "accounts/invitation.html", context | {"has_github": github.is_enabled()})
    try:
        with transaction.atomic():
            user = form.save() if form else cast(User, request.user)
            invitations.accept(invitation, user)
    except invitations.Gone:
        return _gone(request)
    del request.session[OPENED]
    messages.success(request, "You have accepted the invitation.")
    return sign_in(request, user) if form else redirect("home")


def _administrator(request: HttpRequest) -> User:
    user = cast(User, request.user)
    if not user.administers_anything:
        raise PermissionDenied("Only a repository's administrators can invite people.")
    return user


def _pending_for(user: User) -> QuerySet[Invitation]:
    return invitations.pending().filter(repositories__in=invitations.administered_by(user)).distinct()


def _gone(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/invitation_expired.html", status=410)

import time
from typing import cast

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from feedback.actors import Actor, audit
from knowledgesite.accounts import github, membership
from knowledgesite.accounts.links import live_links, needs_administrator
from knowledgesite.accounts.models import User
from knowledgesite.accounts.sessions import sign_in
from knowledgesite.web.accounts.forms import ChangePasswordForm, NewAccountForm, NewPasswordForm, SignInForm

CAME_BY_LINK_AT = "came_by_link_at"
SECONDS_TO_SET_PASSWORD = 15 * 60


@login_not_required
@never_cache
@sensitive_post_parameters()
def by_password(request: HttpRequest) -> HttpResponse:
    form = SignInForm(request, request.POST or None)
    destination = request.POST.get("next") or request.GET.get("next", "")
    if form.is_valid():
        return sign_in(request, form.get_user(), destination)
    context = {
        "form": form,
        "next": destination,
        "needs_administrator": needs_administrator(),
        "has_github": github.is_enabled(),
    }
    status = 429 if form.has_error(NON_FIELD_ERRORS, "throttled") else 200
    return render(request, "accounts/sign_in.html", context, status=status)


@login_not_required
@never_cache
@sensitive_post_parameters()
def by_link(request: HttpRequest, token: str) -> HttpResponse:
    response = _follow_link(request, token)
    # Not "no-referrer": with that, browsers send "Origin: null" and the CSRF check fails.
    response["Referrer-Policy"] = "strict-origin"
    return response


def _follow_link(request: HttpRequest, token: str) -> HttpResponse:
    """Signs in by a one-time link. Only a POST uses it up, so a chat program's preview does no harm."""
    links = live_links(token)
    link = links.select_related("user").first()
    if link is None:
        return render(request, "accounts/link_expired.html", status=410)
    form = None if link.user else NewAccountForm(request.POST or None)
    if request.method != "POST" or (form and not form.is_valid()):
        return render(request, "accounts/link.html", {"form": form, "link": link})
    with transaction.atomic():
        if not links.delete()[0]:
            return render(request, "accounts/link_expired.html", status=410)
        if form:
            form.instance.is_superuser = True
        user = form.save() if form else cast(User, link.user)
        membership.renew(user)  # An administrator has vouched for them.
        audit(Actor.of(user), "created the first administrator" if form else "signed in by a one-time link")
    response = sign_in(request, user, "" if form else reverse("accounts:password"))
    if not form:
        request.session[CAME_BY_LINK_AT] = time.time()
    return response


@never_cache
@sensitive_post_parameters()
def change_password(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = _password_form(request, user)
    if form is None or not form.is_valid():
        context = {"form": form, "has_github": github.is_enabled(), "identity": github.identities(user).first()}
        return render(request, "accounts/password.html", context)
    with transaction.atomic():
        # The other columns are left alone, since an administrator may be changing them at this moment.
        form.save(commit=False).save(update_fields=["password"])
        user.sign_in_links.all().delete()
        audit(Actor.of(user), "changed their password")
    update_session_auth_hash(request, user)
    request.session.pop(CAME_BY_LINK_AT, None)
    messages.success(request, "Your password has been changed.")
    return redirect("home")


def _password_form(request: HttpRequest, user: User) -> NewPasswordForm | None:
    if time.time() - request.session.get(CAME_BY_LINK_AT, 0) < SECONDS_TO_SET_PASSWORD:
        return NewPasswordForm(user, request.POST or None)
    # Someone who came through GitHub gets none: it would keep working after they left the organisation.
    return ChangePasswordForm(user, request.POST or None) if user.has_usable_password() else None

from typing import Any, cast

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from feedback.actors import Actor, audit
from knowledgesite.accounts.forms import NewAccountForm
from knowledgesite.accounts.links import live_links, needs_administrator
from knowledgesite.accounts.models import User

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"
CAME_BY_LINK = "came_by_link"


class SignInView(auth_views.LoginView):
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {"needs_administrator": needs_administrator()}


@login_not_required
@never_cache
def follow_link(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST uses the link up, so a chat program's preview of it does no harm."""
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
        audit(Actor.of(user), "created the first administrator" if form else "signed in by a one-time link")
    login(request, user, PASSWORD_BACKEND)
    request.session[CAME_BY_LINK] = form is None
    return redirect("home" if form else "accounts:password")


def change_password(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    knows_no_password = request.session.get(CAME_BY_LINK) or not user.has_usable_password()
    form = (SetPasswordForm if knows_no_password else PasswordChangeForm)(user, request.POST or None)
    form.fields["new_password1"].help_text = "At least 8 characters, and not a common password."
    form.fields["new_password2"].help_text = ""
    if not form.is_valid():
        return render(request, "accounts/password.html", {"form": form})
    update_session_auth_hash(request, form.save())
    request.session.pop(CAME_BY_LINK, None)
    audit(Actor.of(user), "changed their password")
    messages.success(request, "Your password has been changed.")
    return redirect("home")

"""The page on which people manage their API tokens."""

from typing import cast

from django import forms
from django.contrib import messages
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from feedback.actors import Actor
from knowledgesite.accounts.models import User
from knowledgesite.accounts.tokens import service as tokens
from knowledgesite.accounts.tokens.models import Token
from knowledgesite.web.accounts.submissions import is_repeat
from knowledgesite.web.patterns.forms import OneLineField


class TokenForm(forms.Form):
    name = OneLineField(max_length=100, help_text="What will use it, such as “Review agent in CI”.")
    can_write = forms.BooleanField(
        label="Allow it to make decisions",
        required=False,
        help_text="In your name, and only where you are a maintainer. Otherwise it can only read.",
    )


@never_cache
@require_http_methods(["GET", "POST"])
def token_page(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = TokenForm(request.POST if request.method == "POST" else None)
    secret = issue_token(request, form)
    context = {
        "form": TokenForm() if secret else form,
        "secret": secret,
        "own": user.api_tokens.all(),
        "others": _revocable(user).exclude(user=user),
        "address": request.build_absolute_uri("/api/v1/"),
    }
    return render(request, "accounts/api_tokens.html", context)


def issue_token(request: HttpRequest, form: forms.Form) -> str:
    """Creates the token that a posted form asks for. Returns its secret, or "" and leaves the cause in the form.

    Show the secret in this response, since a redirect would have to store it on its way.
    """
    if not form.is_valid():
        return ""
    name, can_write = form.cleaned_data["name"], form.cleaned_data.get("can_write", False)
    try:
        with transaction.atomic():
            if not is_repeat(request):
                return tokens.issue(cast(User, request.user), name, can_write=can_write)
        form.add_error("name", "That token was created already. If it is lost, revoke it.")
    except IntegrityError:
        form.add_error("name", "You have a token of this name. Revoke it, or choose another name.")
    return ""


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(_revocable(cast(User, request.user)), pk=pk)
    tokens.revoke(token, Actor.of(request.user))
    messages.success(request, f"“{token.name}” has been revoked.")
    return redirect("api_tokens")


def _revocable(user: User) -> QuerySet[Token]:
    every_token = Token.objects.select_related("user")
    return every_token if user.is_superuser else every_token.filter(user=user)

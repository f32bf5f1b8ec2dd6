"""Sign-in with GitHub. django-allauth does the OAuth exchange; who gets in, and as whom, is decided here."""

import logging
from itertools import chain, count
from typing import Any, NoReturn, cast

import requests
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialLogin
from allauth.socialaccount.providers.base import AuthError, AuthProcess
from allauth.socialaccount.providers.github.provider import GitHubProvider
from allauth.socialaccount.providers.oauth2.views import OAuth2Adapter, OAuth2CallbackView
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from feedback.actors import Actor, audit
from feedback.github.organisations import is_active_member
from knowledgesite.accounts.links import full_address
from knowledgesite.accounts.membership import github_host, renew, web_address
from knowledgesite.accounts.models import User, find_user
from knowledgesite.accounts.sessions import sign_in

logger = logging.getLogger(__name__)


def is_enabled() -> bool:
    return bool(settings.GITHUB_OAUTH_CLIENT_ID)


def identities(user: User) -> QuerySet[SocialAccount]:
    return cast(QuerySet[SocialAccount], SocialAccount.objects.filter(user=user, provider=github_host()))


@login_not_required
@require_POST
@never_cache
def start(request: HttpRequest) -> HttpResponse:
    """Sends the browser to GitHub. It uses a page, since the policy `form-action 'self'` would stop a redirect."""
    if not is_enabled():
        raise Http404
    process = AuthProcess.CONNECT if request.user.is_authenticated and "connect" in request.POST else AuthProcess.LOGIN
    provider = get_adapter().get_provider(request, "github")
    address = provider.redirect(request, process, request.POST.get("next", ""), scope=["read:org"])["Location"]
    response = render(request, "accounts/to_github.html", {"address": address})
    response["Refresh"] = f"0; url={address}"
    return response


@login_not_required
@require_GET
@never_cache
def callback(request: HttpRequest) -> HttpResponse:
    if not is_enabled():
        raise Http404
    response: HttpResponse = OAuth2CallbackView.adapter_view(Exchange)(request)
    response["Referrer-Policy"] = "strict-origin"
    return response


@require_POST
def disconnect(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if not user.has_usable_password():
        messages.error(request, "GitHub is your only way to sign in, so it stays connected.")
    elif identities(user).delete()[0]:
        User.objects.filter(pk=user.pk).update(access_ends_at=None, membership_checked_at=None)
        audit(Actor.of(user), "disconnected their GitHub account")
        messages.success(request, "Your GitHub account has been disconnected.")
    return redirect("accounts:password")


class Exchange(OAuth2Adapter):  # type: ignore[misc]
    provider_id = "github"

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request)
        self.authorize_url = f"{web_address(settings.GITHUB_API_URL)}/login/oauth/authorize"
        self.access_token_url = f"{web_address(settings.GITHUB_API_URL)}/login/oauth/access_token"

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return full_address(request, reverse("accounts:github_callback"))

    def complete_login(self, request: HttpRequest, app: SocialApp, token: Any, **kwargs: Any) -> SocialLogin:
        with get_adapter().get_requests_session() as session:
            session.headers["Authorization"] = f"Bearer {token.token}"
            answer = session.get(f"{settings.GITHUB_API_URL}/user")
            answer.raise_for_status()
            profile = {name: answer.json()[name] for name in ("id", "login")}  # No e-mail, so none is ever matched.
            _require_membership(request, session, profile["login"])
        login: SocialLogin = self.get_provider().sociallogin_from_response(request, profile)
        return login


def _require_membership(request: HttpRequest, session: requests.Session, login: str) -> None:
    unanswered = []
    for organisation in settings.GITHUB_OAUTH_ORGANISATIONS:
        answer = session.get(f"{settings.GITHUB_API_URL}/user/memberships/orgs/{organisation}")
        if answer.status_code == 200:
            if is_active_member(answer.json()):
                return
        elif answer.status_code != 404:
            logger.warning("GitHub answered %s about %s in %s.", answer.status_code, login, organisation)
            unanswered.append(answer.status_code)
    if 403 in unanswered:
        _refuse(request, "GitHub would not show your membership. An owner of the organisation has to approve this app.")
    if unanswered:
        _refuse(request, "GitHub could not confirm your membership. Try again in a moment.", status=502)
    _refuse(request, f"{login} is not an active member of an organisation that may sign in here.")


class Provider(GitHubProvider):  # type: ignore[misc]
    oauth2_adapter_class = Exchange


class AccountAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def get_provider(self, request: HttpRequest, provider: str, client_id: str | None = None) -> Provider:
        app = SocialApp(
            provider="github",
            provider_id=github_host(),
            client_id=settings.GITHUB_OAUTH_CLIENT_ID,
            secret=settings.GITHUB_OAUTH_CLIENT_SECRET,
            settings={"oauth_pkce_enabled": True},
        )
        return Provider(request, app=app)

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        """Always answers, so that allauth's own sign-up and matching by e-mail are never reached."""
        identity = sociallogin.account
        if sociallogin.state.get("process") == AuthProcess.CONNECT and isinstance(request.user, User):
            _connect(request, request.user, identity)
            raise ImmediateHttpResponse(redirect("accounts:password"))
        user = identity.user if identity.pk else _create_user(identity)
        if not user.is_active:
            _refuse(request, "Your account here has been deactivated. An administrator can reactivate it.")
        renew(user)
        raise ImmediateHttpResponse(sign_in(request, user, sociallogin.state.get("next", "")))

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, extra_context: Any = None
    ) -> NoReturn:
        if error == AuthError.CANCELLED:
            _refuse(request, "You cancelled on GitHub.")
        if cause := exception or request.GET.get("error"):
            logger.warning("Sign-in with GitHub failed: %s", cause)
            _refuse(request, "GitHub did not complete the sign-in. The server's log has the details.", status=502)
        _refuse(request, "This sign-in has expired, or was started in another browser.", status=400)


@transaction.atomic
def _create_user(identity: SocialAccount) -> User:
    login = identity.extra_data["login"]
    names = chain([login, f"{login}-github"], (f"{login}-github-{number}" for number in count(2)))
    user = User.objects.create_user(next(name for name in names if find_user(name) is None))
    identity.user = user
    identity.save()
    audit(Actor.of(user), "created an account through GitHub", login)
    return user


def _connect(request: HttpRequest, user: User, identity: SocialAccount) -> None:
    login = identity.extra_data["login"]
    if identity.pk and identity.user != user:
        messages.error(request, f"{login} on GitHub already signs in to another account here.")
    elif identities(user).exists():
        messages.error(request, "A GitHub account is connected already.")
    else:
        identity.user = user
        identity.save()
        renew(user)
        audit(Actor.of(user), "connected their GitHub account", login)
        messages.success(request, f"You can now sign in as {login} on GitHub.")


def _refuse(request: HttpRequest, reason: str, status: int = 403) -> NoReturn:
    raise ImmediateHttpResponse(render(request, "accounts/refused.html", {"reason": reason}, status=status))

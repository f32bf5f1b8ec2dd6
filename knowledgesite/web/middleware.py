from collections.abc import Callable

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.urls import Resolver404, resolve
from django.utils.cache import patch_vary_headers
from django_htmx.http import HttpResponseClientRedirect

from knowledgesite.accounts.models import LAPSED

View = Callable[[HttpRequest], HttpResponse]

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# Probes and scrapers call a container by whatever address it has. Neither answer depends on the host.
PROBED_PATHS = ("/healthz", "/metrics")
# The only routes that a page may post to in the background. They decide nothing.
BACKGROUND_POST_ROUTES = ("preview",)


def behind_proxy(get_response: View) -> View:
    """Takes a request for https unless the proxy reports http, so that a silent proxy causes no redirect loop."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.SECURE_SSL_REDIRECT:
            request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")
        if request.path in PROBED_PATHS:
            request.META["HTTP_HOST"] = "localhost"
        return get_response(request)

    return middleware


def content_security_policy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def htmx_responses(get_response: View) -> View:
    """Keeps background requests from changing anything.

    It also keeps fragments out of the Back button's cache, and whole pages (such as sign-in) out of fragments.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.headers.get("HX-Request") and not _is_allowed_in_background(request):
            return HttpResponseBadRequest("A background request cannot change anything.", content_type="text/plain")
        response = get_response(request)
        if request.headers.get("HX-Request") and response.status_code == 302:
            response = HttpResponseClientRedirect(response["Location"])
        patch_vary_headers(response, ["HX-Request"])
        return response

    return middleware


def _is_allowed_in_background(request: HttpRequest) -> bool:
    try:
        return request.method in ("GET", "HEAD") or resolve(request.path_info).view_name in BACKGROUND_POST_ROUTES
    except Resolver404:
        return False


def refuse_nul(get_response: View) -> View:
    """Refuses an address that holds NUL, since PostgreSQL cannot compare such text."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or any("\0" in value for _, values in request.GET.lists() for value in values):
            return HttpResponseBadRequest("The address holds a NUL character.", content_type="text/plain")
        return get_response(request)

    return middleware


def end_lapsed_sessions(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path not in PROBED_PATHS and getattr(request.user, "has_lapsed", False):
            logout(request)
            messages.error(request, LAPSED)
        return get_response(request)

    return middleware

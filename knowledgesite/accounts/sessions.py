from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from knowledgesite.accounts.models import User
from knowledgesite.accounts.throttle import remember_browser


def sign_in(request: HttpRequest, user: User, destination: str = "") -> HttpResponse:
    """Starts a session and redirects to the destination, or home if that is not a path on this site."""
    login(request, user, "django.contrib.auth.backends.ModelBackend")
    request.session.clear_expired()  # Nothing else ever would.
    is_ours = destination.startswith("/") and url_has_allowed_host_and_scheme(destination, allowed_hosts=None)
    response = redirect(destination if is_ours and destination.isprintable() else "home")
    remember_browser(response, user.username)
    return response

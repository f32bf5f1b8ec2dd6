"""Limits password guessing. The counts are in the database, so they hold across processes and restarts."""

import ipaddress
import math
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from feedback.wording import count
from knowledgesite.accounts.models import PasswordAttempt

WINDOW = timedelta(minutes=15)
# For one account from one address or browser. Lower than PER_ACCOUNT, so one client cannot lock an account.
PER_CLIENT = 5
PER_ACCOUNT = 20
PER_ADDRESS = 30

BROWSER_COOKIE = "precedent_browser"
BROWSER_LIFETIME = timedelta(days=365)


def sign_in_limits(request: HttpRequest, username: str) -> dict[str, int]:
    """The limits that this attempt counts against. A known browser has its own, so strangers cannot lock it out."""
    account = username.casefold()
    if browser := request.get_signed_cookie(BROWSER_COOKIE, "", salt=_digest(account), max_age=BROWSER_LIFETIME):
        return {f"browser {browser}": PER_CLIENT}
    address = client_address(request)
    return {
        f"guesser {address} {account}": PER_CLIENT,
        f"account {account}": PER_ACCOUNT,
        f"address {address}": PER_ADDRESS,
    }


def remember_browser(response: HttpResponse, username: str) -> None:
    response.set_signed_cookie(
        BROWSER_COOKIE,
        secrets.token_urlsafe(16),
        salt=_digest(username.casefold()),
        max_age=BROWSER_LIFETIME,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


@contextmanager
def password_attempt(limits: Mapping[str, int]) -> Iterator[None]:
    """Counts the attempt if the body raises. It is recorded first, so that parallel guesses see each other."""
    PasswordAttempt.objects.filter(created_at__lt=timezone.now() - WINDOW).delete()
    _refuse_if_used_up(limits, own=[])  # A refused attempt is not counted, so it cannot prolong the wait.
    own = [PasswordAttempt.objects.create(key=_digest(name)).pk for name in limits]
    try:
        _refuse_if_used_up(limits, own)
    except ValidationError:
        PasswordAttempt.objects.filter(pk__in=own).delete()
        raise
    yield
    PasswordAttempt.objects.filter(pk__in=own).delete()


def _refuse_if_used_up(limits: Mapping[str, int], own: list[int]) -> None:
    others = PasswordAttempt.objects.exclude(pk__in=own).order_by("-created_at")
    last_allowed = [
        attempt.created_at
        for name, limit in limits.items()
        for attempt in others.filter(key=_digest(name))[limit - 1 : limit]
    ]
    if last_allowed:
        minutes = max(1, math.ceil((max(last_allowed) + WINDOW - timezone.now()) / timedelta(minutes=1)))
        raise ValidationError(f"Too many wrong passwords. Try again in {count(minutes, 'minute')}.", code="throttled")


def client_address(request: HttpRequest) -> str:
    """The client's address, as our outermost proxy saw it. Earlier entries in the header are the client's claim."""
    forwarded = [hop.strip() for hop in request.headers.get("X-Forwarded-For", "").split(",") if hop.strip()]
    hops = [*forwarded, request.META.get("REMOTE_ADDR", "")]
    hop: str = hops[max(0, len(hops) - 1 - settings.PROXY_COUNT)]
    without_port = hop.partition(":")[0] if hop.count(":") == 1 else hop.removeprefix("[").partition("]")[0]
    try:
        address = ipaddress.ip_address(without_port)
    except ValueError:
        return "unknown"
    if isinstance(address, ipaddress.IPv6Address):
        # One subscriber has a whole /64.
        return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
    return str(address)


def _digest(text: str) -> str:
    """A keyed hash. People type passwords into the name field, so names are not stored as typed."""
    return salted_hmac("precedent.throttle", text, algorithm="sha256").hexdigest()

"""What `check --deploy` adds to Django's own checks. Settings that cannot work at all stop start-up instead."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks

from feedback.reading.endpoint import LOOPBACK


def public_address(**kwargs: Any) -> list[checks.CheckMessage]:
    if settings.PRECEDENT_URL.startswith("https://"):
        return []
    hint = "Put Precedent behind a proxy that ends TLS, and set PRECEDENT_URL to that address."
    problem = "PRECEDENT_URL is not an https address, so secure cookies, HSTS and the redirect to https are off."
    return [checks.Warning(problem, hint=hint, id="precedent.W001")]


def credentials_travel_encrypted(**kwargs: Any) -> list[checks.CheckMessage]:
    addresses = {"GITHUB_API_URL": urlsplit(settings.GITHUB_API_URL)}
    if settings.MODEL_KEY:
        addresses["PRECEDENT_MODEL_URL"] = urlsplit(settings.MODEL_URL)
    return [
        checks.Warning(f"{name} sends a credential over plain http.", hint="Use https.", id="precedent.W002")
        for name, address in addresses.items()
        if address.scheme == "http" and address.hostname not in LOOPBACK
    ]

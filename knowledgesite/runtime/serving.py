"""Where `serve` can be reached."""

from typing import Any

from django.conf import settings

from feedback.collect.uploads import MAX_UPLOAD_BYTES

DEFAULT_PORT = 8000
EVERY_INTERFACE = ("0.0.0.0", "::")


def announce(host: str, port: int) -> str:
    """Allows the host's name, and remembers the address for `login_link`."""
    name = "127.0.0.1" if host in EVERY_INTERFACE else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(name)
    address = settings.PRECEDENT_URL or f"http://{name}:{port}"
    (settings.PRECEDENT_HOME / "address").write_text(address)
    return address


def last_address() -> str:
    file = settings.PRECEDENT_HOME / "address"
    return file.read_text() if file.exists() else f"http://127.0.0.1:{DEFAULT_PORT}"


def public_address() -> str:
    """The site's address, for links that are made outside a request."""
    return settings.PRECEDENT_URL or last_address()


def waitress_options() -> dict[str, Any]:
    # Somewhat more than an upload may have, so that the form can explain the limit.
    options: dict[str, Any] = {"max_request_body_size": 2 * MAX_UPLOAD_BYTES, "ident": "Precedent"}
    options["clear_untrusted_proxy_headers"] = False  # PRECEDENT_PROXIES says how far they are believed.
    if settings.PRECEDENT_URL.startswith("https://"):
        options["url_scheme"] = "https"  # A proxy in front of us ends TLS.
    return options

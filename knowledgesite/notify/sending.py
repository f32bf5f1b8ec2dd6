"""The only user of apprise, which is imported late because it takes long to load.

A channel's URL is a secret, and apprise's log lines can hold parts of it. So they never reach the log, and
errors are put in words of our own.
"""

import logging
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from knowledgesite.notify.destinations import public_only

if TYPE_CHECKING:
    from apprise import NotifyBase

TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Service:
    name: str
    schemes: tuple[str, ...]
    renders_text_as_markdown: bool = False  # And apprise does not escape text for it.


# Network services only. Apprise also reaches the desktop, syslog, printers and serial devices.
SERVICES = (
    Service("E-mail", ("mailto", "mailtos")),
    Service("Slack", ("slack",)),
    Service("Microsoft Teams", ("workflow", "workflows")),
    Service("Discord", ("discord",), renders_text_as_markdown=True),
    Service("Google Chat", ("gchat",)),
    Service("Mattermost", ("mmost", "mmosts"), renders_text_as_markdown=True),
    Service("Matrix", ("matrix", "matrixs")),
    Service("Rocket.Chat", ("rocket", "rockets")),
    Service("Zulip", ("zulip",), renders_text_as_markdown=True),
    Service("Telegram", ("tgram", "telegram")),
    Service("Webex", ("wxteams", "webex")),
    Service("Mailgun", ("mailgun",)),
    Service("SendGrid", ("sendgrid",)),
    Service("ntfy", ("ntfy", "ntfys")),
    Service("Gotify", ("gotify", "gotifys")),
    Service("Apprise API", ("apprise", "apprises")),
    Service("JSON webhook", ("json", "jsons")),
)
# These read the server's files, or take formatting, timing, the request or the report of failures out of our hands.
REFUSED_OPTIONS = (
    *("template", "attach", "pgp", "wkd", "format", "optional"),
    *("retry", "wait", "cto", "rto", "redirect", "method"),
)
NOT_PUBLIC = (
    "The host is not at a public address. Whoever runs this installation can allow it, or the proxy that leads to it, "
    "in PRECEDENT_NOTIFY_HOSTS."
)
CAUSES = {
    r"timed out|timeout": f"The server did not answer within {TIMEOUT_SECONDS} seconds.",
    r"connection refused": "The server refused the connection. Check the host and port.",
    r"failed to resolve|name or service|name resolution|nodename": "The host's name could not be found.",
    r"certificate": "The server's certificate could not be verified.",
    r"\bssl|starttls": "A secure connection could not be made. Check the port, and whether the server uses TLS.",
    r"\(53[045],|auth extension": "The mail server did not accept the user name and password.",
    r"connection error": "The connection failed.",
}


class ChannelError(Exception):
    """The message never holds any of the URL."""


def service_of(url: str) -> Service:
    """The service that a URL names. It raises `ChannelError` for one that cannot be used, and sends nothing."""
    return _load(url)[0]


def send(url: str, title: str, body: str) -> None:
    import apprise

    plugin = _load(url)[1]
    plugin.socket_connect_timeout = plugin.socket_read_timeout = TIMEOUT_SECONDS
    plugin.overflow_mode = apprise.OverflowMode.SPLIT  # Discord would refuse a digest of over 2,000 characters.
    sender = apprise.Apprise(plugin, asset=plugin.asset)
    with public_only() as guard, sender.notify(body, title, body_format="text", log_level=logging.DEBUG) as result:
        if not result:
            raise ChannelError(NOT_PUBLIC if guard.has_refused else _cause([entry.message for entry in result.logs()]))


def _load(url: str) -> tuple[Service, "NotifyBase"]:
    import apprise
    from apprise.plugins import url_to_dict

    its_log = logging.getLogger("apprise")
    its_log.propagate = False
    its_log.setLevel(logging.DEBUG)  # Only there does it say why a connection failed.
    try:
        parts = url_to_dict(url) if url.isprintable() else None  # type: ignore[no-untyped-call]
    except Exception:  # Each of its many parsers fails in its own way.
        parts = None
    if not parts:
        raise ChannelError("This is not a URL that notices can be sent to. Compare it with the examples.")
    service = next((each for each in SERVICES if parts["schema"].lower() in each.schemes), None)
    if service is None:
        raise ChannelError(f"Notices can go to these services only: {', '.join(each.name for each in SERVICES)}.")
    for option in REFUSED_OPTIONS:
        if any(key.lower().startswith(option) for key in parts.get("qsd", ())):
            raise ChannelError(f"The option “{option}” is not allowed. Take it out of the URL.")
    if parts.get("qsd+"):
        raise ChannelError("A channel cannot set headers. Take the options that start with “+” out of the URL.")
    asset = apprise.AppriseAsset(
        app_id="Precedent",
        app_desc="Precedent",
        image_url_mask="",
        image_url_logo="",
        async_mode=False,
        http_redirects=False,
    )
    plugin = apprise.Apprise.instantiate(parts, asset=asset)
    if plugin is None:
        raise ChannelError(
            f"Something is missing or wrong in this URL for {service.name}. Compare it with the examples."
        )
    return service, plugin


def _cause(log_lines: list[str]) -> str:
    # Other lines repeat our own message, whose words must not be taken for a cause.
    is_about_failure = re.compile(r"exception|failed|(a )?connection error|socket|smtp", re.IGNORECASE).match
    text = "\n".join(line for line in log_lines if is_about_failure(line)).lower()
    if status := re.search(r"error=(\d{3})\b", text):
        return f"The service answered with HTTP status {status[1]}."
    if reply := re.search(r"\((?!53[045])([45]\d\d), b['\"]", text):
        return f"The mail server refused the message with code {reply[1]}."
    known = (cause for sign, cause in CAUSES.items() if re.search(sign, text))
    return next(known, "The service did not accept the message. Check the URL and its recipients.")

"""Log lines that name their repository and task, and hold no secret."""

import logging
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import TracebackType
from urllib.parse import quote, unquote, urlsplit

from celery import current_task
from django.conf import settings

from feedback.text.credentials import MASK, mask_credentials

SECRET_SETTINGS = (
    *("SECRET_KEY", "GITHUB_TOKEN", "GITHUB_WEBHOOK_SECRET", "GITHUB_OAUTH_CLIENT_SECRET"),
    *("METRICS_TOKEN", "MODEL_KEY"),
)
SHORTEST_SECRET = 4  # Masking a shorter one would shred every line.

# In our one-time links, in GitHub's sign-in callback, and for our API.
_OWN_TOKEN = re.compile(r"(/accounts/(?:link|invitation)/|[?&](?:code|state)=|\bprecedent_(?=[0-9a-f]{32}))[\w%.~-]+")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_repository: ContextVar[str] = ContextVar("repository", default="")

logger = logging.getLogger(__name__)


@contextmanager
def log_context(*, repository: object) -> Iterator[None]:
    """Names the repository in all that is logged inside, and wherever an error that escapes is logged."""
    earlier = _repository.set(str(repository))
    try:
        yield
    except Exception as error:
        error.add_note(f"While working on {repository}.")
        raise
    finally:
        _repository.reset(earlier)


class Formatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}{context}: {message}", style="{")

    def format(self, record: logging.LogRecord) -> str:
        context = {"repository": _repository.get(), "task": current_task.name if current_task else ""}
        record.context = "".join(f" {name}={value}" for name, value in context.items() if value)
        text = _CONTROL_CHARACTER.sub(" ", mask_secrets(super().format(record)))
        return text.replace("\n", "\n  ")  # Indented, so that quoted text cannot pass for a line of the log.


def mask_secrets(text: str) -> str:
    for secret in sorted(_configured_secrets(), key=len, reverse=True):
        text = text.replace(secret, MASK)
    return mask_credentials(_OWN_TOKEN.sub(rf"\1{MASK}", text))


def _configured_secrets() -> set[str]:
    addresses = (settings.REDIS_URL, settings.MODEL_URL, settings.GITHUB_API_URL)
    secrets = [
        *(getattr(settings, name) for name in SECRET_SETTINGS),
        *settings.SECRET_KEY_FALLBACKS,
        *(line for line in settings.GITHUB_APP_PRIVATE_KEY.splitlines() if not line.startswith("-----")),
        *(unquote(urlsplit(address).password or "") for address in addresses),
        str(settings.DATABASES["default"].get("PASSWORD") or ""),
    ]
    long_enough = (secret for secret in secrets if len(secret) >= SHORTEST_SECRET)
    return {form for secret in long_enough for form in (secret, quote(secret, safe=""), repr(secret)[1:-1])}


def log_uncaught_errors() -> None:
    """Sends uncaught errors to the log, which masks secrets. A debugger's or test runner's hook is left alone."""
    if sys.excepthook is sys.__excepthook__:
        sys.excepthook = _log_uncaught
    if threading.excepthook is threading.__excepthook__:
        threading.excepthook = lambda raised: _log_uncaught(raised.exc_type, raised.exc_value, raised.exc_traceback)


def _log_uncaught(kind: type[BaseException], error: BaseException | None, traceback: TracebackType | None) -> None:
    if not issubclass(kind, KeyboardInterrupt | SystemExit):
        logger.critical("Stopped by an unexpected error.", exc_info=error)

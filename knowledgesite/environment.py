"""Reads and checks the environment variables that settings are made from."""

import os
import re
import secrets
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import environ
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path

LOG_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")
SHORTEST_SECRET_KEY = 32
FEWEST_DIFFERENT_CHARACTERS = 5
MOST_DIGITS = 9
DEFAULT_PORTS = {"http": 80, "https": 443}


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def whole_number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not (value.isdecimal() and len(value) <= MOST_DIGITS):
        raise ImproperlyConfigured(f"{name} must be a whole number, such as {default}, not {value!r}.")
    return int(value)


def flag(name: str) -> bool:
    value = text(name, "false").lower()
    if value not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ImproperlyConfigured(f"{name} must be true or false, not {value!r}.")
    return value in ("1", "true", "yes", "on")


def url(name: str, *, example: str, default: str = "", schemes: tuple[str, ...] = ("http", "https")) -> str:
    value = text(name, default).rstrip("/")
    try:
        parts = urlsplit(value)
        is_valid = parts.scheme in schemes and bool(parts.hostname) and parts.port != 0 and not re.search(r"\s", value)
    except ValueError:
        is_valid = False
    if value and not is_valid:
        # The value may hold a password, so it is not repeated.
        raise ImproperlyConfigured(f"{name} is not an address that can be used. It should look like {example}.")
    return value


def origin(name: str, *, example: str) -> str:
    """An address as browsers send it in the Origin header, with which it is compared."""
    if not (value := url(name, example=example)):
        return ""
    parts = urlsplit(value.lower())
    if parts.path or parts.query or parts.fragment:
        raise ImproperlyConfigured(f"{name} cannot have a path. Give Precedent a host of its own, such as {example}.")
    if not re.fullmatch(r"([a-z0-9.-]+|\[[a-f0-9:.]+\])(:\d+)?", parts.netloc):
        raise ImproperlyConfigured(
            f"{name} must name a host in letters, digits, dots and hyphens alone, such as {example}."
        )
    return f"{parts.scheme}://{parts.netloc}".removesuffix(f":{DEFAULT_PORTS[parts.scheme]}")


def require_together(purpose: str, *names: str, optional: str = "") -> None:
    given = [name for name in (*names, optional) if text(name)]
    if given and (absent := [name for name in names if name not in given]):
        raise ImproperlyConfigured(
            f"{purpose} is half set up. Set {' and '.join(absent)} too, or unset {' and '.join(given)}."
        )


def organisations(name: str) -> list[str]:
    logins = text(name).replace(",", " ").split()
    if text(name) and not (logins and all(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", login) for login in logins)):
        raise ImproperlyConfigured(f"{name} must list organisations by their names on GitHub, such as acme,acme-labs.")
    return logins


def hosts(name: str) -> list[tuple[str, int | None]]:
    """Each listed host with its port, or with None if it is listed without one."""
    found = []
    for entry in text(name).lower().replace(",", " ").split():
        match = re.fullmatch(r"(?:([a-z0-9_.-]+)|\[([a-f0-9:.]+)\])(?::([0-9]{1,5}))?", entry)
        if not match:
            raise ImproperlyConfigured(f"{name} must list hosts, such as chat.internal,10.0.0.5:25,[fd00::1].")
        found.append(((match[1] or match[2]).removesuffix("."), int(match[3]) if match[3] else None))
    return found


def private_key(name: str) -> str:
    if not (value := text(name).replace("\\n", "\n")):  # It may be on one line.
        return ""
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    try:
        load_pem_private_key(value.encode(), None, unsafe_skip_rsa_key_validation=True)  # That takes 0.1 s a command.
    except (ValueError, TypeError):
        raise ImproperlyConfigured(
            f"{name} is not a private key. Set it to the whole text of the App's .pem file, not to its path."
        ) from None
    return value


def time_zone(name: str) -> str:
    value = text(name, "UTC")
    try:
        ZoneInfo(value)
    except (KeyError, ValueError, OSError):
        raise ImproperlyConfigured(f"{name} must be a time zone, such as Europe/Berlin, not {value!r}.") from None
    return value


def log_level(name: str) -> str:
    value = text(name, "WARNING")
    if value.upper() not in LOG_LEVELS:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(LOG_LEVELS)}, not {value!r}.")
    return value.upper()


def home_folder() -> Path:
    folder = Path(text("PRECEDENT_HOME") or user_data_path("precedent")).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {folder} cannot be created ({error.strerror}). Set PRECEDENT_HOME to another one."
        ) from error
    if not os.access(folder, os.W_OK):
        raise ImproperlyConfigured(f"The data folder {folder} is not writable. Set PRECEDENT_HOME to another one.")
    return folder


def secret_key(home: Path) -> str:
    if given := text("SECRET_KEY"):
        if len(given) < SHORTEST_SECRET_KEY or len(set(given)) < FEWEST_DIFFERENT_CHARACTERS:
            raise ImproperlyConfigured(
                f"SECRET_KEY must be at least {SHORTEST_SECRET_KEY} random characters. `openssl rand -hex 32` makes "
                "one. If tokens were stored under the old key, put that in SECRET_KEY_FALLBACKS."
            )
        return given
    file = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        if not file.exists() or not file.read_text().strip():
            file.touch(mode=0o600)
            file.write_text(secrets.token_urlsafe(50))
        return file.read_text().strip()


def database(home: Path) -> dict[str, Any]:
    given = text("DATABASE_URL")
    config: dict[str, Any] = (
        _parse_database_url(given)
        if given
        else {"ENGINE": "django.db.backends.sqlite3", "NAME": str(home / "precedent.sqlite3")}
    )
    if config["ENGINE"].endswith("sqlite3"):
        # Without IMMEDIATE, two processes that read and then write fail with "database is locked" at once.
        config["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-32000",
        }
        return config | {"CONN_MAX_AGE": None}  # It cannot go stale, and a new one starts with nothing in memory.
    return config | {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}


def _parse_database_url(address: str) -> dict[str, Any]:
    config: dict[str, Any] = {}
    if address.startswith(("postgres://", "postgresql://", "sqlite://")):
        # The library's errors and warnings may quote the password.
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):
            config = environ.Env.db_url_config(address)
    if config.get("NAME") in (None, "", ":memory:"):
        raise ImproperlyConfigured(
            "DATABASE_URL should look like postgres://user:password@host:5432/precedent, "
            "with special characters in the password percent-encoded."
        )
    return config

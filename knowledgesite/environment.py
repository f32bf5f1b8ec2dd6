"""Reads and checks the environment variables that settings are made from."""

import os
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def whole_number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal():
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
        is_valid = parts.scheme in schemes and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if value and not is_valid:
        # The value may hold a password, so it is not repeated.
        raise ImproperlyConfigured(f"{name} is not an address that can be used. It should look like {example}.")
    return value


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
        return given
    file = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        if not file.exists() or not file.read_text().strip():
            file.touch(mode=0o600)
            file.write_text(secrets.token_urlsafe(50))
        return file.read_text().strip()


def database(home: Path) -> dict[str, Any]:
    given = text("DATABASE_URL")
    if given and not given.startswith(("postgres://", "postgresql://", "sqlite://")):
        raise ImproperlyConfigured("DATABASE_URL should look like postgres://user:password@host:5432/precedent.")
    config: dict[str, Any] = (
        environ.Env.db_url_config(given)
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
    return config | {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}

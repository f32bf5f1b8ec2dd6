"""Turns a column's values into JSON and back, the same for either database."""

import base64
from contextlib import suppress
from typing import Any

from cryptography.fernet import Fernet
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper

from feedback.collect.credentials import UnreadableSecret, decrypt, encrypt

ENCRYPTED_PREFIX = "gAAAAA"  # Of every Fernet token, so no list of secret columns has to be kept up.

Column = models.Field[Any, Any]


def to_json(column: Column, value: Any, cipher: Fernet) -> Any:
    if value is None or isinstance(column, models.JSONField) or isinstance(value, int | float):
        return value
    if isinstance(column, models.BinaryField):
        return base64.b64encode(value).decode()
    if isinstance(value, str) and value.startswith(ENCRYPTED_PREFIX) and value.isascii():
        with suppress(UnreadableSecret):
            return {"secret": cipher.encrypt(decrypt(value).encode()).decode()}
    return str(value)


def to_database(column: Column, value: Any, cipher: Fernet, connection: BaseDatabaseWrapper) -> Any:
    if value is None and column.null:
        return None
    if isinstance(value, dict) and not isinstance(column, models.JSONField):
        value = encrypt(cipher.decrypt(value["secret"]).decode())
    return column.get_db_prep_value(column.to_python(value), connection)

"""HTTP requests, answers and refusals as plain values."""

import json
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Request:
    method: str
    path: str  # Without the Enterprise prefix.
    query: dict
    headers: Any = field(repr=False)
    json: Any = field(repr=False)
    base_url: str = field(repr=False)
    operation: str = ""
    root_fields: tuple = ()
    is_write: bool = False
    status: int | None = None  # Stays None when the connection is dropped.
    fault: str = ""
    cost: int = 0
    token: Any = field(default=None, repr=False)
    newest_listed_id: float = field(default=float("inf"), repr=False)
    lagged: bool = field(default=False, repr=False)

    @property
    def is_graphql(self):
        return self.path == "/graphql"

    @property
    def is_from_app(self):
        """An App signs in with a JWT, not a token."""
        return self.path.startswith("/app/") or self.path.endswith("/installation")

    @property
    def resource(self):
        return "graphql" if self.is_graphql else "core"

    @property
    def user(self):
        return self.token.user if self.token else None

    def listed(self, items):
        """What a list shows, which is not yet everything while it lags."""
        shown = [item for item in items if item.id <= self.newest_listed_id]
        self.lagged |= len(shown) < len(items)
        return shown


@dataclass
class Response:
    status: int
    content: Any = None  # Bytes are sent as they are, anything else as JSON.
    headers: dict = field(default_factory=dict)
    is_truncated: bool = False

    def encode(self):
        if isinstance(self.content, bytes):
            return self.content
        return b"" if self.content is None else json.dumps(self.content).encode()


class Refusal(Exception):
    def __init__(self, status, message, errors=()):
        super().__init__(message, *errors)
        self.status = status
        self.message = message
        self.errors = list(errors)

    def response(self):
        content = {"message": self.message, "status": str(self.status)}
        if self.errors:
            content["errors"] = self.errors
        return Response(self.status, content)


def not_found(message="Not Found"):
    return Refusal(404, message)


def invalid(resource, field_name, code="invalid", message=None):
    error = {"resource": resource, "field": field_name, "code": code}
    if message:
        error["message"] = message
    return Refusal(422, "Validation Failed", [error])


def check_text(resource, **texts):
    for name, text in texts.items():
        limit = {"title": 256, "body": 65_536}[name]
        if not isinstance(text, str):
            raise invalid(resource, name)
        if len(text) > limit:
            raise invalid(resource, name, "custom", f"{name} is too long (maximum is {limit} characters)")
    if "title" in texts and not texts["title"].strip():
        raise invalid(resource, "title", "missing_field", "title can't be blank")

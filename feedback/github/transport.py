"""Authenticated REST and GraphQL requests about one repository. Each is sent once."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from typing import Any

from feedback.github.credentials import App, Credentials, forget_grant, grant_for
from feedback.github.errors import Action, Unavailable, from_graphql, from_status, well_formed
from feedback.github.results import Budget
from feedback.github.wire import Answer, Wire, quoted_path

Json = dict[str, Any]
REST_PAGE_SIZE = 100
SHORTEST_MASKED_SECRET = 12  # Masking a mistyped token such as "a" would garble every message.


class Transport:
    # Shared by all clients in the process, since GitHub's limit on writes is per account.
    _last_write_at = float("-inf")

    def __init__(
        self, credentials: Credentials, api_url: str, full_name: str, timeout: float, seconds_between_writes: float
    ) -> None:
        self.full_name = full_name
        self.is_read_only = False
        self.budgets: dict[str, Budget] = {}
        self.scopes: tuple[str, ...] | None = None
        self.app_permissions: Mapping[str, str] | None = None
        self._credentials = credentials
        self._wire = Wire(api_url, timeout)
        self._seconds_between_writes = seconds_between_writes
        self._secret = ""

    def rest(self, action: Action, verb: str, path: str, /, body: Json | None = None, **parameters: Any) -> Any:
        """Sends one request and returns its JSON. `path` is relative to the repository."""
        return self._send(action, verb, self._repository_path + path, parameters, body).json()

    def rest_pages(self, action: Action, path: str, **parameters: Any) -> Iterator[Json]:
        for page in count(1):
            paging = {"per_page": REST_PAGE_SIZE, "page": page}
            answer = self._send(action, "GET", self._repository_path + path, parameters | paging, None)
            items = answer.json()
            has_next = 'rel="next"' in answer.headers.get("link", "")
            with well_formed():
                if not isinstance(items, list) or (has_next and not items):
                    raise ValueError("not a page of a list")
            yield from items
            if not has_next:
                return

    def graphql(self, action: Action, document: str, **variables: Any) -> Json:
        return self.graphql_tolerating(lambda error: False, action, document, **variables)[0]

    @well_formed()
    def graphql_tolerating(
        self, is_expected: Callable[[Json], bool], action: Action, document: str, **variables: Any
    ) -> tuple[Json, list[Json]]:
        """The data and its expected errors. Any other error fails the request, whatever data came with it."""
        answer = self._send(action, "POST", self._wire.graphql_url, None, {"query": document, "variables": variables})
        result = answer.json()
        errors = result.get("errors") or []
        if errors:
            errors = self._masked(answer).json()["errors"]
        if any(error.get("type") == "FORBIDDEN" for error in errors):
            self._forget_grant()
        failures = [from_graphql(e, answer.headers, action, self.full_name) for e in errors if not is_expected(e)]
        if failures:
            raise next((failure for failure in failures if isinstance(failure, Unavailable)), failures[0])
        return dict(result["data"]), errors

    @property
    def names(self) -> dict[str, str]:
        """The GraphQL variables that name the repository."""
        owner, _, name = self.full_name.partition("/")
        return {"owner": owner, "name": name}

    def close(self) -> None:
        self._wire.close()

    @property
    def _repository_path(self) -> str:
        return f"/repos/{quoted_path(self.full_name)}"

    def _send(self, action: Action, verb: str, path: str, parameters: Json | None, body: Json | None) -> Answer:
        if action.is_write and self.is_read_only:
            raise RuntimeError("This client is read-only: every write goes through the outbox.")
        self._sign_in()
        if action.is_write:
            time.sleep(max(0, Transport._last_write_at + self._seconds_between_writes - time.monotonic()))
        try:
            answer = self._wire.send(verb, path, self._secret, parameters, body)
        finally:
            if action.is_write:
                Transport._last_write_at = time.monotonic()
        self._note_headers(answer.headers)
        if answer.status in (401, 403):
            self._forget_grant()
        if not answer.is_success:
            raise from_status(answer.status, answer.headers, self._masked(answer).text, action, self.full_name)
        return answer

    def _sign_in(self) -> None:
        if isinstance(self._credentials, App):
            grant = grant_for(self._credentials, self._wire, self.full_name)
            self._secret, self.app_permissions = grant.secret, grant.permissions
        else:
            self._secret = self._credentials.secret

    def _forget_grant(self) -> None:
        """An installation's token keeps the permissions that it was issued with, so a refusal calls for a new one."""
        if isinstance(self._credentials, App):
            forget_grant(self._credentials, self._wire, self.full_name)

    def _masked(self, answer: Answer) -> Answer:
        if len(self._secret) < SHORTEST_MASKED_SECRET:
            return answer
        return replace(answer, text=answer.text.replace(self._secret, "[token]"))

    def _note_headers(self, headers: Mapping[str, str]) -> None:
        if "x-oauth-scopes" in headers:
            self.scopes = tuple(headers["x-oauth-scopes"].replace(",", " ").split())
        with suppress(KeyError, ValueError, OverflowError):  # Enterprise Server has no limits by default.
            self.budgets[headers.get("x-ratelimit-resource", "core")] = Budget(
                max(0, int(headers["x-ratelimit-remaining"])),
                max(0, int(headers["x-ratelimit-limit"])),
                datetime.fromtimestamp(int(headers["x-ratelimit-reset"]), UTC),
            )

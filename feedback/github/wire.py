"""One HTTP exchange through PyGithub, with its retries, sleeps and exceptions taken out."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlsplit

import requests
from github import Github

from feedback.github.errors import Refused, unavailable

API_VERSION = "2022-11-28"


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    headers: Mapping[str, str]  # Names in lower case.
    text: str

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    def json(self) -> Any:
        try:
            return json.loads(self.text)
        except ValueError:
            raise unavailable("GitHub's answer was empty, cut short or not JSON.") from None


def quoted_path(path: str) -> str:
    """Quotes a path or branch for a URL. An empty or dotted segment would lead to another route."""
    if any(segment in ("", ".", "..") for segment in path.split("/")):
        raise Refused(f"{path!r} is not a name or path that GitHub can hold. Correct it and try again.")
    return quote(path, errors="replace")


def quoted_name(name: str) -> str:
    return quoted_path(name).replace("/", "%2F")


class Wire:
    def __init__(self, api_url: str, timeout: float) -> None:
        self.api_url = api_url
        self._timeout = math.ceil(timeout)  # PyGithub takes whole seconds.
        self._requester = Github(
            base_url=api_url,
            user_agent="Precedent",
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
            timeout=self._timeout,
        ).requester
        self.graphql_url = self._requester.graphql_url

    def send(
        self, verb: str, path: str, secret: str, parameters: dict[str, Any] | None = None, body: object = None
    ) -> Answer:
        headers = {
            "Authorization": f"Bearer {secret}",
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": API_VERSION,
        }
        host = urlsplit(self.api_url).hostname
        try:
            return Answer(*self._requester.requestJson(verb, path, parameters, headers, body))
        except requests.Timeout:
            cause = f"{host} did not answer within {self._timeout} s."
        except requests.exceptions.SSLError:
            cause = f"No secure connection could be made to {host}. For a private authority, set REQUESTS_CA_BUNDLE."
        except OSError:
            cause = f"The connection to {host} failed or was cut off."
        except (RuntimeError, AssertionError, ValueError):  # PyGithub's objections to a redirect or a header.
            cause = f"{host} redirected elsewhere, or did not answer as GitHub does."
        raise unavailable(cause)

    def close(self) -> None:
        self._requester.close()

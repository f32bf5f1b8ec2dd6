"""Turns GitHub's many ways of saying no into errors that say what to do."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

RATE_LIMIT_PHRASES = ("rate limit", "abuse detection", "submitted too quickly")
UNNAMED_WAIT = timedelta(seconds=60)
SHORTEST_WAIT = timedelta(seconds=1)
LONGEST_WAIT = timedelta(hours=2)  # Limits are hourly, so anything longer is a wrong clock.
MAX_QUOTED_CHARACTERS = 300


class GitHubError(Exception):
    """The message is written for the maintainer and holds no secret. Only after `Unavailable` may a write exist."""


class RateLimited(GitHubError):
    def __init__(self, retry_at: datetime, *, is_guess: bool = False) -> None:
        super().__init__(
            f"GitHub's rate limit has been reached. Precedent waits until {retry_at.astimezone(UTC):%H:%M} UTC "
            "or later, and then goes on by itself."
        )
        self.retry_at = retry_at
        self.is_guess = is_guess  # GitHub named no time.


class BadCredentials(GitHubError):
    pass


class Forbidden(GitHubError):
    pass


class NotFound(GitHubError):
    pass


class Renamed(GitHubError):
    pass


class Refused(GitHubError):
    """Any other definite no: nothing was stored."""

    def __init__(self, message: str, status: int = 422) -> None:
        super().__init__(message)
        self.status = status


class Unavailable(GitHubError):
    """No usable answer came, so a write may or may not have been stored."""


def unavailable(cause: str) -> Unavailable:
    return Unavailable(
        f"{cause} This usually passes; if it lasts, check GitHub's status, the network and GITHUB_API_URL."
    )


@contextmanager
def well_formed() -> Iterator[None]:
    """Wraps the reading of an answer, so that one of the wrong shape fails like any other bad answer."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise unavailable("GitHub's answer was empty or incomplete.") from error


@dataclass(frozen=True, slots=True)
class Action:
    """What a request is for, in the words that its failure needs."""

    words: str  # Completes "GitHub refused to …".
    permission: str
    is_write: bool = False


def forbidden(action: Action, subject: str, reason: str = "") -> Forbidden:
    access = "write" if action.is_write else "read"
    return Forbidden(
        f"GitHub does not allow these credentials to {action.words} in {subject}{_quoted(reason)}. Give the token or "
        f"App {access} access to {action.permission} (a classic token needs the repo scope), and check that its "
        "account has that right too."
    )


def from_status(status: int, headers: Mapping[str, str], text: str, action: Action, subject: str) -> GitHubError:
    reason = _reason_in(text)
    is_limit = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0" or _speaks_of_limit(reason)
    if status == 429 or (status in (403, 422) and _speaks_of_limit(reason)) or (status == 403 and is_limit):
        return _rate_limited(headers)
    if status == 401:
        return BadCredentials(
            "GitHub does not accept these credentials: they are mistyped, expired or revoked. Connect the repository "
            "with a new token, or correct GITHUB_TOKEN or the GitHub App's id and key."
        )
    if status == 403:
        return _needs_sign_on(subject) if "x-github-sso" in headers else forbidden(action, subject, reason)
    if status == 404:
        return _not_found(action, subject)
    if status in (301, 307, 308):
        return Renamed(f"{subject} has been renamed or moved. The next sync follows it; try again after that.")
    if 400 <= status < 500 and status != 408:
        return _refused(action, subject, reason, status)
    return unavailable(f"GitHub answered with status {status} when asked to {action.words}.")


def from_graphql(error: Mapping[str, Any], headers: Mapping[str, str], action: Action, subject: str) -> GitHubError:
    kind = error.get("type")
    reason = str(error.get("message", ""))
    # An error below a mutation's own field arose while describing something that has been written.
    if not (action.is_write and len(error.get("path") or ()) > 1):
        if kind in ("RATE_LIMITED", "RATE_LIMIT") or _speaks_of_limit(reason):
            return _rate_limited(headers)
        if kind == "STALE_DATA":
            return Unavailable(f"The branch moved while Precedent tried to {action.words}. The edit is made again.")
        # A ruleset's refusal comes under several types, and no other token would help.
        if kind == "BRANCH_PROTECTION_RULE_VIOLATION" or "rule violation" in reason.lower():
            return _refused(action, subject, reason, 409)
        if kind in ("FORBIDDEN", "INSUFFICIENT_SCOPES"):
            return _needs_sign_on(subject) if "SAML" in reason else forbidden(action, subject, reason)
        if kind == "NOT_FOUND":
            return _not_found(action, subject)
        if kind in ("UNPROCESSABLE", "INVALID_CURSOR_ARGUMENTS"):
            return _refused(action, subject, reason, 422)
    if (error.get("extensions") or {}).get("code") in ("undefinedField", "argumentNotAccepted"):
        return Refused(
            f"This GitHub server lacks part of the API needed to {action.words}{_quoted(reason)}. "
            "Upgrade GitHub Enterprise Server, or Precedent.",
            400,
        )
    return unavailable(f"GitHub failed when asked to {action.words}{_quoted(reason)}.")


def _not_found(action: Action, subject: str) -> NotFound:
    return NotFound(
        f"GitHub found nothing when asked to {action.words} in {subject}. Check the name, that it has not been "
        "deleted, and that the token or App has been given access to it: GitHub hides what is private."
    )


def _refused(action: Action, subject: str, reason: str, status: int) -> Refused:
    advice = "Switch that on in the repository's settings" if status == 410 else "Put that right"
    return Refused(f"GitHub refused to {action.words} in {subject}{_quoted(reason)}. {advice} and try again.", status)


def _needs_sign_on(subject: str) -> Forbidden:
    return Forbidden(
        f"The organisation behind {subject} requires single sign-on. In the token's settings on GitHub, choose "
        "Configure SSO and authorise it."
    )


def _rate_limited(headers: Mapping[str, str]) -> RateLimited:
    now = datetime.now(UTC)
    if headers.get("retry-after", "").isdecimal():
        seconds = float(headers["retry-after"])
    elif headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        seconds = float(headers["x-ratelimit-reset"]) - now.timestamp()
    else:
        return RateLimited(now + UNNAMED_WAIT, is_guess=True)
    wait = timedelta(seconds=min(seconds, LONGEST_WAIT.total_seconds()))
    return RateLimited(now + max(wait, SHORTEST_WAIT))


def _speaks_of_limit(reason: str) -> bool:
    return any(phrase in reason.lower() for phrase in RATE_LIMIT_PHRASES)


def _reason_in(text: str) -> str:
    try:
        answer = json.loads(text)
        details = [_detail(error) for error in answer.get("errors") or ()]
        return ": ".join([str(answer["message"]), *details])
    except (ValueError, LookupError, AttributeError, TypeError):
        return ""


def _detail(error: object) -> str:
    if isinstance(error, dict):
        return str(error.get("message") or f"{error.get('field', '')} {error.get('code', '')}".strip())
    return str(error)


def _quoted(reason: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in reason[:MAX_QUOTED_CHARACTERS])
    return f" (“{printable.strip().rstrip('.')}”)" if printable.strip() else ""

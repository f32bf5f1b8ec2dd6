"""Tokens and GitHub Apps, and trading an App's key for a token of its installation."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from github import Auth

from feedback.github.errors import Action, BadCredentials, NotFound, from_status, well_formed
from feedback.github.wire import Answer, Wire, quoted_path

SIGN_IN = Action("sign in as the GitHub App", "Metadata")
RENEWAL_MARGIN = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class AccessToken:
    secret: str = field(repr=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[!-~]{1,4096}", self.secret):
            raise BadCredentials(
                "That is not a GitHub token: a token is one word of ASCII characters, with no spaces or line breaks. "
                "Copy it again."
            )


@dataclass(frozen=True, slots=True)
class App:
    """A GitHub App. Its installation is looked up for each repository."""

    app_id: str
    private_key: str = field(repr=False)

    def signed_token(self) -> str:
        try:
            return Auth.AppAuth(self.app_id, self.private_key).token
        except Exception:  # PyGithub, PyJWT and cryptography each raise their own, and may quote the key.
            raise BadCredentials(
                "The GitHub App's private key cannot be read. Set GITHUB_APP_PRIVATE_KEY to the whole text of the "
                ".pem file that GitHub generated, and GITHUB_APP_ID to the App's id."
            ) from None


Credentials = AccessToken | App


@dataclass(frozen=True, slots=True)
class Grant:
    secret: str = field(repr=False)
    permissions: Mapping[str, str]
    expires_at: datetime


# Kept for the life of the process, or every poll would spend two more requests on signing in.
_grants: dict[tuple[App, str, str], Grant] = {}


def grant_for(app: App, wire: Wire, subject: str) -> Grant:
    key = (app, wire.api_url, subject)
    grant = _grants.get(key)
    if grant is None or grant.expires_at - RENEWAL_MARGIN < datetime.now(UTC):
        grant = _grants[key] = _sign_in(app, wire, subject)
    return grant


def forget_grant(app: App, wire: Wire, subject: str) -> None:
    _grants.pop((app, wire.api_url, subject), None)


@well_formed()
def _sign_in(app: App, wire: Wire, subject: str) -> Grant:
    signed = app.signed_token()
    for route in ("repos",) if "/" in subject else ("orgs", "users"):
        found = wire.send("GET", f"/{route}/{quoted_path(subject)}/installation", signed)
        if found.status != 404:
            break
    else:
        raise NotFound(f"The GitHub App is not installed on {subject}. Check the name, and install the App there.")
    installation_id = int(_successful(found, subject).json()["id"])
    issued = wire.send("POST", f"/app/installations/{installation_id}/access_tokens", signed, body={})
    grant = _successful(issued, subject).json()
    return Grant(
        AccessToken(grant["token"]).secret, grant.get("permissions") or {}, datetime.fromisoformat(grant["expires_at"])
    )


def _successful(answer: Answer, subject: str) -> Answer:
    if not answer.is_success:
        raise from_status(answer.status, answer.headers, answer.text, SIGN_IN, subject)
    return answer

"""Who belongs to an organisation."""

from contextlib import closing

from feedback.github import parsing
from feedback.github.credentials import App, Credentials, grant_for
from feedback.github.errors import Action, from_status, well_formed
from feedback.github.transport import Json
from feedback.github.wire import Wire, quoted_name

READ_MEMBERSHIP = Action("see who is a member", "Members")


def is_active_member(membership: Json) -> bool:
    """Someone who is only invited, or only manages billing, is not."""
    return membership.get("state") == "active" and membership.get("role") in ("member", "admin")


def has_member(credentials: Credentials, api_url: str, organisation: str, user_id: str, *, timeout: float) -> bool:
    """Asks by the user's numeric id, since a login can change hands. Raises `GitHubError` if GitHub will not say."""
    with closing(Wire(api_url, timeout)) as wire, well_formed():
        secret = (grant_for(credentials, wire, organisation) if isinstance(credentials, App) else credentials).secret

        def read(path: str) -> Json | None:
            answer = wire.send("GET", path, secret)
            if answer.status == 404:
                return None
            if not answer.is_success:
                raise from_status(answer.status, answer.headers, "", READ_MEMBERSHIP, organisation)
            return dict(answer.json())

        if (user := read(f"/user/{quoted_name(user_id)}")) is None:
            return False  # The account has been deleted.
        login = parsing.identifier(user["login"])
        membership = read(f"/orgs/{quoted_name(organisation)}/memberships/{quoted_name(login)}")
        return membership is not None and is_active_member(membership)

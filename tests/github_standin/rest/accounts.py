"""Users, their repositories and permissions, quotas and App tokens."""

import dataclasses
from datetime import UTC, datetime, timedelta

from ..clock import moment, stamp
from ..messages import Refusal, Response, not_found
from ..repository import COPILOT
from ..world import PERMISSIONS
from . import shapes
from .routing import Routes

routes = Routes()


def _account(call, login):
    if login.lower() not in call.world.users:
        raise not_found(f"{login} is not a user")
    return call.world.users[login.lower()]


def _signed_in_user(call):
    token = call.request.token
    if token is None:
        raise Refusal(401, "Requires authentication")
    if token.is_installation:
        raise Refusal(403, "Resource not accessible by integration")
    return token.user


def _readable_repositories(call):
    repositories = sorted(set(call.world.repositories.values()), key=lambda each: each.full_name)
    return [each for each in repositories if each.allows(call.request.user, "read")]


@routes.add("GET", "/user")
def viewer(call):
    return shapes.user(call, _signed_in_user(call))


@routes.add("GET", "/(?:users|orgs)/([^/]+)")
def account(call, login):
    return shapes.user(call, _account(call, login))


@routes.add("GET", "/user/repos")
def own_repositories(call):
    user = _signed_in_user(call)
    own = [each for each in _readable_repositories(call) if user in (each.owner, *each.collaborators())]
    return call.page(own, shapes.repository)


@routes.add("GET", "/(orgs|users)/([^/]+)/repos")
def repositories_of(call, kind, login):
    owner = _account(call, login)
    if kind == "orgs" and owner.type != "Organization":
        raise not_found()
    owned = [each for each in _readable_repositories(call) if each.owner is owner]
    return call.page([each for each in owned if kind == "orgs" or not each.is_private], shapes.repository)


@routes.add("GET", "/rate_limit")
def rate_limit(call):
    resources = {name: call.world.quota(call.request.user, name).as_json() for name in ("core", "graphql", "search")}
    return {"resources": resources, "rate": resources["core"]}


def _require_jwt(call):
    scheme, _, jwt = call.request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or jwt.count(".") != 2:
        raise Refusal(401, "A JSON web token could not be decoded")


@routes.add("GET", "/(?:repos/([^/]+/[^/]+)|(?:orgs|users)/([^/]+))/installation")
def find_installation(call, name, login):
    _require_jwt(call)
    is_known = name.lower() in call.world.repositories if name else login.lower() in call.world.users
    if not (is_known and call.world.installations):
        raise not_found()
    return {"id": max(call.world.installations)}


@routes.add("POST", r"/app/installations/(\d+)/access_tokens")
def installation_token(call, number):
    _require_jwt(call)
    installation = call.world.installations.get(int(number))
    if installation is None:
        raise not_found()
    secret, expires_at = f"ghs_standin{call.world.next_id()}", moment(datetime.now(UTC) + timedelta(hours=1))
    call.world.tokens[secret] = dataclasses.replace(installation, expires_at=expires_at)
    granted = {
        name: "read" if name == "metadata" or f"{name}:write" in installation.lacks else "write"
        for name in PERMISSIONS
        if name not in installation.lacks
    }
    return {"token": secret, "expires_at": stamp(expires_at), "permissions": granted, "repository_selection": "all"}


@routes.add("GET", "~", reads="metadata")
def repository(call):
    return shapes.repository(call, call.repository)


def _require_push(call):
    if not call.repository.allows(call.request.user, "write"):
        raise Refusal(403, "Must have push access to view repository collaborators.")


@routes.add("GET", "~/collaborators", reads="metadata")
def collaborators(call):
    _require_push(call)
    users = call.repository.collaborators()
    if role := shapes.PERMISSION_ROLES.get(call.request.query.get("permission")):
        users = [user for user in users if call.repository.allows(user, role)]
    return call.page(users, shapes.collaborator)


@routes.add("GET", "~/collaborators/([^/]+)", reads="metadata")
def is_collaborator(call, login):
    _require_push(call)
    if _account(call, login) not in call.repository.collaborators():
        raise not_found()
    return Response(204)


@routes.add("GET", "~/collaborators/([^/]+)/permission", reads="metadata")
def permission(call, login):
    _require_push(call)
    user = _account(call, login)
    role = call.repository.role(user)
    legacy = {"maintain": "write", "triage": "read"}.get(role, role)
    return {"permission": legacy, "role_name": role, "user": shapes.collaborator(call, user)}


@routes.add("GET", "~/assignees")
def assignees(call):
    return call.page([user for user in call.repository.assignable() if user.login != COPILOT], shapes.user)

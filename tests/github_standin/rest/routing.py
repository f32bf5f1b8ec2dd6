"""Finds a request's route and repository, checks that its token may use them, and pages lists."""

import math
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from ..clock import moment
from ..messages import Refusal, Request, Response, invalid, not_found

REPOSITORY_PATH = re.compile(r"/(?:repos/(?P<name>[^/]+/[^/]+)|repositories/(?P<id>\d+))(?P<rest>/.*)?")


@dataclass
class Call:
    world: Any
    request: Request
    repository: Any = None

    @property
    def url(self):
        return self.url_of(self.repository)

    def url_of(self, repository):
        return f"{self.request.base_url}/repos/{repository.full_name}"

    def required(self, name):
        value = self.request.json.get(name)
        if not isinstance(value, str):
            raise Refusal(422, f'Invalid request.\n\n"{name}" wasn\'t supplied.')
        return value

    def authorize(self, permission, role="read", *, author=None):
        self.repository.authorize_write(self.request.token, permission, role, author=author)

    def require_read(self, permission):
        if self.request.token:
            self.request.token.require(permission)

    def date(self, name):
        try:
            return moment(self.request.query.get(name))
        except ValueError:
            raise invalid("Request", name) from None

    def in_order(self, items, direction, *, takes_since=True):
        """Applies `since`, `sort` and `direction`."""
        query, since = self.request.query, takes_since and self.date("since")
        items = [item for item in self.request.listed(items) if not since or item.updated_at >= since]
        field = "updated_at" if query.get("sort") == "updated" else "created_at"
        is_descending = query.get("direction", direction) == "desc"
        return sorted(items, key=lambda item: (getattr(item, field), item.id), reverse=is_descending)

    def page(self, items, shape):
        size, number = min(self._count("per_page", 30), 100), self._count("page", 1)
        last = math.ceil(len(items) / size)
        pages = {}
        if number < last:
            pages |= {"next": number + 1, "last": last}
        if number > 1:
            pages |= {"prev": number - 1, "first": 1}
        address = self.request.base_url + quote(self.request.path)
        links = [
            f'<{address}?{urlencode(self.request.query | {"page": page})}>; rel="{relation}"'
            for relation, page in pages.items()
        ]
        content = [shape(self, item) for item in items[(number - 1) * size : number * size]]
        return Response(200, content, {"link": ", ".join(links)} if links else {})

    def _count(self, name, default):
        value = self.request.query.get(name, "")
        return int(value) if value.isdecimal() and int(value) else default


class Routes(list):
    """`~` in a pattern stands for the repository. `reads` is the permission that a token needs for it."""

    def add(self, method, pattern, reads=None):
        def register(handler):
            self.append((method, re.compile(pattern), reads, handler))
            return handler

        return register


def dispatch(routes, world, request):
    call, path = Call(world, request), request.path
    if request.is_write and not request.token:
        raise Refusal(401, "Requires authentication")
    if not isinstance(request.json, dict) and not path.endswith("/labels"):
        raise Refusal(400, "Body should be a JSON object")
    if not request.is_from_app and (match := REPOSITORY_PATH.fullmatch(path)):
        call.repository = _repository(world, request, match)
        rest = match["rest"] or ""
        if match["name"] and match["name"].lower() != call.repository.full_name.lower():
            return _moved(call, rest)
        path = f"~{rest}"
    for method, pattern, reads, handler in routes:
        if method == request.method and (found := pattern.fullmatch(path)):
            if reads:
                call.require_read(reads)
            result = handler(call, *found.groups())
            return result if isinstance(result, Response) else Response(201 if method == "POST" else 200, result)
    raise not_found()


def _repository(world, request, match):
    if match["name"]:
        repository = world.repositories.get(match["name"].lower())
    else:
        repository = world.nodes.get(f"Repository_{match['id']}")
    if repository is None or not repository.allows(request.user, "read"):
        raise not_found()
    return repository


def _moved(call, rest):
    request = call.request
    location = f"{request.base_url}/repositories/{call.repository.id}{quote(rest)}"
    if request.query:
        location += f"?{urlencode(request.query)}"
    status = 301 if request.method == "GET" else 307
    return Response(status, {"message": "Moved Permanently", "url": location}, {"location": location})

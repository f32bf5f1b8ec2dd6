"""Puts the API together: who may call it, how it reports errors, and its addresses."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, re_path, reverse
from django.utils.cache import add_never_cache_headers
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError

from knowledgesite.accounts.tokens.models import Token
from knowledgesite.api.bearer import AnyToken, ask_for_token
from knowledgesite.api.responses import answer
from knowledgesite.api.v1 import checklist, decisions, guidance, library, outcomes, patterns, repositories, rules
from knowledgesite.api.v1.common import Problem
from promotions.guidance import GuidanceError
from promotions.transitions import Conflict, DecisionError

MOST_FIELD_ERRORS = 20
LONGEST_FIELD_NAME = 100
LONGEST_EXPLANATION = 500


class BearerToken(AnyToken):
    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        found = super().authenticate(request, token)
        if found and request.method != "GET" and not found.can_write:
            raise PermissionDenied("This token is read-only. Create one that may make decisions.")
        return found


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Any) -> str:
        return str(operation.view_func.__name__)

    def get_openapi_schema(self, **options: Any) -> Any:
        schema = super().get_openapi_schema(**options)
        schema["components"]["schemas"]["Problem"] = Problem.model_json_schema()
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
        for operations in schema["paths"].values():
            for operation in operations.values():
                operation["responses"]["4XX"] = {"description": "Refused. `detail` says why.", "content": content}
        return schema


api = Api(
    title="Precedent",
    version="1",
    description="The requests that reviewers keep repeating, the rules made from them, and what those changed.",
    urls_namespace="api_v1",
    auth=BearerToken(),
    docs_url=None,  # The interactive pages need scripts from a CDN.
)
for resource in (repositories, patterns, decisions, rules, library, guidance, checklist, outcomes):
    api.add_router("", resource.router)


@api.exception_handler(AuthenticationError)
def _unauthenticated(request: HttpRequest, error: Exception) -> HttpResponse:
    return ask_for_token(request, "api_tokens")


@api.exception_handler(HttpError)
def _refused(request: HttpRequest, error: HttpError) -> HttpResponse:
    cause = error.__cause__
    if isinstance(cause, json.JSONDecodeError):
        return answer(400, f"The body is not JSON: {cause}.")
    if isinstance(cause, ValueError | RecursionError):
        return answer(400, "The body cannot be read: it is not UTF-8, is nested too deeply, or has too long a number.")
    return answer(error.status_code, error.message)


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    fields = {_field_name(each["loc"]): _explanation(each) for each in error.errors[:MOST_FIELD_ERRORS]}
    return answer(422, " ".join(f"{name}: {text}" for name, text in fields.items()), fields=fields)


@api.exception_handler(DecisionError)
@api.exception_handler(GuidanceError)
def _unusable(request: HttpRequest, error: Exception) -> HttpResponse:
    return answer(409 if isinstance(error, Conflict) else 422, str(error))


@api.exception_handler(PermissionDenied)
def _forbidden(request: HttpRequest, error: PermissionDenied) -> HttpResponse:
    return answer(403, str(error))


@api.exception_handler(RequestDataTooBig)
def _too_large(request: HttpRequest, error: RequestDataTooBig) -> HttpResponse:
    return answer(413, "The body is too large.")


def _field_name(location: tuple[str | int, ...]) -> str:
    return next(part for part in reversed(location) if isinstance(part, str))[:LONGEST_FIELD_NAME]


def _explanation(error: dict[str, Any]) -> str:
    text = str(error["msg"]).removeprefix("Value error, ")
    return text[:LONGEST_EXPLANATION].rstrip(".") + "."


def mounted() -> tuple[list[Any], str, str]:
    routes, app_name, namespace = api.urls
    for route in routes:
        if isinstance(route, URLPattern):
            route.callback = _for_programs(_index if route.name == "api-root" else route.callback)
    return [*routes, re_path(r"", _for_programs(_unknown), name="unknown")], app_name, namespace


def _for_programs(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Exempts a view from sign-in and the CSRF check. A token replaces the cookie, so no request can be forged."""

    @login_not_required
    @csrf_exempt
    @wraps(view)
    def serve(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response = view(request, **arguments)
        add_never_cache_headers(response)
        return response

    return serve


def _index(request: HttpRequest) -> HttpResponse:
    return answer(200, "Precedent's API, version 1.", openapi=_schema_address(request))


def _unknown(request: HttpRequest) -> HttpResponse:
    return answer(404, f"There is no such address. None ends in a slash, and {_schema_address(request)} lists them.")


def _schema_address(request: HttpRequest) -> str:
    return request.build_absolute_uri(reverse("api_v1:openapi-json"))

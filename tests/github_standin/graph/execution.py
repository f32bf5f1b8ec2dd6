import functools
from dataclasses import dataclass
from typing import Any

import graphql
from graphql import FieldNode, FragmentDefinitionNode, GraphQLError, OperationType

from ..messages import Refusal, Request, Response
from .connections import Price
from .schemas import executable_schema, github_schema, github_schema_path

ERROR_TYPES = {403: "FORBIDDEN", 404: "NOT_FOUND"}


@dataclass
class Context:
    world: Any
    request: Request
    price: Price


@functools.lru_cache(maxsize=512)
def _parse(text):
    return graphql.parse(text)


@functools.lru_cache(maxsize=512)
def _problems(text, github_path):
    if github_path and (errors := graphql.validate(github_schema(github_path), _parse(text))):
        return errors
    errors = graphql.validate(executable_schema(), _parse(text))
    return [GraphQLError(f"{error.message} (By the stand-in's schema.graphql.)") for error in errors]


def _operation(request):
    text = request.json.get("query") if isinstance(request.json, dict) else None
    if not isinstance(text, str):
        raise GraphQLError("A query attribute must be specified and must be a string.")
    operation = graphql.get_operation_ast(_parse(text), request.json.get("operationName"))
    if operation is None:
        raise GraphQLError("An operation name is required")
    return text, operation


def describe(request):
    """Names the operation for the log and for faults. respond() reports a query that cannot be read."""
    try:
        _, operation = _operation(request)
    except GraphQLError:
        request.is_write = False
        return
    selections = operation.selection_set.selections
    request.operation = operation.name.value if operation.name else ""
    request.root_fields = tuple(each.name.value for each in selections if isinstance(each, FieldNode))
    request.is_write = operation.operation is OperationType.MUTATION


def respond(world, request):
    if request.method != "POST":
        raise Refusal(404, "Not Found")
    if request.token is None:
        raise Refusal(401, "This endpoint requires you to be authenticated.")
    try:
        return Response(200, _execute(world, request))
    except GraphQLError as error:
        return Response(200, {"errors": [_formatted(error)]})


def _execute(world, request):
    text, operation = _operation(request)
    if problems := _problems(text, github_schema_path()):
        return {"errors": [_formatted(problem) for problem in problems]}
    schema, document, variables = executable_schema(), _parse(text), request.json.get("variables") or {}
    fragments = {each.name.value: each for each in document.definitions if isinstance(each, FragmentDefinitionNode)}
    defaults = {
        each.variable.name.value: graphql.value_from_ast_untyped(each.default_value)
        for each in operation.variable_definitions or ()
        if each.default_value
    }
    price = Price(schema, operation, fragments, defaults | variables)
    request.cost = price.points
    result = graphql.execute_sync(
        schema,
        document,
        context_value=Context(world, request, price),
        variable_values=variables,
        operation_name=request.json.get("operationName"),
        type_resolver=lambda value, info, abstract_type: value.typename,
    )
    if result.errors:
        return {"data": result.data, "errors": [_formatted(error) for error in result.errors]}
    return {"data": result.data}


def _formatted(error):
    shape, cause = dict(error.formatted), error.original_error
    shape |= shape.pop("extensions", {})
    if isinstance(cause, Refusal):
        details = [each.get("message") or f"{each['field']} is invalid" for each in cause.errors]
        shape |= {
            "type": ERROR_TYPES.get(cause.status, "UNPROCESSABLE"),
            "message": ", ".join(details) or cause.message,
        }
    elif error.path and cause and not isinstance(cause, GraphQLError):
        raise cause
    return shape

"""The schema that runs queries, and GitHub's own, which only judges them."""

import functools
import os
from pathlib import Path

from graphql import GraphQLObjectType, GraphQLScalarType, build_schema, get_named_type
from graphql.pyutils import camel_to_snake

from ..clock import stamp
from . import connections
from .mutations import MUTATIONS
from .resolvers import GUARDS, RESOLVERS, SHARED

PROJECT = Path(__file__).parents[3]
PAGING = ("first", "last", "after", "before")

# GitHub sends ids that are too large for GraphQL's Int, which graphql-core would refuse to.
WIDE_INT = GraphQLScalarType("WideInt")


def github_schema_path():
    path = Path(os.environ.get("GITHUB_SCHEMA") or PROJECT / ".cache" / "github-schema.graphql")
    return path if path.is_file() else None


@functools.cache
def github_schema(path):
    return build_schema(path.read_text(encoding="utf-8"), assume_valid=True, assume_valid_sdl=True, no_location=True)


def subset_schema():
    return build_schema(Path(__file__).with_name("schema.graphql").read_text(encoding="utf-8"))


@functools.cache
def executable_schema():
    schema = subset_schema()
    for kind in schema.type_map.values():
        if isinstance(kind, GraphQLObjectType) and not kind.name.startswith("__"):
            for name, field in kind.fields.items():
                field.resolve = _resolver(kind.name, name, get_named_type(field.type).name)
                if name == "databaseId":
                    field.type = WIDE_INT
    return schema


def _resolver(type_name, name, result_type):
    key = f"{type_name}.{name}"
    resolve = (RESOLVERS | MUTATIONS).get(key) or SHARED.get(name) or _attribute(name)
    if result_type == "DateTime":
        return lambda source, info: stamp(resolve(source, info))
    if result_type.endswith("Connection"):
        resolve = _paged(resolve, takes_cursor=key == "Commit.history")
    return _guarded(resolve, GUARDS[key]) if key in GUARDS else resolve


def _attribute(name):
    attribute = camel_to_snake(name)
    return lambda source, info: source[name] if isinstance(source, dict) else getattr(source, attribute)


def _paged(resolve, *, takes_cursor):
    def resolve_page(source, info, **arguments):
        paging = {name: arguments.pop(name, None) for name in PAGING}
        if takes_cursor:
            arguments["after"] = paging["after"]
        return connections.page(resolve(source, info, **arguments), **paging)

    return resolve_page


def _guarded(resolve, permission):
    def resolve_if_allowed(source, info, **arguments):
        info.context.request.token.require(permission)
        return resolve(source, info, **arguments)

    return resolve_if_allowed

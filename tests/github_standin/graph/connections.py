"""Pages and their price. A cursor holds a sort key, so an item that moves during a walk shifts no other."""

import base64
import json
from dataclasses import dataclass
from typing import Any

from graphql import FieldNode, FragmentSpreadNode, GraphQLError, get_named_type, value_from_ast_untyped

NODE_LIMIT = 500_000


def failure(kind, message):
    return GraphQLError(message, extensions={"type": kind})


@dataclass
class Sorted:
    items: list
    key: Any
    is_descending: bool = False


def oldest_first(items):
    return Sorted(items, lambda item: [item.created_at.timestamp(), item.id])


def read_cursor(cursor):
    try:
        key = json.loads(base64.b64decode(cursor, validate=True))
    except ValueError:
        key = None
    if not isinstance(key, list) or not key:
        raise failure("INVALID_CURSOR_ARGUMENTS", f"`{cursor}` does not appear to be a valid cursor.")
    return key


def _cursor(key):
    return base64.b64encode(json.dumps(key).encode()).decode()


def page(listing, first=None, last=None, after=None, before=None):
    if isinstance(listing, Sorted):
        is_descending = listing.is_descending
        rows = [(listing.key(item), item) for item in listing.items]
        rows.sort(key=lambda row: row[0], reverse=is_descending)
    else:
        is_descending = False
        rows = [([index], item) for index, item in enumerate(listing)]

    def count_ahead_of(cursor, *, inclusive):
        bound = read_cursor(cursor)
        return sum(inclusive if key == bound else (key > bound) == is_descending for key, _ in rows)

    start = count_ahead_of(after, inclusive=True) if after else 0
    end = count_ahead_of(before, inclusive=False) if before else len(rows)
    if first:
        end = min(end, start + first)
    if last:
        start = max(start, end - last)
    shown = rows[start:end]
    page_info = {
        "hasNextPage": end < len(rows),
        "hasPreviousPage": start > 0,
        "startCursor": _cursor(shown[0][0]) if shown else None,
        "endCursor": _cursor(shown[-1][0]) if shown else None,
    }
    return {"nodes": [item for _, item in shown], "pageInfo": page_info, "totalCount": len(rows)}


class Price:
    """What an operation could fetch at most, worked out before it runs."""

    def __init__(self, schema, operation, fragments, variables):
        self.fetches = self.nodes = 0
        self._schema, self._fragments, self._variables = schema, fragments, variables
        self._add(operation.selection_set, schema.get_root_type(operation.operation), 1)
        if self.nodes > NODE_LIMIT:
            message = f"This query requests up to {self.nodes:,} possible nodes which exceeds the maximum limit of"
            raise failure("MAX_NODE_LIMIT_EXCEEDED", f"{message} {NODE_LIMIT:,}.")

    @property
    def points(self):
        return max(1, round(self.fetches / 100))

    def _add(self, selections, parent_type, parents):
        for selection in selections.selections:
            if isinstance(selection, FragmentSpreadNode):
                selection = self._fragments[selection.name.value]
            if not isinstance(selection, FieldNode):
                condition = selection.type_condition
                inner_type = self._schema.type_map[condition.name.value] if condition else parent_type
                self._add(selection.selection_set, inner_type, parents)
            elif selection.selection_set and not selection.name.value.startswith("__"):
                inner_type = get_named_type(parent_type.fields[selection.name.value].type)
                self._add(selection.selection_set, inner_type, parents * self._fan_out(selection, inner_type, parents))

    def _fan_out(self, field, field_type, parents):
        name = field.name.value
        arguments = {
            each.name.value: value_from_ast_untyped(each.value, self._variables) for each in field.arguments or ()
        }
        if name == "nodes" and isinstance(arguments.get("ids"), list):
            if len(arguments["ids"]) > 100:
                raise failure("ARGUMENT_LIMIT", "You may not provide more than 100 node ids.")
            return len(arguments["ids"])
        if not field_type.name.endswith("Connection"):
            return 1
        sizes = [arguments[end] for end in ("first", "last") if isinstance(arguments.get(end), int)]
        if not sizes and self._only_counts(field):
            return 1
        if len(sizes) != 1:
            message = f"You must provide a `first` or `last` value to properly paginate the `{name}` connection."
            raise failure("MISSING_PAGINATION_BOUNDARIES", message)
        if not 1 <= sizes[0] <= 100:
            message = f"Requesting {sizes[0]} records on the `{name}` connection is outside the limit of 1 to 100."
            raise failure("EXCESSIVE_PAGINATION", message)
        self.fetches += parents
        self.nodes += parents * sizes[0]
        return sizes[0]

    @staticmethod
    def _only_counts(field):
        selections = field.selection_set.selections
        return all(isinstance(each, FieldNode) and each.name.value == "totalCount" for each in selections)

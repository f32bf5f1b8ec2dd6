"""Outcomes as CSV and JSON Lines, a row at a time."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any

from feedback.outcomes.listing import COLUMNS

FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def as_json_lines(rows: Iterable[dict[str, Any]]) -> Iterator[str]:
    return (json.dumps(row) + "\n" for row in rows)


def as_csv(rows: Iterable[dict[str, Any]]) -> Iterator[str]:
    yield _line(COLUMNS)
    for row in rows:
        yield _line(_cell(row[column]) for column in COLUMNS)


def _line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    # All text is quoted, or a spreadsheet that splits at semicolons would start a new cell inside it.
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(cells)
    return line.getvalue()


def _cell(value: Any) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return " ".join(value)
    if isinstance(value, str) and (value.lstrip().startswith(FORMULA_STARTS) or not value[:1].isprintable()):
        return f"'{value}"
    return value

"""Outcomes as CSV and JSON Lines, a row at a time."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from feedback.outcomes.listing import COLUMNS

# Wherever a cell can begin: in many countries a spreadsheet splits at semicolons.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[ \"\xa0]*+[=+@\uff1d\uff0b\uff0d\uff20-])")


def as_json_lines(rows: Iterable[dict[str, Any]]) -> Iterator[str]:
    return (json.dumps(row) + "\n" for row in rows)


def as_csv(rows: Iterable[dict[str, Any]]) -> Iterator[str]:
    yield _line(COLUMNS)
    for row in rows:
        yield _line(_cell(row[column]) for column in COLUMNS)


def _line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()


def _cell(value: Any) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return " ".join(value)
    if isinstance(value, str):
        text = _FORMULA.sub("'", value)
        return text if text[:1].isprintable() else f"'{text}"
    return value

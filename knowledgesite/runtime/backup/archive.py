"""The backup file: gzipped JSON Lines. Every later version must read what this one writes.

{"format": "precedent-backup", "version": 1, "migrations": [[app, name], ...], "key": ...}
{"table": "app.model", "columns": [...]}, then a list for each row, and so on for each table
{"end": true}
"""

import gzip
import json
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FORMAT = "precedent-backup"
VERSION = 1
LONGEST_HEADER = 100_000


class BackupError(Exception):
    pass


@dataclass(frozen=True)
class Header:
    migrations: list[tuple[str, str]]  # The last one of each app.
    key: str  # What the credentials in this file are encrypted with.


@dataclass(frozen=True)
class Table:
    label: str
    columns: list[str]
    rows: Iterable[list[Any]]


def write(path: Path, header: Header, tables: Iterable[Table]) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    descriptor, unfinished = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".partial")
    try:
        with open(descriptor, "wb") as file:  # noqa: PTH123 - A descriptor is no path.
            with gzip.open(file, "wt", compresslevel=6, encoding="ascii") as lines:
                lines.writelines(json.dumps(value, separators=(",", ":")) + "\n" for value in _values(header, tables))
            file.flush()
            os.fsync(descriptor)
        Path(unfinished).replace(path)
    finally:
        Path(unfinished).unlink(missing_ok=True)


def _values(header: Header, tables: Iterable[Table]) -> Iterator[Any]:
    yield {"format": FORMAT, "version": VERSION, "migrations": header.migrations, "key": header.key}
    for table in tables:
        yield {"table": table.label, "columns": table.columns}
        yield from table.rows
    yield {"end": True}


@contextmanager
def read(path: Path) -> Iterator[tuple[Header, Iterator[Table]]]:
    """A table's rows must be read before the next table. Damage may show only after the last one."""
    with gzip.open(path) as lines:
        header = _header(lines, path)
        yield header, _Body(lines, path).tables()


def is_backup(path: Path) -> bool:
    with gzip.open(path) as lines:
        return _first_line(lines) is not None


def damaged(path: Path, cause: object) -> BackupError:
    return BackupError(f"{path} is damaged ({cause}).")


def _first_line(lines: gzip.GzipFile) -> dict[str, Any] | None:
    try:
        first = json.loads(lines.readline(LONGEST_HEADER))
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, RecursionError):
        return None
    return first if isinstance(first, dict) and first.get("format") == FORMAT else None


def _header(lines: gzip.GzipFile, path: Path) -> Header:
    first = _first_line(lines)
    if first is None:
        raise BackupError(f"{path} is not a file that `backup` wrote, or its beginning is damaged.")
    if first.get("version") != VERSION:
        raise BackupError(f"{path} was made by a newer version of Precedent. Upgrade this one first.")
    try:
        return Header([(str(app), str(name)) for app, name in first["migrations"]], str(first["key"]))
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(path, "its first line is incomplete") from error


class _Body:
    def __init__(self, lines: gzip.GzipFile, path: Path) -> None:
        self._lines = lines
        self._path = path
        self._value: Any = None

    def tables(self) -> Iterator[Table]:
        self._advance()
        while isinstance(self._value, dict) and self._value.keys() == {"table", "columns"}:
            yield Table(self._value["table"], self._value["columns"], self._rows())
        # Reading past the end is what makes gzip compare its checksum.
        if self._value != {"end": True} or self._advance() is not None:
            raise damaged(self._path, "it does not end as a backup does")

    def _rows(self) -> Iterator[list[Any]]:
        while isinstance(self._advance(), list):
            yield self._value

    def _advance(self) -> Any:
        try:
            line = self._lines.readline()
            self._value = json.loads(line) if line else None
        except EOFError as error:
            raise damaged(self._path, "it is cut short") from error
        except (gzip.BadGzipFile, zlib.error, ValueError, RecursionError) as error:
            raise damaged(self._path, error) from error
        return self._value

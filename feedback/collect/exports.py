"""Streams JSON objects out of export files, holding one object in memory at a time."""

import gzip
import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BufferedReader, TextIOWrapper
from typing import Any, BinaryIO, cast

import ijson

MAX_BROKEN_RECORDS = 1000
MAX_RECORD_CHARACTERS = 32_000_000
PIECE_CHARACTERS = 128_000  # A whole export can be one line.

WRAPPER_KEYS = ("value", "items")  # PowerShell's ConvertTo-Json, and GitHub's search.
SEPARATORS = "\ufeff\x1a\x1e"  # Joined files can have a byte-order mark or an end-of-file mark between lines.
SCALARS = ("string", "number", "boolean")
JSON_LINE = re.compile(r'\[*\{ *"')

Json = dict[str, Any]
Warn = Callable[[str], None]


class UnreadableFile(Exception):
    pass


def read_objects(file: BinaryIO, warn: Warn) -> Iterator[tuple[int, Json]]:
    """Yields each object with the line that it starts on, however the objects are grouped into arrays.

    After a syntax error, reading goes on at the next line that starts with a bracket. So a broken line in JSON Lines
    costs only itself, while a broken record in an array costs the rest of that array.
    """
    parser, broken, line, was_json_line, is_json = _Parser(), 0, 0, False, False
    for line, is_line_start, piece in _pieces(file, warn):
        if is_line_start:
            is_json_line = bool(JSON_LINE.match(piece))
            if is_json_line and was_json_line:
                parser.require_whole_record()
            was_json_line = is_json_line
            if parser.error and piece.startswith(("{", "[")):
                warn(parser.describe_loss(line - 1))
                if (broken := broken + 1) == MAX_BROKEN_RECORDS:
                    raise UnreadableFile(f"it has {broken:,} broken records; nothing from line {line} on was read")
                parser = _Parser()
        is_json = is_json or (not parser.error and piece.lstrip().startswith(("{", "[")))
        yield from parser.feed(line, piece)
    if not is_json:
        raise UnreadableFile("it is not JSON" if line else "it is empty")
    parser.finish()
    if parser.error:
        warn(parser.describe_loss(line))


class _Parser:
    """Builds the outermost objects from ijson's events, until the first error."""

    def __init__(self) -> None:
        self.error = ""
        self._events = ijson.sendable_list()
        # Without `use_float`, a number of thousands of digits crashes the interpreter.
        self._coroutine = ijson.basic_parse_coro(self._events, multiple_values=True, use_float=True)
        self._builder: Any = None
        self._is_in_wrapper = False
        self._line = self._record_line = self._depth = self._characters = 0

    def feed(self, line: int, piece: str) -> Iterator[tuple[int, Json]]:
        if self.error:
            return
        self._line = line
        self._characters += len(piece)
        try:
            self._coroutine.send(piece.encode(errors="replace"))
        except (ijson.JSONError, UnicodeDecodeError) as error:
            self.error = f"it is not valid JSON ({str(error).splitlines()[0].rpartition(': ')[2].rstrip('.')})"
        yield from self._records()
        if self._characters > MAX_RECORD_CHARACTERS:
            self.error = f"it is longer than {MAX_RECORD_CHARACTERS:,} characters"

    def require_whole_record(self) -> None:
        """A record that began before the last line is no JSON line, but a document with a list in it."""
        if self._builder and self._record_line == self._line and not self.error:
            self.error = "it is cut off"

    def finish(self) -> None:
        try:
            self._coroutine.close()
        except ijson.JSONError:
            self.error = self.error or "the file is cut off"

    def describe_loss(self, last_line: int) -> str:
        with suppress(ijson.JSONError):
            self._coroutine.close()
        rest = f"what follows up to line {last_line}" if last_line > self._line else "the rest of that line"
        return f"line {self._line}: skipped a record, and {rest}, because {self.error}"

    def _records(self) -> Iterator[tuple[int, Json]]:
        for event, value in self._events:
            if self._builder is None:
                if event != "start_map":
                    if event in SCALARS and not self._is_in_wrapper:
                        yield self._line, {}  # So that the caller names it among the records that it cannot use.
                    self._is_in_wrapper &= event != "end_map"
                    continue
                self._builder, self._record_line, self._depth = ijson.ObjectBuilder(), self._line, 0
            if event == "start_array" and self._is_at_wrapped_records():
                self._builder, self._is_in_wrapper = None, True
                continue
            self._builder.event(event, value)
            self._depth += (event == "start_map") - (event == "end_map")
            if self._depth == 0:
                yield self._record_line, self._builder.value
                self._builder, self._characters = None, 0
        self._events.clear()

    def _is_at_wrapped_records(self) -> bool:
        return self._depth == 1 and self._builder.key in WRAPPER_KEYS and "id" not in self._builder.value


def _pieces(file: BinaryIO, warn: Warn) -> Iterator[tuple[int, bool, str]]:
    """Yields bounded pieces of the lines that are not blank, each with its line and whether it starts that line."""
    content: Any = BufferedReader(cast(Any, file))
    if content.peek().startswith(b"PK\x03\x04"):
        raise UnreadableFile("it is a zip archive; unpack it and give the files in it")
    if content.peek().startswith(b"\x1f\x8b"):
        content = gzip.GzipFile(fileobj=content)
    line, is_line_start, is_garbled = 1, True, False
    try:
        text = TextIOWrapper(content, json.detect_encoding(content.peek(4)), errors="surrogateescape")
        while piece := text.readline(PIECE_CHARACTERS):
            if not (is_garbled or piece.isascii()) and (is_garbled := bool(re.search("[\udc80-\udcff]", piece))):
                warn(f"line {line}: not valid UTF-8; unreadable characters were replaced. Save it as UTF-8")
            if not is_line_start:
                yield line, False, piece
            elif piece.lstrip(SEPARATORS).strip():
                yield line, True, piece.lstrip(SEPARATORS)
            is_line_start = piece.endswith("\n")
            line += is_line_start
    except (EOFError, gzip.BadGzipFile, zlib.error, UnicodeError) as error:
        damaged = "text" if isinstance(error, UnicodeError) else "gzip data"
        if line == 1 and is_line_start:
            raise UnreadableFile(f"its {damaged} is damaged") from error
        warn(f"its {damaged} is damaged or cut off, so only the first part was read")

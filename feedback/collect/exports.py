"""Reads JSON objects out of export files, however they were saved. One broken record costs only itself."""

import gzip
import json
import re
import zlib
from collections.abc import Callable, Iterator
from io import BufferedReader
from typing import Any, BinaryIO, cast

MAX_UNPACKED_BYTES = 1024**3
MAX_BROKEN_RECORDS = 1000
CHUNK_BYTES = 1024**2

# Brackets and commas between objects are skipped, which reads arrays, JSON Lines, and the back-to-back and
# nested arrays of `gh api` alike. Joined files can have a BOM in the middle.
BETWEEN_OBJECTS = re.compile(r"[\s\[\],\ufeff\x1a\x1e]*")
FIRST_KEY = re.compile(r'\{\s*"\w{1,40}"')
WRAPPER_KEYS = ("value", "items")  # PowerShell's ConvertTo-Json, and GitHub's search.

DECODER = json.JSONDecoder()

Warn = Callable[[str], None]


class UnreadableFile(Exception):
    pass


def read_objects(file: BinaryIO, warn: Warn) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yields each object with the line that it starts on."""
    text = _decode(_unpack(file, warn), warn)
    if not text.strip():
        raise UnreadableFile("it is empty")
    if not re.search(r"^\s{0,200}[\[{]", text[:10_000], re.MULTILINE):
        raise UnreadableFile("it is not JSON")
    position, counted_to, line, broken = 0, 0, 1, 0
    while (position := _skip_between(text, position)) < len(text):
        line += text.count("\n", counted_to, position)
        counted_to = position
        value, position = _read_record(text, position)
        if isinstance(value, dict):
            yield from ((line, item) for item in _unwrap(value))
            continue
        warn(f"line {line}: skipped a record because {value}")
        broken += 1
        if broken == MAX_BROKEN_RECORDS:
            raise UnreadableFile(f"it has {MAX_BROKEN_RECORDS:,} broken records; nothing after line {line} was read")


def _read_record(text: str, position: int) -> tuple[dict[str, Any] | str, int]:
    """The object at this position or what is wrong with it, and where to go on."""
    try:
        value, end = DECODER.raw_decode(text, position)
    except RecursionError:
        return "it is nested too deeply", _next_record(text, position)
    except ValueError as error:
        cause = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else "a number is too long"
        return f"it is not valid JSON ({cause})", _next_record(text, position)
    return (value if isinstance(value, dict) else "it is not an object"), end


def _skip_between(text: str, position: int) -> int:
    return cast(re.Match[str], BETWEEN_OBJECTS.match(text, position)).end()


def _unwrap(value: dict[str, Any]) -> list[dict[str, Any]]:
    for key in WRAPPER_KEYS:
        items = value.get(key)
        if "id" not in value and isinstance(items, list) and all(isinstance(item, dict) for item in items):
            return items
    return [value]


def _next_record(text: str, broken_at: int) -> int:
    """Where the record after a broken one starts: at the same indentation or, within a line, with the same key."""
    line_start = text.rfind("\n", max(0, broken_at - 200), broken_at) + 1
    before = text[line_start:broken_at] if line_start or broken_at <= 200 else "["
    first_key = FIRST_KEY.match(text, broken_at)
    if text[broken_at] != "{":
        starts = [r"\n\s{0,200}[\[{]"]
    else:
        starts = [r"\n\[*\{"]
        if not before.strip():
            starts.append(rf"\n{before}\{{")
        elif first_key:
            starts.append(rf"(?<=\}}), ?{re.escape(first_key[0])}|\]\[\{{")
    found = re.compile("|".join(starts)).search(text, broken_at + 1)
    return found.start() if found else len(text)


def _unpack(file: BinaryIO, warn: Warn) -> bytearray:
    buffered = BufferedReader(cast(Any, file))
    magic = buffered.peek(4)[:4]
    if magic == b"PK\x03\x04":
        raise UnreadableFile("it is a zip archive; unpack it and give the files in it")
    source = gzip.GzipFile(fileobj=buffered) if magic[:2] == b"\x1f\x8b" else buffered
    content = bytearray()
    try:
        while chunk := source.read1(CHUNK_BYTES):
            content += chunk
            if len(content) > MAX_UNPACKED_BYTES:
                raise UnreadableFile(f"it is larger than {MAX_UNPACKED_BYTES // 1024**2:,} MB unpacked; split it")
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        if not content:
            raise UnreadableFile("its gzip data is damaged") from error
        warn("its gzip data is damaged or cut off, so only the first part was read")
    return content


def _decode(content: bytearray, warn: Warn) -> str:
    encoding = json.detect_encoding(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        warn(f"line {line}: not valid {encoding.upper()}; unreadable characters were replaced. Save it as UTF-8")
        text = content.decode(encoding, errors="replace")
    # JSON has no raw line break inside a string, so this changes no value.
    return text.replace("\r\n", "\n").replace("\r", "\n")

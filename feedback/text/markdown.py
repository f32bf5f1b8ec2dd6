"""Just enough Markdown to tell what an author says from the code and the quotes around it.

A CommonMark parser would be many times slower and would read a reply that directly follows a quote as part of it.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufeff]")
_LIST_MARK = r"(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?"
_FENCE_OPENING = re.compile(rf"([ \t]*+{_LIST_MARK})(`{{3,}}+(?=[^`]*+$)|~{{3,}}+)(.*)")
_QUOTE_OPENING = re.compile(rf"[ \t]*+{_LIST_MARK}>")
_BACKTICKS = re.compile(r"`+")


class BlockKind(Enum):
    PROSE = auto()
    FENCE = auto()
    QUOTE = auto()


@dataclass(frozen=True, slots=True)
class Block:
    kind: BlockKind
    text: str  # Without the fence lines or the first level of quoting.
    language: str = ""


def normalise(text: str | None) -> str:
    """One kind of line end, and no control character or lone surrogate."""
    return _UNSTORABLE.sub("", text or "").replace("\r\n", "\n").replace("\r", "\n")


def split_blocks(text: str | None) -> list[Block]:
    lines = deque(normalise(text).split("\n"))
    blocks = []
    while lines:
        if opening := _FENCE_OPENING.match(lines[0]):
            blocks.append(_take_fence(lines, opening))
        elif _QUOTE_OPENING.match(lines[0]):
            blocks.append(_take_quote(lines))
        else:
            blocks.append(_take_prose(lines))
    return blocks


def prose_of(text: str) -> str:
    """The text without its fences and quotes."""
    return "\n".join(block.text for block in split_blocks(text) if block.kind is BlockKind.PROSE)


def split_code_spans(text: str) -> Iterator[tuple[str, bool]]:
    """Every piece of the text in order, and whether it is a code span. A span keeps its backticks."""
    position = 0
    for start, end in _code_spans(text):
        yield text[position:start], False
        yield text[start:end], True
        position = end
    yield text[position:], False


def code_span(code: str) -> str:
    """The code on one line, between enough backticks to hold it."""
    code = " ".join(code.split())
    lengths = {len(run) for run in _BACKTICKS.findall(code)}
    ticks = "`" * min(set(range(1, len(lengths) + 2)) - lengths)
    return f"{ticks} {code} {ticks}" if lengths else f"{ticks}{code}{ticks}"


def code_block(code: str, language: str = "") -> str:
    """Fences the code with more backticks than any run in it, so that nothing in it can close the block."""
    fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(code))])
    return f"{fence}{language}\n{code}\n{fence}"


def _take_fence(lines: deque[str], opening: re.Match[str]) -> Block:
    indent, fence, info = opening.groups()
    lines.popleft()
    code = []
    while lines:
        line = lines.popleft()
        mark = line.strip()
        if mark.startswith(fence) and not mark.strip(fence[0]):
            break
        code.append(line[: len(indent)].lstrip(" ") + line[len(indent) :])
    language = info.strip().partition(" ")[0].lower()
    return Block(BlockKind.FENCE, "\n".join(code), language)


def _take_quote(lines: deque[str]) -> Block:
    quoted = []
    while lines and (opening := _QUOTE_OPENING.match(lines[0])):
        quoted.append(lines.popleft()[opening.end() :].removeprefix(" "))
    return Block(BlockKind.QUOTE, "\n".join(quoted))


def _take_prose(lines: deque[str]) -> Block:
    prose = []
    in_comment = False  # No fence or quote starts inside an HTML comment that opens a line.
    while lines and (in_comment or not (_FENCE_OPENING.match(lines[0]) or _QUOTE_OPENING.match(lines[0]))):
        line = lines.popleft()
        prose.append(line)
        in_comment = (in_comment or line.lstrip().startswith("<!--")) and "-->" not in line
    return Block(BlockKind.PROSE, "\n".join(prose))


def _code_spans(text: str) -> Iterator[tuple[int, int]]:
    """Pairs runs of backticks of equal length on one line, so that a stray one cannot swallow what follows."""
    offset = 0
    for line in text.split("\n"):
        runs = [run.span() for run in _BACKTICKS.finditer(line)]
        runs_by_length: defaultdict[int, deque[int]] = defaultdict(deque)
        for start, end in runs:
            runs_by_length[end - start].append(end)
        read_to = 0
        for start, end in runs:
            later_ends = runs_by_length[end - start]
            later_ends.popleft()
            if start >= read_to and later_ends:
                read_to = later_ends[0]
                yield offset + start, offset + read_to
        offset += len(line) + 1

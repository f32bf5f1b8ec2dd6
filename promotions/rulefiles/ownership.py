"""Recognises the files, and the parts of files, that another tool writes and would write again over a rule."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from promotions.rulefiles.document import Document
from promotions.rulefiles.records import RepoFile

HEAD_BLOCKS = 5  # A generator's notice stands at the top.
# Ruler and rulesync make the agents' files from these, and do not mark all that they make.
GENERATOR_INPUT = re.compile(r"(?:\.ruler|\.rulesync/rules)/[^/]+\.md")

_GENERATED = r"(?:auto(?:matically)?[- ]?)?(?:generated|compiled|synced)"
_IS_GENERATED = re.compile(rf"\bthis (?:file|document) is (?:\w+ly )?{_GENERATED}\b")
_NOTICE = re.compile(
    rf"@generated\b|\bthis (?:file|document) (?:is|was|has been) (?:\w+ly )?{_GENERATED}\b"
    rf"|(?:^|[^\w\s] ?|^code ){_GENERATED}(?: (?:file|by|from|with|via)\b|\W*do not\b|\W*$)"
)
_FORBIDS_EDITS = re.compile(r"\b(?:do not|don.t|never) (?:\w+.)?(?:edit|modify)\b|\boverwritten\b|\bwill be lost\b")
_FORBIDS_EDITS_HERE = re.compile(r"\b(?:do not|don.t|never) (?:edit|modify)(?: this file| directly| by hand|\W*$)")
_INVITES_EDITS = re.compile(r"\b(?:edit freely|feel free|safe to edit)\b")
_RULER_SOURCE = re.compile(r"^(?:<!-- )?Source: (\S*\.ruler/\S+)", re.MULTILINE)
_PATH = re.compile(
    r"(?<![\w:/.-])(?:[\w.-]+/)*+(?:[\w.-]+\.(?:mdc?|markdown|toml|ya?ml|jsonc?|j2|tmpl)\b|(?<=/)(?!\w))"
)
_FURTHER_READING = re.compile(r"\bsee \S+", re.IGNORECASE)

_COMMENT_LINE = re.compile(r"\s*<!--(.*?)-->\s*")
# Other tags are how people structure a prompt.
_TOOL_TAG = re.compile(r"\s*<(/?(?:laravel-boost-guidelines|claude-mem-context))>\s*")
_OPENERS, _CLOSERS = {"start", "begin"}, {"end", "stop"}
# Marks that set apart what people write, or that only instruct a formatter.
_NOT_A_TOOL = {"manual", "custom", "user", "prettier", "markdownlint"}


@dataclass(frozen=True)
class Generated:
    sources: tuple[str, ...]  # The files and folders that it names, as it spells them.


@dataclass(frozen=True)
class ManagedBlock:
    start: int  # Lines count from 0, and both marks are inside.
    end: int
    mark: str

    def overlaps(self, start: int, end: int) -> bool:
        return start < self.end and self.start < end


@lru_cache(maxsize=256)
def generated(file: RepoFile) -> Generated | None:
    """Reads the notice by which a file says that all of it is generated."""
    document = Document(file.text)
    managed = managed_blocks(document)
    head = [
        (block.kind == "html_block", "\n".join(document.lines[block.start : block.end]))
        for block in document.blocks[:HEAD_BLOCKS]
        if block.kind in ("html_block", "paragraph_open", "blockquote_open", "heading_open")
        and not any(each.overlaps(block.start, block.end) for each in managed)
    ]
    head += [(True, line) for line in document.lines[: document.body_start] if line.startswith("#")]
    notices = [text for is_comment, text in head if _is_notice(text, is_comment)]
    from_ruler = [
        match[1]
        for number, line in enumerate(document.lines)
        if (match := _RULER_SOURCE.match(line)) and number not in document.code_lines
    ]
    if not (notices or from_ruler):
        return None
    told = [*notices, *(text for _, text in head if re.search(r"\bsources?:", text, re.IGNORECASE))]
    names = dict.fromkeys([*from_ruler, *_PATH.findall(_FURTHER_READING.sub("", "\n".join(told)))])
    return Generated(tuple(name for name in names if name not in (file.path, posixpath.basename(file.path))))


def managed_blocks(document: Document) -> list[ManagedBlock]:
    """Pairs marks such as `<!-- BEGIN:tool -->` and `<!-- END:tool -->`, or `<!-- tool -->` and `<!-- /tool -->`."""
    blocks = []
    opened: dict[str, int] = {}
    for number, name, closes in _marks(document):
        if not closes:
            opened.setdefault(name, number)
        elif name in opened:
            start = opened.pop(name)
            blocks.append(ManagedBlock(start, number + 1, document.lines[start].strip()))
    return blocks


def _marks(document: Document) -> Iterator[tuple[int, str, bool]]:
    """Yields each mark's line, the first word of its name, and whether it closes a block."""
    for number, line in enumerate(document.lines):
        match = _COMMENT_LINE.fullmatch(line) or _TOOL_TAG.fullmatch(line)
        if match is None or number in document.code_lines:
            continue
        words = re.findall(r"[^\W_]+", match[1].lower())
        names = [word for word in words if word not in _OPENERS | _CLOSERS] or [""]
        closes = match[1].lstrip().startswith("/") or (not _OPENERS & {*words} and bool(_CLOSERS & {*words}))
        if names[0] not in _NOT_A_TOOL and (closes or _OPENERS & {*words} or len(match[1].split()) == 1):
            yield number, names[0], closes


def _is_notice(text: str, is_comment: bool) -> bool:
    """Prose has to say more than a comment does, since it often speaks of other generated files."""
    words = " ".join(re.sub(r"[*_`]", "", text).lower().split())
    if _INVITES_EDITS.search(words):
        return False
    if is_comment and not words.startswith(("<details", "<div", "<p")):
        return bool(_NOTICE.search(words) or _FORBIDS_EDITS_HERE.search(words))
    return bool(_IS_GENERATED.search(words) or (_NOTICE.search(words) and _FORBIDS_EDITS.search(words)))

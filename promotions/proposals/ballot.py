"""Reads what people ticked, edited and commanded in a promotion discussion."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest

from feedback.github import WholeDiscussion
from feedback.records import Author, CommentRecord
from feedback.text.html import drop_comments
from feedback.text.markdown import BlockKind, split_blocks, split_code_spans
from feedback.text.tags import is_written_by_precedent
from promotions.rulefiles.targets import TARGETS

DEFAULT_TARGET = "agents"
UNWRITTEN = {"rule": "", "target": DEFAULT_TARGET, "custom_path": ""}  # The proposal of a bare discussion.
_KEYS = {target.label.casefold(): key for key, target in TARGETS.items()}
_HEADING = re.compile(r" {0,3}##[ \t]+(.*)")
_BOX = re.compile(r" {0,3}[-*+] {1,4}\[ ?([xX ]?) ?\] +(.*)")
_LABEL_END = re.compile(r" (?:--|[–—])(?: |$)")
_PROMPT = re.compile(r"\*\*.{1,120}|#{3,6} .{1,120}|.{1,120}:")  # When it stands right above the boxes.
_PLACEHOLDER = re.compile(r"_[^_].*_|\*[^*].*\*")
_SET_APART = "\0"  # Stands for a code block or a quotation.
_COMMAND = re.compile(r" {0,3}/(approve|reject)(?![\w/-])[ :,.!]*(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Ballot:
    rule: str  # Empty while the placeholder stands.
    targets: tuple[str, ...]
    custom_path: str
    approves: bool
    rejects: bool
    has_blocks: bool  # The rule holds a code block or a quotation, which one line cannot carry.

    @property
    def target(self) -> str:
        return self.targets[0] if self.targets else DEFAULT_TARGET

    @property
    def ticks(self) -> tuple[bool, bool]:
        return self.approves, self.rejects

    @property
    def proposal(self) -> dict[str, str]:
        return {"rule": self.rule, "target": self.target, "custom_path": self.custom_path}


@dataclass(frozen=True)
class Command:
    comment: CommentRecord
    approves: bool
    reason: str


def read_ballot(body: str) -> Ballot:
    sections = _sections(body)
    proposed = sections.get("proposed promotion", [])
    # Loreli's layout is not ours to fix, so a target counts under any heading but the evidence's.
    ticked = dict(_ticked(line for name, lines in sections.items() if name != "pattern" for line in lines))
    decided = dict(_ticked(sections.get("decision", [])))
    custom = re.search(r"`([^`]+)`", ticked.get(TARGETS["custom"].label.casefold(), ""))
    return Ballot(
        rule=_rule(proposed),
        targets=tuple(_KEYS[label] for label in ticked if label in _KEYS),
        custom_path=custom[1] if custom else "",
        approves="approve" in decided,
        rejects="reject" in decided,
        has_blocks=_SET_APART in proposed,
    )


def commands_in(comments: Iterable[CommentRecord], after_id: int = 0) -> list[Command]:
    """Finds the commands. Each starts a line of its own, and one that is quoted, fenced or hidden does not count."""
    commands = []
    for comment in comments:
        if comment.github_id > after_id and not (comment.is_minimized or is_written_by_precedent(comment.body)):
            for line in _live_lines(comment.body):
                if found := _COMMAND.fullmatch(line):
                    commands.append(Command(comment, found[1].lower() == "approve", found[2].strip()))
    return commands


def last_editors(discussion: WholeDiscussion, part: Callable[[Ballot], object]) -> list[Author] | None:
    """Lists who may have given a part of the ballot its value: nobody if it is unchanged, and None if unknown."""
    edits = discussion.edits
    if not discussion.are_edits_complete:
        return None
    values = [None if edit.text is None else part(read_ballot(edit.text)) for edit in edits]
    current = part(read_ballot(discussion.record.body))
    if edits and (None in values or values[-1] != current):
        # Revisions were deleted or are not whole bodies, so any editor could have done it.
        return [edit.editor for edit in edits]
    for index in range(len(edits) - 1, 0, -1):
        if values[index - 1] != current:
            return [edits[index].editor]
    return []


def ticked_at(discussion: WholeDiscussion) -> datetime:
    """Finds when the decision boxes got their ticks. Where revisions are missing, it gives the earliest time."""
    ballot = read_ballot(discussion.record.body)
    for index in range(len(discussion.edits) - 2, -1, -1):
        text = discussion.edits[index].text
        if text is not None and read_ballot(text).ticks != ballot.ticks:
            return discussion.edits[index + 1].edited_at
    return discussion.record.created_at


def _live_lines(body: str) -> Iterator[str]:
    for block in split_blocks(body):
        if block.kind is BlockKind.PROSE:
            yield from (line.rstrip() for line in drop_comments(block.text).splitlines())
        else:
            yield _SET_APART


def _sections(body: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in _live_lines(body):
        if heading := _HEADING.fullmatch(line):
            # Of two headings alike the later is the real one: evidence comes first, and is other people's text.
            lines = sections[heading[1].strip(" #").casefold()] = []
        else:
            lines.append(line)
    return sections


def _ticked(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    for line in lines:
        if (box := _BOX.fullmatch(line)) and box[1].strip():
            label, *use = _LABEL_END.split(box[2], maxsplit=1)
            yield label.strip("*` ").casefold(), "".join(use)


def _rule(lines: Iterable[str]) -> str:
    written = [line for line in lines if line.strip(" -\t") and line != _SET_APART]
    kept = [
        line.strip()
        for line, below in zip_longest(written, written[1:], fillvalue="")
        if not (_BOX.fullmatch(line) or (_PROMPT.fullmatch(line) and _BOX.fullmatch(below)))
    ]
    if all(map(_PLACEHOLDER.fullmatch, kept)):
        return ""
    text = " ".join(" ".join(kept).replace("\u200b", "").split())
    unescaped = (
        piece if is_code else re.sub(r"\\([*~|\\_])", r"\1", piece) for piece, is_code in split_code_spans(text)
    )
    return "".join(unescaped)

"""The section that holds our rules. Taking out the last rule undoes exactly what adding the first one did."""

import re

from promotions.rulefiles.document import Block, Document
from promotions.rulefiles.records import Rule, RuleFileError
from promotions.rulefiles.wording import rule_lines

TITLE = "Rules from code review"
# The second mark says that the file came with the section, and so may go with it.
SECTION_HEADING = f"## {TITLE} <!-- precedent:section -->"
FILE_HEADING = f"# {TITLE} <!-- precedent:file -->"
_MARK = re.compile(r"<!-- precedent:(section|file) -->")


def new_file(front_matter: list[str], rule: Rule, with_scope: bool) -> str:
    return "\n".join([*front_matter, FILE_HEADING, "", *rule_lines(rule, "- ", with_scope), ""])


def with_rule(document: Document, rule: Rule) -> str:
    heading = next((block for block in document.blocks if _mark_of(document, block)), None)
    if heading is None:
        return _with_new_section(document, rule)
    lists = [block for block in _blocks_under(document, heading) if block.kind == "bullet_list_open"]
    if lists:
        position = document.end_of_text(lists[-1].end)
        lines = rule_lines(rule, f"{lists[-1].markup} ", with_scope=True)
    else:
        position = heading.end
        lines = ["", *rule_lines(rule, "- ", with_scope=True)]
    return document.with_lines(position, position, lines)


def without_lines(document: Document, start: int, end: int) -> str | None:
    """Returns the text without a rule's lines, and without our heading or our file if nothing else needs them."""
    heading = _heading_emptied_by(document, start, end)
    if heading is None:
        if start > 0 and document.is_blank(start - 1) and document.is_blank(end):
            start -= 1
        return document.with_lines(start, end, [])
    if _mark_of(document, heading) == "file":
        is_first = document.end_of_text(heading.start) <= document.body_start
        if is_first and document.end_of_text(len(document.lines)) <= end:
            return None
        if heading.start == 0 and document.is_blank(end):
            end += 1
    has_gap_above = heading.start > 0 and document.is_blank(heading.start - 1)
    return document.with_lines(heading.start - has_gap_above, end, [])


def _with_new_section(document: Document, rule: Rule) -> str:
    unclosed = document.unclosed_block
    if unclosed and document.lines[unclosed.start].startswith("  "):  # It would become part of our bullet.
        raise RuleFileError(f"The block that opens on line {unclosed.start + 1} is never closed. Close it first.")
    position = document.end_of_text(unclosed.start if unclosed else len(document.lines))
    bullet = next((block.markup for block in document.blocks if block.kind == "bullet_list_open"), "-")
    lines = [SECTION_HEADING, "", *rule_lines(rule, f"{bullet} ", with_scope=True)]
    return document.with_lines(position, position, ["", *lines] if position else lines)


def _mark_of(document: Document, block: Block) -> str:
    match = _MARK.search(document.lines[block.start]) if block.kind == "heading_open" else None
    return match[1] if match else ""


def _blocks_under(document: Document, heading: Block) -> list[Block]:
    blocks = []
    for block in document.blocks[document.blocks.index(heading) + 1 :]:
        if block.kind == "heading_open" or block == document.unclosed_block:
            break
        blocks.append(block)
    return blocks


def _heading_emptied_by(document: Document, start: int, end: int) -> Block | None:
    for heading in document.blocks:
        if _mark_of(document, heading) and heading.end == document.end_of_text(start):
            blocks = _blocks_under(document, heading)
            return heading if blocks and document.end_of_text(blocks[-1].end) <= end else None
    return None

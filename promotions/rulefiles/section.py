"""The sections that hold our rules. Taking out the last rule undoes exactly what adding the first one did."""

import re

from promotions.rulefiles.document import Document, DocumentBlock
from promotions.rulefiles.ownership import managed_blocks
from promotions.rulefiles.records import Addition, Rule, RuleFileError
from promotions.rulefiles.wording import heading_text, rule_lines

TITLE = "Rules from code review"
# A mark says that the heading came with a rule, and so may go with it. The second says that of the whole file.
SECTION_HEADING = f"## {TITLE} <!-- precedent:section -->"
FILE_HEADING = f"# {TITLE} <!-- precedent:file -->"
_MARK = re.compile(r"<!-- precedent:(section|file|heading) -->")


def new_file(front_matter: list[str], rule: Rule, with_scope: bool) -> str:
    named = [heading_line(rule), ""] if _is_named(rule) else []
    return "\n".join([*front_matter, FILE_HEADING, "", *named, *rule_lines(rule, "- ", with_scope), ""])


def heading_line(rule: Rule) -> str:
    """Writes the heading that the rule gets in a file which has none for it."""
    return f"## {heading_text(rule.heading)} <!-- precedent:heading -->" if _is_named(rule) else SECTION_HEADING


def headings_of(document: Document) -> list[DocumentBlock]:
    """Lists the headings that a rule can go under."""
    managed = managed_blocks(document)
    headings = (block for block in document.blocks if block.kind == "heading_open")
    return [each for each in headings if not any(block.overlaps(each.start, each.end) for block in managed)]


def title_of(document: Document, heading: DocumentBlock) -> str:
    line = re.sub(r"<!--.*?-->", "", document.lines[heading.start])
    return " ".join(re.sub(r"^\s*#+\s|\s#+\s*$", " ", line).split())


def heading_for(document: Document, rule: Rule) -> DocumentBlock | None:
    """Finds the heading that the rule names, whoever wrote it, or else our own, even if renamed or unmarked."""
    headings = headings_of(document)
    if _is_named(rule):
        ours, titles = [], {rule.heading.casefold(), heading_text(rule.heading).casefold()}
    else:
        ours, titles = [each for each in headings if _mark_of(document, each) in ("section", "file")], {TITLE.lower()}
    return next(iter(ours or [each for each in headings if title_of(document, each).casefold() in titles]), None)


def addition_of(before: str | None, rule: Rule) -> Addition:
    document = Document(FILE_HEADING if before is None else before)
    heading = heading_for(document, rule)
    line = FILE_HEADING if before is None and heading else heading_line(rule)
    title = title_of(document, heading) if heading else heading_text(rule.heading) or TITLE
    return Addition("\n".join(rule_lines(rule, "- ", with_scope=True)), title, line, starts_section=heading is None)


def with_rule(document: Document, rule: Rule) -> str:
    heading = heading_for(document, rule)
    if heading is None:
        return _with_new_section(document, rule)
    blocks = _blocks_under(document, heading)
    if lists := [block for block in blocks if block.kind == "bullet_list_open"]:
        position = document.end_of_text(lists[-1].end)
        lines = rule_lines(rule, f"{lists[-1].markup} ", with_scope=True)
    else:
        # What a person wrote under their own heading introduces the list.
        position = document.end_of_text(blocks[-1].end) if blocks and not _mark_of(document, heading) else heading.end
        lines = ["", *rule_lines(rule, "- ", with_scope=True)]
    return document.with_lines(position, position, lines)


def without_lines(document: Document, start: int, end: int) -> str | None:
    """Returns the text without a rule's lines, and without our headings or our file if nothing else needs them."""
    heading = _heading_emptied_by(document, start, end)
    if heading is None:
        if start > 0 and document.is_blank(start - 1) and document.is_blank(end):
            start -= 1
        return document.with_lines(start, end, [])
    if _mark_of(document, heading) == "heading":
        above = _heading_above(document, heading.start)
        if above and _mark_of(document, above) == "file" and not _has_named_heading_from(document, end):
            heading = above
    if _mark_of(document, heading) == "file":
        is_first = document.end_of_text(heading.start) <= document.body_start
        if is_first and document.end_of_text(len(document.lines)) <= end:
            return None
    if heading.start == 0 and document.is_blank(end) and document.end_of_text(len(document.lines)) > end:
        end += 1
    has_gap_above = heading.start > 0 and document.is_blank(heading.start - 1)
    return document.with_lines(heading.start - has_gap_above, end, [])


def _is_named(rule: Rule) -> bool:
    return heading_text(rule.heading).casefold() not in ("", TITLE.casefold())


def _with_new_section(document: Document, rule: Rule) -> str:
    unclosed = document.unclosed_block
    if unclosed and document.lines[unclosed.start].startswith("  "):  # It would become part of our bullet.
        raise RuleFileError(f"The block that opens on line {unclosed.start + 1} is never closed. Close it first.")
    position = document.end_of_text(unclosed.start if unclosed else len(document.lines))
    bullet = next((block.markup for block in document.blocks if block.kind == "bullet_list_open"), "-")
    lines = [heading_line(rule), "", *rule_lines(rule, f"{bullet} ", with_scope=True)]
    return document.with_lines(position, position, ["", *lines] if position else lines)


def _mark_of(document: Document, block: DocumentBlock) -> str:
    match = _MARK.search(document.lines[block.start]) if block.kind == "heading_open" else None
    return match[1] if match else ""


def _blocks_under(document: Document, heading: DocumentBlock) -> list[DocumentBlock]:
    blocks, managed = [], managed_blocks(document)
    for block in document.blocks[document.blocks.index(heading) + 1 :]:
        is_managed = any(each.overlaps(block.start, block.end) for each in managed)
        if block.kind == "heading_open" or block == document.unclosed_block or is_managed:
            break
        blocks.append(block)
    return blocks


def _heading_above(document: Document, line: int) -> DocumentBlock | None:
    """Finds our heading, if only blank lines stand between it and this line."""
    ours = (heading for heading in document.blocks if _mark_of(document, heading))
    return next((heading for heading in ours if heading.end == document.end_of_text(line)), None)


def _has_named_heading_from(document: Document, line: int) -> bool:
    return any(block.start >= line and _mark_of(document, block) == "heading" for block in document.blocks)


def _heading_emptied_by(document: Document, start: int, end: int) -> DocumentBlock | None:
    heading = _heading_above(document, start)
    if heading is None or (_mark_of(document, heading) == "file" and _has_named_heading_from(document, end)):
        return None
    blocks = _blocks_under(document, heading)
    return heading if blocks and document.end_of_text(blocks[-1].end) <= end else None

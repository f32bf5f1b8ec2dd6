"""Reads the findings in a review bot's summary. Most of a summary retells the PR, and that is not feedback."""

import re
from collections.abc import Iterator
from dataclasses import replace
from textwrap import dedent

from feedback.text.bots import is_labelled, read_finding
from feedback.text.chatter import asks_for_something, drop_chatter
from feedback.text.findings import Finding
from feedback.text.html import drop_comments, drop_elements
from feedback.text.markdown import BlockKind, code_block, normalise, prose_of, split_blocks

_MOST_FINDINGS = 200  # Far beyond any real summary; each is compared with all the others.

_FOLD_OR_LINE_RANGE = re.compile(r"<summary>([^<>\n]{1,300}) \(\d++\)</summary>|^`\d++(?:-\d++)?`: ", re.MULTILINE)
_KEPT_FOLDS = {
    "nitpick comments": "nit",
    "outside diff range": "",
    "minor comments": "minor",
    "major comments": "major",
}
_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)

# A line that holds a place in the code and little else: "**a.py:7**", "1. `a.py`, line 7 ([link](…))", a permalink.
_PLACE = re.compile(
    r"(?:\d{1,3}[.)] |[-*] |#{2,6} )?(?:https://\S{1,200}?/blob/\w++/(?P<linked>[^\s#]++)#L[\dL-]++"
    r"|\[?[*`]{1,3}+(?P<path>[^*`:\n]{1,300}+)[*`]{0,3}+(?:(?::|,? \(?lines? )(?P<line>[\d-]++)[*`)]{0,3}+)?"
    r"(?:\]\(\S++| \(\[\w++\]\(\S++)?)(?::? *+$|: (?P<text>.++))"
)
_FILE_NAME = re.compile(r"\S*[./]\w\S*")
_COUNTED_COMMENTS = re.compile(r"\b(?:comments?|findings?)\b.{0,60}\(\d++\)", re.IGNORECASE)
_END_OF_FINDING = re.compile(r"</?details|#{1,6} |<h\d|-{3,}+ *+$|[-*] \*\*[^*]{1,40}:\*\* |\*\*[^*]{1,40}\(\d++\)\*\*")
_STATUS_DOT = re.compile(r"^(#{1,6} )[^\w\s*`<!\[]{1,3} ", re.MULTILINE)

_HEADING = re.compile(r"\*\*[^*]{1,80}+\*\*:?$|[^-*\d\s].{0,120}:$")
_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)]) ++")
_NUMBERED_TITLE = re.compile(r"(?:#{2,6} |\*\*)(?:\W{1,3} )?\d{1,3}[.)] ")
_PROBLEMS = re.compile(
    r"\b(?:issues|findings|suggestions|concerns|problems|bugs|feedback|recommendations|nits|nitpicks|must fix)\b",
    re.IGNORECASE,
)
_NO_PROBLEMS = re.compile(r"\b(?:no|positive|fixed|resolved|addressed|linked|related)\b", re.IGNORECASE)
_ALL_IS_WELL = re.compile(r"✅|(?:none|n/a)\b|no [\w ]{0,30}(?:issues|concerns|problems)", re.IGNORECASE)
_LAYOUT = re.compile(r"^(?:#{1,6} |\||\*\*[^*\n]++\*\*:?$)|<(?:details|table|h\d)|<!--", re.MULTILINE)
_ABOUT_THE_REVIEW = re.compile(
    r"\b(?:this (?:pr|pull request)|(?:i|we)(?:'ve| have)? reviewed|rate limit|usage limit|review (?:skipped|triggered)"
    r"|unable to review|able to review|no (?:new )?(?:issues|bugs|comments))\b",
    re.IGNORECASE,
)


def read_summary(body: str) -> list[Finding]:
    body = normalise(body)
    findings = list(_folded_findings(body))
    if not findings:
        placed, rest = _placed_findings(body)
        findings = [*placed, *_listed_findings(rest)] or _lone_finding(body)
    return [finding for finding in findings if finding.text][:_MOST_FINDINGS]


def _folded_findings(body: str) -> Iterator[Finding]:
    """CodeRabbit folds findings by kind and then by file, and opens each with its line range."""
    severity: str | None = None  # None inside a fold that holds praise, repeats or settings.
    path = ""
    pieces = _FOLD_OR_LINE_RANGE.split(_QUOTE_MARK.sub("", body))
    for title, text in zip(pieces[1::2], pieces[2::2], strict=True):
        if title is None and severity is not None:
            finding = read_finding(text.partition("</blockquote>")[0])
            yield replace(finding, severity=finding.severity or severity, path=path)
        elif title and " " in title:
            severity = next((grade for fold, grade in _KEPT_FOLDS.items() if fold in title.lower()), None)
        elif title:
            path = title


def _placed_findings(body: str) -> tuple[list[Finding], str]:
    """Returns the findings that each stand under their place in the code, folded away or not, and the other prose.

    A file without a line number opens one only under a title that counts comments, since overviews list files too.
    """
    found: list[tuple[str, list[str]]] = []
    rest: list[str] = []
    lines = rest
    depth = 0  # Of the folds that are open.
    counted_at: int | None = None  # The depth of the title that counts comments, while it applies.
    for block in split_blocks(body.replace("\u200b", "")):
        if block.language == "suggestion":
            lines.append(code_block(block.text, "suggestion"))
        for line in block.text.split("\n") if block.kind is BlockKind.PROSE else ():
            place = _PLACE.match(line)
            path = (place["linked"] or place["path"]) if place else ""
            is_sure = place and (place["linked"] or place["line"]) and not place["text"]
            if place and (is_sure or (counted_at is not None and _FILE_NAME.fullmatch(path))):
                lines = [place["text"] or ""]
                found.append((path, lines))
                continue
            if _END_OF_FINDING.match(line):
                lines = rest
            depth += line.count("<details") - line.count("</details")
            if lines is rest and _COUNTED_COMMENTS.search(line):
                counted_at = depth
            elif line.startswith("#") or depth < (counted_at or 0):
                counted_at = None
            lines.append(line)
    texts = [(path, dedent("\n".join(lines)).strip().removeprefix("* ")) for path, lines in found]
    return [replace(read_finding(text), path=path) for path, text in texts], "\n".join(rest)


def _listed_findings(body: str) -> Iterator[Finding]:
    for heading, item in _items(body):
        lists_problems = _PROBLEMS.search(heading) and not _NO_PROBLEMS.search(heading)
        finding = read_finding(item)
        if (lists_problems or finding.severity) and drop_chatter(finding.text) and not _ALL_IS_WELL.match(finding.text):
            yield finding


def _items(body: str) -> list[tuple[str, str]]:
    """Each top-level list item or numbered section, with the heading that it stands under."""
    items: list[tuple[str, list[str]]] = []
    heading = ""
    in_section = in_item = False
    for line in drop_elements(drop_comments(prose_of(body)), "details").split("\n"):
        if _NUMBERED_TITLE.match(line):
            items.append((heading, [line]))
            in_section = True
        elif line.startswith("#") or (not in_section and _HEADING.match(line.rstrip())):
            heading = line
            in_section = in_item = False
        elif not in_section and (mark := _ITEM.match(line)):
            items.append((heading, [line[mark.end() :]]))
            in_item = True
        elif in_section or (in_item and line[:1] in ("", " ", "\t")):
            items[-1][1].append(line)
        else:
            in_item = False
    return [(heading, "\n".join(lines)) for heading, lines in items]


def _lone_finding(body: str) -> list[Finding]:
    """A body that is one labelled finding, or a few plain sentences that ask for something."""
    finding = read_finding(body)
    # The colour of a heading is the verdict on the PR, and a severity inside a fold belongs to what is in there.
    if is_labelled(_STATUS_DOT.sub(r"\1", drop_elements(body, "details", "table"))):
        return [finding]
    if _LAYOUT.search(body):
        return []
    text = drop_chatter("\n".join(line for line in finding.text.split("\n") if not _ABOUT_THE_REVIEW.search(line)))
    return [replace(finding, text=text)] if asks_for_something(text) else []

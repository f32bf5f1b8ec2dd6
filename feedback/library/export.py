"""The library as one Markdown document, in which nobody's words can act."""

import re
from collections.abc import Callable, Sequence

from feedback.library.listing import Row
from feedback.text.cleaning import clean
from feedback.text.html import drop_comments
from feedback.text.markdown import BlockKind, code_block, split_blocks
from feedback.text.quoting import inert_line

LONGEST_TITLE = 400
LONGEST_LINE = 8000
_LIST_MARK = re.compile(r" *(?:[-*+]|[0-9]{1,9}[.)]) ")
_PLAIN_URL = re.compile(r"https?://[\w./#?=&%:-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def as_markdown(rows: Sequence[Row]) -> str:
    """Writes entries, as `full_rows` gives them, in the order in which they come."""
    titles = {row["id"]: row["title"] for row in rows}
    blocks = ["# Review library", *(block for row in rows for block in _entry(row, titles))]
    return "\n\n".join(blocks if rows else [*blocks, "No entries."]) + "\n"


def _entry(row: Row, titles: dict[int, str]) -> list[str]:
    place = f"{row['path']}:{row['line']}" if row["path"] and row["line"] else row["path"]
    facts = {
        "Room": row["room"].capitalize(),
        "Participants": ", ".join(row["participants"]),
        "Category": row["category"],
        "Severity": row["severity"],
        "File": place,
        "Tags": ", ".join(row["tags"]),
        "Score": str(row["score"]),
    }
    lines = [f"- Source: {_source(row)}, {row['date'][:10]}"]
    lines += [f"- {name}: {inert_line(value, LONGEST_TITLE)}" for name, value in facts.items() if value]
    lines += [
        f"- {'Contradicts' if link['contradicts'] else 'Related'}: {inert_line(titles[link['id']], LONGEST_TITLE)}"
        for link in row["related"]
        if link["id"] in titles
    ]
    blocks = [f"## {inert_line(row['title'], LONGEST_TITLE)}", _quote(row["decision"]), "\n".join(lines)]
    if row["suggested_fix"].strip():
        blocks += ["Suggested fix:", _code_block(row["suggested_fix"])]
    # A decision leaves out its comment's longer code, so a comment that has any is shown even without replies.
    if len(row["discussion"]) > 1 or any(_has_code(each["body"]) for each in row["discussion"]):
        blocks.append("Discussion:")
        for each in row["discussion"]:
            author = inert_line(each["author"] or "A deleted account", LONGEST_TITLE)
            blocks += [f"{author} wrote:", _quote(each["body"], clean)]
    return blocks


def _has_code(body: str) -> bool:
    return any(block.kind is BlockKind.FENCE and block.language != "suggestion" for block in split_blocks(body))


def _quote(text: str, tidy: Callable[[str], str] = str) -> str:
    """Quotes Markdown with its paragraphs, lists and code. The rest of each line is tidied and made inert."""
    lines: list[str] = []
    for block in split_blocks(text):
        if block.kind is BlockKind.FENCE:
            lines += _code_block(block.text, block.language).split("\n")
        elif block.kind is BlockKind.QUOTE:
            lines += [f"> {inert_line(tidy(block.text), LONGEST_LINE)}", ""]
        else:
            for line in drop_comments(block.text).split("\n"):
                mark = found[0] if (found := _LIST_MARK.match(line)) else ""
                lines.append(mark + inert_line(tidy(line[len(mark) :]), LONGEST_LINE))
    return "\n".join(f"> {line}".rstrip() for line in lines)


def _source(row: Row) -> str:
    name = inert_line(f"{row['repository']}, PR {row['pr']}", LONGEST_TITLE)
    return f"[{name}]({row['url']})" if _PLAIN_URL.fullmatch(row["url"]) else name


def _code_block(code: str, language: str = "") -> str:
    # Pasted into a review, a suggestion block would offer to change the code.
    label = language if language.isalnum() and language != "suggestion" else ""
    return code_block(_CONTROL.sub("", code), label)

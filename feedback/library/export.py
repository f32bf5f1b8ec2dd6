"""The library as one Markdown document, in which nobody's words can act."""

import re
from collections.abc import Sequence

from feedback.library.listing import Row
from feedback.models.library import Room
from feedback.text.cleaning import clean
from feedback.text.markdown import fence_for
from feedback.text.quoting import inert_line

LONGEST_TITLE = 400
LONGEST_DECISION = 8000
LONGEST_REPLY = 600
_PLAIN_URL = re.compile(r"https?://[\w./#?=&%:-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def as_markdown(rows: Sequence[Row]) -> str:
    """Takes `full_rows`."""
    titles = {row["id"]: row["title"] for row in rows}
    blocks = ["# Review library"]
    for room in Room:
        if inside := [row for row in rows if row["room"] == room]:
            blocks += [f"## {room.capitalize()}", *(block for row in inside for block in _entry(row, titles))]
    return "\n\n".join(blocks if rows else [*blocks, "No entries."]) + "\n"


def _entry(row: Row, titles: dict[int, str]) -> list[str]:
    place = f"{row['path']}:{row['line']}" if row["path"] and row["line"] else row["path"]
    facts = {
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
    blocks = [f"### {inert_line(row['title'], LONGEST_TITLE)}", f"> {inert_line(row['decision'], LONGEST_DECISION)}"]
    blocks.append("\n".join(lines))
    if row["suggested_fix"].strip():
        blocks += ["Suggested fix:", _code_block(row["suggested_fix"])]
    if len(row["discussion"]) > 1:
        said = (f"{each['author'] or 'A deleted account'}: {clean(each['body'])}" for each in row["discussion"])
        blocks += ["Discussion:", "\n".join(f"- {inert_line(line, LONGEST_REPLY)}" for line in said)]
    return blocks


def _source(row: Row) -> str:
    name = inert_line(f"{row['repository']}, PR {row['pr']}", LONGEST_TITLE)
    return f"[{name}]({row['url']})" if _PLAIN_URL.fullmatch(row["url"]) else name


def _code_block(code: str) -> str:
    shown = _CONTROL.sub("", code)
    fence = fence_for(shown)
    return f"{fence}\n{shown}\n{fence}"

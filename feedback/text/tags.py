"""The hidden tags that Loreli and Precedent leave in a body, such as `<!-- loreli:feedback category="testing" -->`."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from feedback.categories import CATEGORIES
from feedback.text.html import drop_elements, hidden_comments
from feedback.text.markdown import BlockKind, split_blocks, split_code_spans

SOURCE_PR = "pr"
SOURCE_PLAN = "plan"
UNKNOWN_PROVIDER = "unknown"
UNSTATED_CONFIDENCE = 0.5

_TAG_NAME = re.compile(r"<!--\s*+([\w:-]+?)(?=\s|-->)")
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_INDENTED_CODE = re.compile(r"(?:\A|\n\n)(?:(?: {4}|\t)[^\n]*+(?:\n(?= {4}|\t))?)++")
_PROVIDER = re.compile(r"[a-z0-9][a-z0-9._-]{0,39}")


@dataclass(frozen=True, slots=True)
class FeedbackTag:
    category: str
    confidence: float
    provider: str
    source: str  # Empty when the tag names neither "pr" nor "plan".


def read_tags(body: str | None, name: str) -> list[dict[str, str]]:
    """The attributes of each `<!-- loreli:NAME ... -->` that is not quoted or shown as code."""
    return list(_attributes_of(body, f"loreli:{name}"))


def is_written_by_precedent(body: str | None) -> bool:
    return any(True for name in ("precedent:write", "precedent:review") for _ in _attributes_of(body, name))


def parse_tags(body: str | None) -> list[FeedbackTag]:
    """A tag with an unknown category is ignored; any other bad attribute is repaired."""
    tags = []
    for attributes in read_tags(body, "feedback"):
        values = {name: value.strip().lower() for name, value in attributes.items()}
        if values.get("category") not in CATEGORIES:
            continue
        source = values.get("source", "")
        tag = FeedbackTag(
            category=values["category"],
            confidence=_confidence(values.get("confidence", "")),
            provider=_provider(values.get("provider", "")),
            source=source if source in (SOURCE_PR, SOURCE_PLAN) else "",
        )
        tags.append(tag)
    return tags


def format_tag(category: str, confidence: float, provider: str, source: str, *, review_id: int | None = None) -> str:
    """The review's id goes in a comment of its own, which leaves the tag exactly as Loreli writes it."""
    if category not in CATEGORIES:
        raise ValueError(f"A tag cannot have the category {category!r}.")
    if source not in (SOURCE_PR, SOURCE_PLAN):
        raise ValueError(f"A tag's source is {SOURCE_PR!r} or {SOURCE_PLAN!r}, not {source!r}.")
    tag = (
        f'<!-- loreli:feedback category="{category}" confidence="{_confidence(confidence):.2f}" '
        f'provider="{_provider(provider.lower())}" source="{source}" -->'
    )
    return tag if review_id is None else f'{tag}\n<!-- precedent:review id="{review_id:d}" -->'


def _attributes_of(body: str | None, full_name: str) -> Iterator[dict[str, str]]:
    if not body or full_name not in body:
        return
    text = _live_text(body)
    for start, end in hidden_comments(text):
        name = _TAG_NAME.match(text, start, end)
        if name and name[1] == full_name:
            attributes: dict[str, str] = {}
            for key, double_quoted, single_quoted, bare in _ATTRIBUTE.findall(text, name.end(), end - len("-->")):
                attributes.setdefault(key.lower(), double_quoted or single_quoted or bare)
            yield attributes


def _live_text(body: str) -> str:
    prose = "\n\n".join(block.text for block in split_blocks(body) if block.kind is BlockKind.PROSE)
    pieces = split_code_spans(_INDENTED_CODE.sub("\n\n", prose))
    return drop_elements("".join(" " if is_code else piece for piece, is_code in pieces), "blockquote")


def _confidence(value: str | float) -> float:
    try:
        number = float(value)
    except ValueError:
        return UNSTATED_CONFIDENCE
    return min(max(0.0, number), 1.0) if math.isfinite(number) else UNSTATED_CONFIDENCE


def _provider(value: str) -> str:
    return value if _PROVIDER.fullmatch(value) and "--" not in value else UNKNOWN_PROVIDER

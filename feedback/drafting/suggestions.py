"""What the suggestion blocks in a pattern's evidence change."""

import re
from dataclasses import dataclass
from textwrap import dedent

from feedback.markers import MarkerRecord
from feedback.text.changes import MAX_CHARACTERS, SMALL_EDIT
from feedback.text.english import FUNCTION_WORDS

MAX_EXAMPLE_LINES = 8
MAX_EXAMPLE_CHARACTERS = 500
# A setting with its value, a qualified name or call, or a comparison.
_TOKEN = re.compile(
    r"(?<![\w.'\"])[A-Za-z_](?:[\w.]{0,60} ?= ?(?:[Tt]rue|[Ff]alse)\b|\w{0,60}(?:(?:\.|::?)\w{1,60}){0,4}\(?)|[=!]==?"
)


@dataclass(frozen=True, slots=True)
class DraftExample:
    before: str
    after: str
    path: str


@dataclass(frozen=True, slots=True)
class Suggestion:
    marker: MarkerRecord
    removed: tuple[str, ...]
    added: tuple[str, ...]

    @property
    def is_small(self) -> bool:
        """A larger one is a rewrite, which shows other things besides the request."""
        return len(self.removed + self.added) <= SMALL_EDIT

    def wordings(self) -> list[str]:
        """What it may be asking for. In a rewrite, only the first new call can be told to stand in for an old one."""
        added, removed = (
            list(side) if self.is_small else list(filter(_is_call, side))[:1] for side in (self.added, self.removed)
        )
        if not self.marker.suggestion:
            return [f"Remove `{old}`." for old in filter(_is_call, removed)]
        pairs = [(new, old) for new in added for old in removed if _is_call(new) or not _is_call(old)]
        swaps = [f"Use `{new}` instead of `{old}`." for new, old in pairs if "=" not in new.strip("=!")]
        return swaps or [f"{'Set' if '=' in new else 'Use'} `{new}`." for new in added]


def _is_call(token: str) -> bool:
    return token.endswith("()")


def _tokens(code: str) -> list[str]:
    found = (token.replace("(", "()") for token in _TOKEN.findall(code))
    return [token for token in dict.fromkeys(found) if len(token) > 1 and token not in FUNCTION_WORDS]


def suggestion_of(marker: MarkerRecord) -> Suggestion | None:
    before, after = marker.code, marker.suggestion
    if after is None or before == after or max(len(before), len(after)) > MAX_CHARACTERS:
        return None
    old, new = _tokens(before), _tokens(after)
    return Suggestion(marker, tuple(t for t in old if t not in new), tuple(t for t in new if t not in old))


def example_of(suggestion: Suggestion) -> DraftExample | None:
    """The change without the indentation that both sides share, if it is short enough to take in at a glance."""
    marker = suggestion.marker
    sides = (marker.code, marker.suggestion or "")
    is_long = any(side.count("\n") >= MAX_EXAMPLE_LINES or len(side) > MAX_EXAMPLE_CHARACTERS for side in sides)
    if is_long or not marker.code.strip():
        return None
    lines = dedent("\n".join(sides)).split("\n")
    split = marker.code.count("\n") + 1
    before, after = "\n".join(lines[:split]), "\n".join(lines[split:])
    return DraftExample(before, after, marker.path) if before != after else None

"""What a suggestion changes, in any programming language."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from feedback.markers import MarkerRecord

MAX_CHARACTERS = 1500
MAX_CODE_CHARACTERS = 400
SMALL_EDIT = 8  # Tokens.

_TOKEN = re.compile(r"[^\W\d]\w*|\d+|[^\w\s]")
_COMMENT = re.compile(r"\s*+(?:#(?![a-z\[!])|//|/\*|\* |--|;;|<!--)")


@dataclass(frozen=True, slots=True)
class TokenChange:
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    summary: str = ""  # In a reviewer's words, when only layout or comments change.

    @property
    def is_small(self) -> bool:
        """The names in a larger edit say what the code does, not what was asked."""
        return len(self.added) + len(self.removed) <= SMALL_EDIT

    @property
    def is_layout(self) -> bool:
        return bool(self.summary) and not self.added and not self.removed

    @property
    def names(self) -> list[str]:
        return [token for token in self.added + self.removed if token.isidentifier()]

    @property
    def terms(self) -> list[str]:
        signed = [f"+{token}" for token in self.added] + [f"-{token}" for token in self.removed]
        return [*signed, self.summary] if self.summary else signed


def token_change(marker: MarkerRecord) -> TokenChange:
    if marker.suggestion is None:
        return TokenChange()
    before, after = marker.code[:MAX_CHARACTERS], marker.suggestion[:MAX_CHARACTERS]
    old, new = Counter(_TOKEN.findall(before)), Counter(_TOKEN.findall(after))
    return TokenChange(tuple(new - old), tuple(old - new), _summary(before.split("\n"), after.split("\n")))


def code_terms(code: str) -> list[str]:
    tokens = _TOKEN.findall(code[-MAX_CODE_CHARACTERS:])
    return tokens + [f"{first} {second}" for first, second in pairwise(tokens)]


def _squeezed(lines: list[str]) -> str:
    return "".join("".join(lines).split())


def _summary(before: list[str], after: list[str]) -> str:
    if _squeezed(before) == _squeezed(after):
        return _layout_summary(before, after)
    old_code, new_code = ([line for line in lines if not _COMMENT.match(line)] for lines in (before, after))
    if _squeezed(old_code) != _squeezed(new_code):
        return ""
    if new_code == after:
        return "remove redundant comment"
    return "add a comment" if old_code == before else ""


def _layout_summary(before: list[str], after: list[str]) -> str:
    if before == after:
        return ""
    old, new = ([line for line in lines if line.strip()] for lines in (before, after))
    if old == new:
        return "blank line"
    if [line.rstrip() for line in old] == [line.rstrip() for line in new]:
        return "trailing whitespace"
    if [line.strip() for line in old] == [line.strip() for line in new]:
        return "fix indentation"
    if len(old) == len(new):
        return "spacing around operators"
    return "wrap long line" if len(new) > len(old) else "join lines"

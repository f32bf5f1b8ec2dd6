"""What the suggestion blocks in a pattern's evidence change, and what those changes share."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import dedent

from feedback.markers import MarkerRecord
from feedback.text.credentials import mask_credentials
from feedback.text.requests.rewording import MAX_LENGTH, Wording

MAX_CODE = 1500
MAX_EXAMPLE_LINES = 8
MAX_EXAMPLE_CHARACTERS = 500
_TOKEN = re.compile(
    r"(?:[@$]|(?<=['\"])\.)?[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*|\d[\w.]*|[=!]==?|\?\?|\?\.|&&|\|\||\+\+|\+="
)
_SETTING = re.compile(r"\b[A-Za-z_][\w.-]* ?[=:] ?(?:true|false|True|False|None|null|nil|\d+)\b")
_COMMENT = re.compile(r"\s*(?:#\s|//|--|/\*|\*\s)")
# Words that come and go with any edit, in most languages.
_GLUE = frozenset(
    {"if", "else", "then", "end", "do", "for", "in", "and", "or", "the", "a", "an", "to", "of", "is", "it", "be", "as"}
    | {"return", "local", "function", "def", "self", "this", "0", "1", "that", "with", "on", "by", "are", "not"}
)


@dataclass(frozen=True, slots=True)
class Example:
    before: str
    after: str
    path: str


@dataclass(frozen=True, slots=True)
class Suggestion:
    marker: MarkerRecord
    before: str
    after: str
    removed: tuple[str, ...]
    added: tuple[str, ...]


def code_tokens(code: str) -> list[str]:
    code = code[:MAX_CODE]
    found = _SETTING.findall(code) + _TOKEN.findall(_SETTING.sub(" ", code))
    return [token for token in dict.fromkeys(found) if token not in _GLUE and 1 < len(token) <= 60]


def edit_of(marker: MarkerRecord) -> Suggestion | None:
    if marker.suggestion is None or max(len(marker.code), len(marker.suggestion)) > MAX_CODE:
        return None
    if marker.code == marker.suggestion:
        return None
    before, after = mask_credentials(marker.code), mask_credentials(marker.suggestion)
    old, new = code_tokens(before), code_tokens(after)
    removed = tuple(token for token in old if token not in new)
    added = tuple(token for token in new if token not in old)
    return Suggestion(marker, before, after, removed, added)


def _commonest(edits: Sequence[Suggestion], *, added: bool) -> tuple[str, list[Suggestion]]:
    """The token that the edits add, or remove, on most PRs, with the edits that do."""
    having: dict[str, list[Suggestion]] = defaultdict(list)
    for edit in edits:
        for token in edit.added if added else edit.removed:
            having[token].append(edit)
    if not having:
        return "", []
    # The contents of a string are more often the occasion of an edit than its point.
    return max(having.items(), key=lambda item: (_prs(item[1]) / (1 + item[0].startswith(".")), len(item[0])))


def _prs(edits: Sequence[Suggestion]) -> int:
    return len({edit.marker.number for edit in edits})


def layout_wording(edit: Suggestion) -> str:
    """The wording of an edit that is about layout and not about any name."""
    before, after = edit.before, edit.after
    old_lines, new_lines = before.split("\n"), after.split("\n")
    if before.split() == after.split():
        if [line.rstrip() for line in old_lines] == new_lines:
            return "Remove trailing whitespace."
        old_blanks, new_blanks = ([line.strip() for line in lines].count("") for lines in (old_lines, new_lines))
        if not after or new_blanks < old_blanks:
            return "Remove unnecessary blank lines."
        if new_blanks > old_blanks:
            return "Separate blocks with a blank line."
        if [line.strip() for line in old_lines] == [line.strip() for line in new_lines]:
            return "Match the indentation of the surrounding code."
    if "".join(before.split()) == "".join(after.split()):
        return "Match the spacing and line breaks of the surrounding code."
    if before.replace("'", '"') == after.replace("'", '"'):
        more_double = after.count('"') > before.count('"')
        return (
            "Use double quotes instead of single quotes."
            if more_double
            else "Use single quotes instead of double quotes."
        )
    for mark, name in ((",", "trailing commas"), (";", "semicolons"), (".", "full stops")):
        if [line.rstrip(mark) for line in old_lines] == [line.rstrip(mark) for line in new_lines]:
            return f"Include {name}." if len(after) > len(before) else f"Leave out {name}."
    if sorted(old_lines) == sorted(new_lines) and new_lines == sorted(new_lines, key=str.lower):
        return "Keep lists in alphabetical order."
    if not after.strip() and all(map(_COMMENT.match, old_lines)):
        return "Remove unnecessary comments."
    return ""


def _shown(token: str, edits: Sequence[Suggestion]) -> str:
    is_called = all(f"{token}(" in edit.before or f"{token}(" in edit.after for edit in edits)
    return f"`{token}()`" if is_called and token[-1].isalnum() else f"`{token}`"


def _wraps_a_string(edit: Suggestion, function: str) -> bool:
    call = re.search(rf"{re.escape(function)}\((\"[^\"]*\"|'[^']*')\)", edit.after)
    return call is not None and call[1] in edit.before and not edit.removed


def _token_wording(edits: Sequence[Suggestion]) -> tuple[str, Sequence[Suggestion]]:
    new, adding = _commonest(edits, added=True)
    old, removing = _commonest(edits, added=False)
    if _prs(removing) > _prs(adding) * 1.5:
        replaced = sum(bool(edit.added) for edit in removing) > len(removing) / 2
        return f"{'Avoid' if replaced else 'Remove'} {_shown(old, removing)}.", removing
    if not new:
        return "", []
    if 2 * sum(_wraps_a_string(edit, new) for edit in adding) > len(adding):
        return f"Wrap string literals in `{new}()`.", adding
    # In a rewrite of many names, there is no telling which one the new name stands in for.
    old, replacing = _commonest(
        [edit for edit in adding if len(edit.removed) <= max(2, len(edit.added) + 1)], added=False
    )
    if old and _prs(replacing) >= min(2, _prs(adding)) and _prs(replacing) * 2 >= _prs(adding):
        return f"Use {_shown(new, adding)} instead of {_shown(old, replacing)}.", adding
    if _SETTING.fullmatch(new):
        return f"Set `{new}`.", adding
    shown = _shown(new, adding)
    return (f"Use {shown}." if "(" in shown or any(edit.removed for edit in adding) else f"Add {shown}."), adding


def shared_edit(edits: Sequence[Suggestion], pr_count: int) -> Wording | None:
    """The change that most suggestions make, with a quality that follows its share of the pattern's PRs."""
    by_shape: dict[str, list[Suggestion]] = defaultdict(list)
    for edit in edits:
        by_shape[layout_wording(edit)].append(edit)
    choices = [_token_wording(by_shape.pop("", [])), *by_shape.items()]
    text, agreeing = max(choices, key=lambda choice: _prs(choice[1]))
    if not text or len(text) > MAX_LENGTH or _prs(agreeing) < min(2, pr_count):
        return None
    quality = min(1.0, 0.2 + 1.2 * _prs(agreeing) / pr_count)
    says_little = re.fullmatch(r"\w+ `[A-Za-z]+`\.", text)  # A lone plain word is seldom the point.
    return Wording(text, quality * (0.5 if says_little else 1.0))


def example_of(edit: Suggestion) -> Example | None:
    """The edit with the indentation that both sides share removed, if it is short enough to take in at a glance."""
    sides = (edit.before, edit.after)
    if not edit.before.strip() or any(side.count("\n") >= MAX_EXAMPLE_LINES for side in sides):
        return None
    if any(len(side) > MAX_EXAMPLE_CHARACTERS for side in sides):
        return None
    lines = dedent("\n".join(sides)).split("\n")
    split = edit.before.count("\n") + 1
    before, after = "\n".join(lines[:split]), "\n".join(lines[split:])
    return Example(before, after, edit.marker.path) if before != after else None

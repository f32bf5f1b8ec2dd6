"""Titles that quote the title which they revert or reapply, and the comparison of titles."""

import re
from dataclasses import dataclass

LONGEST_TITLE = 600
DEEPEST = 12
FEWEST_WORDS_BEFORE_NUMBER = 3  # In "Fix issue #12" the number is what the title is about.

_NUMBER = r"(?:#|GH-)([0-9]{1,9})"
_BRACKETED = re.compile(rf"\({_NUMBER}\)", re.IGNORECASE)
_LAST_NUMBER = re.compile(rf"(?:\({_NUMBER}\)|(?<= ){_NUMBER})\.?$", re.IGNORECASE)
_SCOPE = r"(?:\([^()]{0,60}\))?!?"
_KIND = re.compile(rf"[\w./-]{{1,60}}{_SCOPE}: ")
_OPENING = re.compile(
    rf"(?:\[[^\]]{{1,30}}\] ?)?(?:{_KIND.pattern})??(?:partial(?:ly)? |partly )?"
    rf"(?:(?:re-)?revert(?:s|ed|ing)?|(?P<again>re-?appl(?:y|ies)|re-?lands?))"
    rf"(?:(?P<colon>{_SCOPE}:) ?|,? )(?:(?:a )?parts? of )?",
    re.IGNORECASE,
)
_CLOSING_QUOTES = {'"': '"', "“": "”", "'": "'"}


@dataclass(frozen=True, slots=True)
class Quote:
    """A title inside another. `depth` counts the reverts around it, of which a reapply is two."""

    key: str
    depth: int
    number: int | None = None  # The one that it ends in.
    is_number_sure: bool = False  # Whether the number counts even if the words match nothing.
    is_cut_short: bool = False


def quotes_in(title: str) -> list[Quote]:
    """From the outermost to the innermost. A commit's subject comes without the number of its own PR."""
    quotes: list[Quote] = []
    depth = 0
    text = _one_line(title)
    while len(quotes) < DEEPEST and (opening := _OPENING.match(text)):
        depth += 2 if opening["again"] else 1
        text, is_quoted = _unquoted(text[opening.end() :])
        if not (key := title_key(text)):
            break
        is_sure = (is_quoted or bool(opening["colon"])) and text.endswith(")")
        is_cut_short = without_last_number(text).rstrip('"').endswith(("…", "..."))
        quotes.append(Quote(key, depth, last_number(text), is_sure, is_cut_short))
    return quotes


def title_key(title: str) -> str:
    """The same for a PR's title and for the subject of the commit that squashed it."""
    text = _one_line(title)
    if "#" in text or "GH-" in text:
        shorter = without_last_number(text)
        if shorter.count(" ") >= FEWEST_WORDS_BEFORE_NUMBER - 1:
            text = shorter
        text = _BRACKETED.sub("", text)
    return " ".join(re.findall(r"\w+", text.casefold()))


def without_kind(title: str) -> str:
    """`revert: add X` takes the place of the `feat:` in `feat: add X`."""
    kind = _KIND.match(title)
    return title[kind.end() :] if kind else title


def last_number(title: str) -> int | None:
    found = _LAST_NUMBER.search(_one_line(title))
    return int(found[1] or found[2]) if found else None


def without_last_number(title: str) -> str:
    return _LAST_NUMBER.sub("", _one_line(title)).rstrip()


def _one_line(title: str) -> str:
    return " ".join(title[:LONGEST_TITLE].split())


def _unquoted(text: str) -> tuple[str, bool]:
    closing = _CLOSING_QUOTES.get(text[:1])
    if closing is None:
        return text, False
    inside, found, _ = text[1:].rpartition(closing)
    return (inside if found else text[1:]).strip(), True

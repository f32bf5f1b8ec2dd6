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
# What teams and their tools put before a title: "[ui]", "SHOP-12", "fix(ui):", "hotfix -", an emoji.
_TAG = (
    r"(?:\[[^\[\]]{1,40}+\]|\([^()]{1,40}+\)|(?:[a-z][a-z0-9]{0,15}+-|bug |#)[0-9]{1,9}+\b"
    rf"|[\w./-]{{1,60}}+{_SCOPE}(?:: | [-–—|/] )|:\w{{1,30}}+:|[^\w\s\"“'`(\[#]++) ?"
)
MOST_TAGS = 8
TAGS = rf"(?>{_TAG}){{0,{MOST_TAGS}}}?"
# These mean a revert only as verbs, whereas "undo:" and "rollback:" are likelier to name a part of the program.
OTHER_VERBS = r"(?:back(?:s|ed|ing)?[ -]?out|roll(?:s|ed|ing)?[ -]?back(?!:)|undo(?:es)?(?!:))"
_LEADING_TAGS = re.compile(rf"(?>{_TAG}){{0,{MOST_TAGS}}}(?=\w|[\"“'`])", re.IGNORECASE)
_OPENING = re.compile(
    rf"{TAGS}(?:\[revert\] ?|(?:partial(?:ly)? |partly |temporarily )?"
    rf"(?:(?:re-)?revert(?:s|ed|ing)?|{OTHER_VERBS}(?!\()|(?P<again>re-?appl(?:y|ies)|re-?lands?))"
    rf"(?:(?P<colon>{_SCOPE}:) ?|,? )(?:(?:a )?parts? of |(?:of |D[0-9]{{1,12}}: |- )(?=[\"“\w]))?)",
    re.IGNORECASE,
)
_CLOSING_QUOTES = {'"': '"', "“": "”", "'": "'"}


@dataclass(frozen=True, slots=True)
class QuotedTitle:
    """A title inside another. `depth` counts the reverts around it, of which a reapply is two."""

    key: str
    depth: int
    number: int | None = None  # The one that it ends in.
    is_number_sure: bool = False  # Whether the number counts even if the words match nothing.
    is_cut_short: bool = False


def quotes_in(title: str) -> list[QuotedTitle]:
    """The titles nested in this one, outermost first. Pass a commit's subject without the number of its own PR."""
    quotes: list[QuotedTitle] = []
    depth = 0
    text = _one_line(title)
    while len(quotes) < DEEPEST and (opening := _OPENING.match(text)):
        depth += 2 if opening["again"] else 1
        text, is_quoted = _unquoted(text[opening.end() :])
        if not (key := title_key(text)):
            break
        is_sure = (is_quoted or bool(opening["colon"])) and text.endswith(")")
        is_cut_short = without_last_number(text).rstrip('"').endswith(("…", "..."))
        quotes.append(QuotedTitle(key, depth, last_number(text), is_sure, is_cut_short))
    return quotes


def title_key(title: str) -> str:
    """Reduces a title to its words, so that a PR's title equals the subject of the commit that squashed it."""
    text = _one_line(title)
    if "#" in text or "GH-" in text:
        shorter = without_last_number(text)
        if shorter.count(" ") >= FEWEST_WORDS_BEFORE_NUMBER - 1:
            text = shorter
        text = _BRACKETED.sub("", text)
    return " ".join(re.findall(r"\w+", text.casefold()))


def without_tags(title: str) -> str:
    """The title without its kind, ticket or brackets, which a revert or a merge bot may drop or replace."""
    tags = _LEADING_TAGS.match(title)
    return title[tags.end() :] if tags else title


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

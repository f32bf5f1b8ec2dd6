"""Ranks texts against a query, by meaning and by words."""

import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from feedback.text.embedding import Vectors
from feedback.text.english import stem, word_set

MOST_TERMS = 12
CLOSE_IN_MEANING = 0.3
SHORTEST_STEM = 4
SHORTEST_INSIDE_WORD = 5  # A shorter term has to start a word, or "log" would find "catalogue".
_MARKS = re.compile(r"[\u0300-\u036f]")
_TERM = re.compile(r"\w++(?:[.:/-]{1,2}\w++)*+")
_IDENTIFIER = re.compile(r"\w[.:/-]{1,2}[^\W\d]\w*[.:/]|\w[.:/]{1,2}\w|_|[a-z][A-Z]")
_COMMON = word_set("a an and are be by do for how i in is it of on or our should that the to we what when why with")


def fold(text: str) -> str:
    """The text without case or accents, however they are encoded."""
    if text.isascii():
        return text.lower()
    return _MARKS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def is_identifier(query: str) -> bool:
    """One name from code, for which something merely like it is no answer."""
    return len(query.split()) == 1 and bool(_IDENTIFIER.search(query))


def relevance(query: str, texts: Sequence[str], closeness: Vectors) -> Vectors:
    """Scores folded texts, with 0 for no match. One with every word always ranks above one without."""
    words = list(dict.fromkeys(_TERM.findall(fold(query)))) or fold(query).split()
    terms = ([word for word in words if word not in _COMMON] or words)[:MOST_TERMS]
    if not terms:
        return np.zeros(len(texts), dtype=np.float32)
    found = np.array([_occurrences(term, texts) for term in terms], dtype=np.float32)
    rarity = np.array([math.log(2 + len(texts) / (1 + np.count_nonzero(row))) for row in found], dtype=np.float32)
    share = rarity @ found / rarity.sum()
    has_all = found.all(axis=0)
    matches = has_all if is_identifier(query) else has_all | (closeness + 0.25 * share >= CLOSE_IN_MEANING)
    ranks: Vectors = np.where(matches, np.maximum(closeness, 0) + 0.5 * share + has_all * (1 + 2 * share), 0)
    return ranks


def _occurrences(term: str, texts: Sequence[str]) -> list[float]:
    """1 for the whole word; less for its start, which may be all that has been typed, or another form of it."""
    start = stem(term).removesuffix("i")  # The stem of "query" and "queries" is "queri".
    root = start if term.isalpha() and len(start) >= SHORTEST_STEM and term.startswith(start) else term
    # The look-behind follows the literal, which lets the engine skip ahead to it.
    whole = re.compile(rf"{re.escape(term)}(?<!\w.{{{len(term)}}})(?!\w)")
    edge = rf"(?<![a-z0-9].{{{len(root)}}})" if root[0].isascii() and len(root) < SHORTEST_INSIDE_WORD else ""
    partial = re.compile(re.escape(root) + edge)
    return [0 if root not in text else 1 if whole.search(text) else 0.5 * bool(partial.search(text)) for text in texts]

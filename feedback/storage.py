"""What any code that uses the database needs: short batches, and text that both databases store and search alike."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from django.db.models import Q

from feedback.records import MAX_TEXT_CHARACTERS

BATCH = 500
MOST_SEARCH_WORDS = 10

T = TypeVar("T")


def batched(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and neither database takes half of a surrogate pair."""
    return text[:MAX_TEXT_CHARACTERS].replace("\0", "\ufffd").encode(errors="replace").decode()


def has_words(query: str, *columns: str) -> Q:
    """The condition that each word of the query is in one of the columns, in upper or lower case."""
    condition = Q()
    for word in unicodedata.normalize("NFC", query).split()[:MOST_SEARCH_WORDS]:
        # SQLite, and PostgreSQL in the C locale, know the case of ASCII letters only.
        lookup, value = ("icontains", word) if word.isascii() else ("regex", "".join(map(_in_either_case, word)))
        condition &= Q(*((f"{column}__{lookup}", value) for column in columns), _connector=Q.OR)
    return condition


def _in_either_case(letter: str) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted({letter, letter.lower(), letter.upper()})))})"

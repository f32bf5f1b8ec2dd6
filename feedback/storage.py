"""What any code that writes to the database needs: short batches, and text that both databases accept."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from feedback.records import MAX_TEXT_CHARACTERS

BATCH = 500

T = TypeVar("T")


def batched(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and neither database takes half of a surrogate pair."""
    return text[:MAX_TEXT_CHARACTERS].replace("\0", "\ufffd").encode(errors="replace").decode()

"""Small phrases that pages, commands and GitHub bodies share."""

from collections.abc import Sequence

WORD = r"\w+(?:[-']\w+)*"  # As a quotation's shared words are picked and marked.


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def some_of(names: Sequence[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")

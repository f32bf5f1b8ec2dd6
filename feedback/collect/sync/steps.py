"""What the readers of a sync share: how they report progress, and how they size their pages."""

from dataclasses import dataclass
from typing import Protocol

STEPS_TO_REGROW = 25


@dataclass(frozen=True, slots=True)
class Progress:
    done: int
    total: int
    phrase: str


class Reader(Protocol):
    """Reads one part of a repository. A step commits what it read together with how far it has come."""

    def begin(self) -> None:
        """Works out what is new since the last sync."""

    def progress(self) -> Progress | None:
        """How far it has come, or None when nothing is left to read."""

    def step(self) -> bool:
        """Reads one page and says whether it got further. If not, the next step asks in another way."""


def halved(size: int) -> int:
    return max(1, size // 2)


def regrown(size: int | None, full_size: int) -> int | None:
    """A page size a little larger, since each timeout costs time and API budget. None stands for the full size."""
    if size is None:
        return None
    larger = size + max(1, full_size // STEPS_TO_REGROW)
    return larger if larger < full_size else None

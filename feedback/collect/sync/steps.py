from dataclasses import dataclass
from typing import Protocol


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
        """None when nothing is left to read."""

    def step(self) -> bool:
        """Whether it got further. False means that it will ask again in another way."""


def halved(size: int) -> int:
    return max(1, size // 2)


def regrown(size: int | None, full_size: int) -> int | None:
    """Slowly, since each timeout costs time and API budget. None stands for the full size."""
    if size is None:
        return None
    larger = size + max(1, full_size // 25)
    return larger if larger < full_size else None

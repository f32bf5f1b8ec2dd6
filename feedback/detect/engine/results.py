"""What detection hands back."""

from dataclasses import dataclass

VERSION = 5  # Raise it with any change that makes an older index mean something else.


class StaleIndex(Exception):
    """The index is damaged or comes from another version of the engine."""


@dataclass(frozen=True, slots=True)
class Member:
    key: str  # The remark's.
    closeness: float  # To the centre of its group, from 0 to 1.
    text: str  # The sentences of the remark that make this request; empty for a bare suggestion.


@dataclass(frozen=True, slots=True)
class Group:
    members: tuple[Member, ...]  # Most central first.
    score: float  # From 0 to 1, comparable between repositories.
    reasons: tuple[str, ...]  # Why it ranks where it does.


@dataclass(frozen=True, slots=True)
class Detection:
    groups: list[Group]  # Best first. No remark is in two of them.
    gathered: list[list[Member]]  # One list for each seed, most central first.
    index: bytes

"""What detection hands back."""

from dataclasses import dataclass


class StaleIndex(Exception):
    """The index cannot be read, so detection has to run again."""


@dataclass(frozen=True, slots=True)
class Member:
    key: str  # The marker's.
    closeness: float  # To the centre of its group, from 0 to 1.
    text: str  # The sentences of the marker that make this request; empty for a bare suggestion.
    reading: str = ""  # The sentence that a model found behind it, if that is why it is a member.


@dataclass(frozen=True, slots=True)
class Group:
    members: tuple[Member, ...]  # Most central first.
    score: float  # The chance that it is one request.
    reasons: tuple[str, ...]  # Why it ranks where it does.


@dataclass(frozen=True, slots=True)
class Detection:
    groups: list[Group]  # Best first. No marker is in two of them.
    gathered: list[list[Member]]  # One list for each seed, most central first.
    index: bytes


@dataclass(frozen=True, slots=True)
class Signs:
    """How particular to one team a request is."""

    reference: str  # The rare name that the code lacks, or the linked document, that most PRs bring up.
    reference_share: float
    commonness: float  # How close the comments come to the requests that every project makes.

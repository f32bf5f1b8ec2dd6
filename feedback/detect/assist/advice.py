"""What the model is asked about, and what comes of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from feedback.markers import MarkerRecord


@dataclass(frozen=True, slots=True)
class Candidate:
    rule: str  # As drafted locally.
    remarks: Sequence[MarkerRecord]  # Most central first.


@dataclass(frozen=True, slots=True)
class Verdict:
    """The defaults change nothing, so that the local result stands."""

    reviewed: bool = False  # The model gave a valid reply about this candidate.
    is_rule: bool = True
    wording: str = ""  # Empty unless the model wrote one.
    strays: tuple[str, ...] = ()  # MarkerRecord keys.
    repeats: int | None = None  # The position of an earlier candidate, which itself repeats none.


@dataclass(frozen=True, slots=True)
class Advice:
    verdicts: tuple[Verdict, ...]  # One for each candidate, in order.
    problems: tuple[str, ...]
    calls: int

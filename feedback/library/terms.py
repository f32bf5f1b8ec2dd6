"""The library's fixed vocabulary."""

from enum import StrEnum


class Room(StrEnum):
    DECISIONS = "decisions"
    PATTERNS = "patterns"
    STANDARDS = "standards"
    LESSONS = "lessons"


class Status(StrEnum):
    CAPTURED = "captured"
    OFFERED = "offered"
    DISMISSED = "dismissed"


class Trigger(StrEnum):
    AUTOMATIC = "automatic"
    MANUAL = "manual"
    RETROACTIVE = "retroactive"


class Verdict(StrEnum):
    """What became of a finding."""

    CAPTURED = "captured"
    OFFERED = "offered"
    DUPLICATE = "duplicate"
    DISMISSED = "dismissed"
    LOW_SCORE = "low_score"
    NEEDS_DIFF = "needs_diff"
    NIT = "nit"
    OUT_OF_SCOPE = "out_of_scope"

    @property
    def label(self) -> str:
        return _VERDICT_LABELS[self]


_VERDICT_LABELS = {
    Verdict.CAPTURED: "Captured",
    Verdict.OFFERED: "Offered for a decision",
    Verdict.DUPLICATE: "Added to an entry as evidence",
    Verdict.DISMISSED: "Dismissed by a person",
    Verdict.LOW_SCORE: "Skipped: scored below 40",
    Verdict.NEEDS_DIFF: "Skipped: does not stand without its diff",
    Verdict.NIT: "Skipped: a nit",
    Verdict.OUT_OF_SCOPE: "Skipped: not a request about the PR's own change",
}

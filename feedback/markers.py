"""A marker as plain values, for the logic that groups, words and scores feedback without Django."""

from dataclasses import dataclass
from datetime import datetime

from feedback.records import CommentKind

STATED = "stated"  # The key of a rule that is typed, remembered or written in a file, while it gathers evidence.


@dataclass(frozen=True, slots=True)
class MarkerRecord:
    key: str  # "<kind>:<github id>:<position>": the same on every installation and after every rebuild.
    number: int  # Of the PR or discussion.
    text: str  # The finding alone: no boilerplate, quotes or suggestion block; code spans keep their backticks.
    created_at: datetime
    kind: CommentKind = CommentKind.INLINE
    author: str = ""
    category: str = ""
    confidence: float = 0.0
    severity: str = ""  # "", "nit", "minor", "major" or "critical".
    path: str = ""
    code: str = ""  # The lines commented on, which a suggestion would replace.
    suggestion: str | None = None  # What a suggestion block puts in their place; "" deletes them.
    is_reply: bool = False

    @property
    def opens_thread(self) -> bool:
        return self.kind is CommentKind.INLINE and not self.is_reply


@dataclass(frozen=True, slots=True)
class MarkerContext:
    """A marker with what its repository knows of its author and its PR."""

    record: MarkerRecord
    marker_id: int
    provider: str
    is_tagged: bool
    is_from_insider: bool
    is_on_reverted_pull: bool
    is_refused: bool = False
    is_remembered: bool = False


def marker_key(kind: str, github_id: int, position: int) -> str:
    return f"{kind}:{github_id}:{position}"


def comment_of(key: str) -> tuple[str, int]:
    """The kind and the GitHub id in a marker's key."""
    kind, github_id, _ = key.split(":")
    return kind, int(github_id)

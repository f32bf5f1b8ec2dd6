"""A piece of feedback with all that the library needs to know of its surroundings."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from feedback.models.library import Disposition


@dataclass(frozen=True, slots=True)
class Skipped:
    key: str
    number: int
    said_at: datetime
    verdict: Disposition


@dataclass(frozen=True, slots=True)
class LibraryFinding:
    key: str  # Its marker's.
    number: int
    said_at: datetime
    text: str
    title: str = ""
    titled_by: str = ""  # The model that wrote the title, if one did.
    author: str = ""
    participants: tuple[str, ...] = ()  # Those who wrote in its thread, its author first.
    reviewers: tuple[str, ...] = ()  # The same without the PR's author.
    category: str = ""
    severity: str = ""
    path: str = ""
    line: int | None = None
    url: str = ""
    suggestion: str = ""
    pull_paths: tuple[str, ...] = ()  # For a finding on no one file: the files of its PR, as far as they are known.
    files_affected: int = 0
    pattern_ids: tuple[int, ...] = ()  # Of the patterns that have it as evidence.
    is_blocking: bool = False
    is_reverted: bool = False
    is_trusted: bool = False
    is_chosen: bool = False  # A person wants it kept, whatever it scores.

    @property
    def order(self) -> tuple[datetime, str]:
        return self.said_at, self.key

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path,) if self.path else self.pull_paths

    def to_json(self) -> dict[str, Any]:
        values = ((field.name, getattr(self, field.name)) for field in fields(self))
        plain = {name: list(value) if isinstance(value, tuple) else value for name, value in values}
        return plain | {"said_at": self.said_at.isoformat()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "LibraryFinding":
        values: dict[str, Any] = {
            name: tuple(each) if isinstance(each, list) else each for name, each in stored.items()
        }
        values["said_at"] = datetime.fromisoformat(stored["said_at"])
        return cls(**values)

"""One thing that a reviewer says, apart from how it was wrapped."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Finding:
    text: str
    severity: str = ""
    suggestion: str | None = None
    code: str | None = None  # What the suggestion replaces, where a patch says so itself.
    path: str = ""  # Where a summary names the file.

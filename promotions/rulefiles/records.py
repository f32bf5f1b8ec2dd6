"""What the rule-file functions take and return."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher


class RuleFileError(Exception):
    """The edit cannot be made. The message is written for the maintainer."""


@dataclass(frozen=True)
class RepoFile:
    path: str
    text: str  # With its BOM and line endings, exactly as stored.
    link_target: str = ""
    is_editable: bool = True  # False when too large or not UTF-8.


Files = Mapping[str, RepoFile]


@dataclass(frozen=True)
class Example:
    before: str
    after: str
    language: str = ""


@dataclass(frozen=True)
class Rule:
    id: str
    text: str
    reason: str = ""
    scope: tuple[str, ...] = ()
    example: Example | None = None
    heading: str = ""  # Empty for our own section.

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[0-9a-f]{8}", self.id):
            raise RuleFileError(f"A rule's id is 8 lower-case hex digits, not {self.id!r}.")


@dataclass(frozen=True)
class Addition:
    """A rule's lines apart from its heading, which another rule may have added by the time that this one is."""

    lines: str
    title: str
    heading_line: str  # For a file that has no heading with that title.
    starts_section: bool  # Whether the edit adds that heading at the end of the file.


@dataclass(frozen=True)
class FileEdit:
    path: str
    before: str | None  # None: the file does not exist yet.
    after: str | None  # None: the file is deleted.
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    addition: Addition | None = None  # Only for a rule that joins a list in a file which it shares.

    @property
    def changes_nothing(self) -> bool:
        return self.before == self.after

    @property
    def added_text(self) -> str:
        """The new lines, with plain line endings, for a person or an agent to paste."""
        old, new = (re.split(r"\r\n|\r|\n", (text or "").removeprefix("\ufeff")) for text in (self.before, self.after))
        changes = [change for change in SequenceMatcher(None, old, new).get_opcodes() if change[0] != "equal"]
        if not changes:
            return ""
        first, last = changes[0][3], changes[-1][4]
        return "\n".join(new[first:last]).strip("\n")

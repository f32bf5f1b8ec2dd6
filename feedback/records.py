"""GitHub's objects as plain values: the one shape that sync, import and the sample all hand to the store."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

MAX_TEXT_CHARACTERS = 262_144  # Four times what GitHub accepts in a comment.
CHANGES_REQUESTED = "CHANGES_REQUESTED"  # The state of a review that blocks its PR.
DISMISSED = "DISMISSED"  # The state of a review that was set aside. It never changes again.
SAFE_LINK = re.compile(r"https?://[\w.:/#?=&%~+-]{1,500}", re.ASCII)  # Nothing in it is markup.
WRITER_ASSOCIATIONS = frozenset({"OWNER", "MEMBER", "COLLABORATOR"})


class CommentKind(StrEnum):
    INLINE = "inline"
    REVIEW = "review"
    CONVERSATION = "conversation"
    DISCUSSION = "discussion"


class PullState(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    MERGED = "merged"


DELETED_LOGIN = "ghost"


@dataclass(frozen=True, slots=True)
class Author:
    """An account on GitHub. `login` is empty for a deleted one, and never ends in the "[bot]" that REST adds."""

    login: str = ""
    is_bot: bool = False
    association: str = "NONE"

    @classmethod
    def of(cls, login: str | None, *, is_bot: bool = False, association: str | None = None) -> "Author":
        login = "" if login in (None, DELETED_LOGIN) else str(login)
        return cls(login.removesuffix("[bot]"), is_bot or login.endswith("[bot]"), association or "NONE")

    @property
    def handle(self) -> str:
        """The login as settings list it, which keeps the app "claude[bot]" apart from a person called "claude"."""
        return f"{self.login}[bot]" if self.is_bot else self.login


@dataclass(frozen=True, slots=True)
class CommentRecord:
    kind: CommentKind
    github_id: int  # The numeric REST id, unique within a kind.
    number: int  # Of the PR or discussion.
    author: Author
    body: str
    created_at: datetime
    updated_at: datetime
    url: str = ""
    node_id: str = ""
    path: str = ""
    line: int | None = None
    start_line: int | None = None
    diff_hunk: str = ""
    reply_to_id: int | None = None
    review_id: int | None = None  # The review that an inline comment belongs to.
    review_state: str = ""  # On reviews: APPROVED, CHANGES_REQUESTED, COMMENTED or DISMISSED.
    editor: Author | None = None  # Who last edited the body, where GitHub says.
    is_pending: bool = False
    is_minimized: bool = False
    is_resolved: bool = False
    is_outdated: bool = False  # The lines that an inline comment is on have changed since.
    thumbs: int = 0  # An inline comment's thumbs up, less its thumbs down.
    # Only where `updated_at` is unknown, as in REST's reviews: the text was read at this time or later.
    seen_at: datetime | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class PullRecord:
    number: int
    title: str
    author: Author
    state: PullState
    created_at: datetime
    updated_at: datetime
    body: str = ""
    url: str = ""
    node_id: str = ""
    is_draft: bool = False
    closed_at: datetime | None = None
    merged_at: datetime | None = None
    merge_commit_sha: str = ""
    head_sha: str = ""
    head_ref: str = ""
    base_ref: str = ""
    labels: tuple[str, ...] = ()
    # REST's list of pulls gives none of these three, so an import leaves them unknown.
    commit_count: int | None = None
    changed_files: int | None = None
    paths: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class DiscussionRecord:
    number: int
    title: str
    author: Author
    category: str
    created_at: datetime
    updated_at: datetime
    body: str = ""
    url: str = ""
    node_id: str = ""
    is_closed: bool = False
    closed_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class CommitRecord:
    sha: str
    message: str
    committed_at: datetime
    parents: tuple[str, ...] = ()
    url: str = ""


Record = PullRecord | DiscussionRecord | CommentRecord | CommitRecord

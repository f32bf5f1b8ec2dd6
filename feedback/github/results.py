"""What the client returns, besides the records of the stored history."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Generic, TypeVar

from feedback.records import Author, CommentRecord, DiscussionRecord, PullRecord, PullState

T = TypeVar("T")


class Part(StrEnum):
    """What a token can be allowed to read separately. The values are GitHub's names for the permissions."""

    PULLS = "pull_requests"
    DISCUSSIONS = "discussions"
    CONTENTS = "contents"


class ItemKind(StrEnum):
    """The values are GitHub's names for the types."""

    ISSUE = "Issue"
    PULL = "PullRequest"
    DISCUSSION = "Discussion"


@dataclass(frozen=True, slots=True)
class Budget:
    remaining: int
    limit: int
    resets_at: datetime


@dataclass(frozen=True, slots=True)
class ResultPage(Generic[T]):
    items: tuple[T, ...]
    next_cursor: str  # Empty on the last page.
    total: int


@dataclass(frozen=True, slots=True)
class Stamp:
    number: int
    updated_at: datetime


@dataclass(frozen=True, slots=True)
class Branch:
    name: str
    head_sha: str


@dataclass(frozen=True, slots=True)
class Category:
    node_id: str
    name: str


@dataclass(frozen=True, slots=True)
class Overview:
    node_id: str
    full_name: str
    url: str
    is_private: bool
    is_archived: bool
    has_issues: bool
    has_discussions: bool
    login: str  # The credentials' own account, as a handle.
    role: str  # ADMIN, MAINTAIN, WRITE, TRIAGE or READ; empty for an App.
    scopes: tuple[str, ...] | None  # Only a classic token has them.
    app_permissions: Mapping[str, str] | None
    denied: frozenset[Part]
    default_branch: Branch | None  # None when the repository is empty or its contents are denied.
    categories: tuple[Category, ...]
    latest: Mapping[Part, ResultPage[Stamp]]  # The PRs and discussions updated last, where they can be read.


@dataclass(frozen=True, slots=True)
class FetchedConversation:
    """A PR or discussion with its comments, pending drafts left out."""

    record: PullRecord | DiscussionRecord
    comments: tuple[CommentRecord, ...]
    is_complete: bool  # False when GitHub counted more comments than it listed.


@dataclass(frozen=True, slots=True)
class Edit:
    editor: Author
    edited_at: datetime
    text: str | None  # None when the revision was deleted.


@dataclass(frozen=True, slots=True)
class WholeDiscussion:
    record: DiscussionRecord
    comments: tuple[CommentRecord, ...]  # With replies, oldest first.
    edits: tuple[Edit, ...]  # Of the body, oldest first. The first may be the original text.
    are_edits_complete: bool
    is_reopened: bool = False  # It is open, and was closed before. GitHub does not say when.


@dataclass(frozen=True, slots=True)
class Created:
    number: int
    url: str
    node_id: str


@dataclass(frozen=True, slots=True)
class CreatedIssue(Created):
    # What GitHub kept: without push access it drops both and says nothing.
    labels: tuple[str, ...]
    assignees: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class CreatedComment:
    url: str
    node_id: str


@dataclass(frozen=True, slots=True)
class Item:
    """An issue, PR or discussion, without its comments. The three share one run of numbers."""

    kind: ItemKind
    number: int
    url: str
    node_id: str
    title: str
    body: str
    author: Author
    created_at: datetime
    updated_at: datetime
    is_closed: bool
    head_ref: str = ""  # A PR's branch, unless that is in a fork.


@dataclass(frozen=True, slots=True)
class ItemState:
    """Whether an issue, PR or discussion is open, and when it ended."""

    state: PullState
    closed_at: datetime | None
    merged_at: datetime | None
    head_sha: str = ""  # Of an open PR.


@dataclass(frozen=True, slots=True)
class TreeEntry:
    path: str
    mode: str  # "120000" for a symlink.
    sha: str
    size: int


@dataclass(frozen=True, slots=True)
class CommitTree:
    entries: tuple[TreeEntry, ...]  # Files and symlinks; no folders or submodules.
    is_truncated: bool


@dataclass(frozen=True, slots=True)
class ListedRepository:
    full_name: str
    description: str
    is_private: bool
    is_archived: bool
    is_fork: bool
    pushed_at: datetime | None

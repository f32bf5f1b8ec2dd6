"""What GitHub stores. Each class has the name of its GraphQL type."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from .messages import Refusal

WEB_URL = "https://github.com"
ROLES = ("none", "read", "triage", "write", "maintain", "admin")

record = dataclass(eq=False, kw_only=True)


@record
class Node:
    id: int
    node_id: str = ""

    def __post_init__(self):
        self.node_id = self.node_id or f"{self.typename}_{self.id}"

    @property
    def typename(self):
        return type(self).__name__


@record
class User(Node):
    login: str  # As REST spells it.
    type: str = "User"

    @property
    def typename(self):
        return self.type

    @property
    def url(self):
        return f"{WEB_URL}/{self.login}"


@record
class Token:
    user: User
    lacks: frozenset = frozenset()
    is_installation: bool = False
    expires_at: datetime | None = None

    def require(self, permission, *, write=False):
        if permission in self.lacks or (write and f"{permission}:write" in self.lacks):
            kind = "integration" if self.is_installation else "personal access token"
            raise Refusal(403, f"Resource not accessible by {kind}")


@record
class Label(Node):
    name: str
    color: str = "ededed"
    description: str | None = None


@record
class DiscussionCategory(Node):
    name: str


@record
class UserContentEdit(Node):
    editor: User | None
    edited_at: datetime
    diff: str | None  # The whole body after the edit.
    deleted_at: datetime | None = None


@record
class Text(Node):
    repository: Any = field(repr=False)
    author: User | None
    author_association: str
    body: str
    created_at: datetime
    updated_at: datetime
    edits: list = field(default_factory=list, repr=False)
    exported_url: str = field(default="", repr=False)

    @property
    def url(self):
        return self.exported_url or self.own_url()

    @property
    def editor(self):
        return self.edits[-1].editor if self.edits else None

    @property
    def last_edited_at(self):
        return self.edits[-1].edited_at if self.edits else None


@record
class Conversation(Text):
    number: int
    title: str
    closed_at: datetime | None = None
    closed_by: User | None = None
    state_reason: str | None = None
    labels: list = field(default_factory=list)
    assignees: list = field(default_factory=list)
    comments: list = field(default_factory=list, repr=False)

    @property
    def closed(self):
        return self.closed_at is not None

    @property
    def state(self):
        return "CLOSED" if self.closed else "OPEN"

    @property
    def label_names(self):
        return [label.name for label in self.labels]

    def own_url(self):
        return f"{self.repository.url}/{self.url_part}/{self.number}"


@record
class Issue(Conversation):
    url_part = "issues"
    permission = "issues"


@record
class Discussion(Conversation):
    url_part = "discussions"
    permission = "discussions"
    category: DiscussionCategory


@record
class PullRequest(Conversation):
    url_part = "pull"
    permission = "pull_requests"
    head_ref: str
    head_sha: str
    base_ref: str
    base_sha: str
    is_draft: bool = False
    merged_at: datetime | None = None
    merged_by: User | None = None
    merge_commit_sha: str | None = None
    commits: list = field(default_factory=list, repr=False)
    changes: dict = field(default_factory=dict, repr=False)  # Path to (entry before, entry after).
    reviews: list = field(default_factory=list, repr=False)
    threads: list = field(default_factory=list, repr=False)

    @property
    def merged(self):
        return self.merged_at is not None

    @property
    def state(self):
        return "MERGED" if self.merged else super().state

    @property
    def inline_comments(self):
        return [comment for thread in self.threads for comment in thread.comments]


@record
class Comment(Text):
    parent: Conversation = field(repr=False)
    is_minimized: bool = False
    is_pending = False

    def own_url(self):
        return f"{self.parent.url}#{self.anchor}{self.id}"

    def is_visible_to(self, user):
        return not self.is_pending or self.author is user


@record
class IssueComment(Comment):
    anchor = "issuecomment-"


@record
class DiscussionComment(Comment):
    anchor = "discussioncomment-"
    reply_to: "DiscussionComment | None" = field(default=None, repr=False)
    replies: list = field(default_factory=list, repr=False)
    deleted_at: datetime | None = None


@record
class PullRequestReview(Comment):
    anchor = "pullrequestreview-"
    state: str
    submitted_at: datetime | None
    commit_id: str | None = None

    @property
    def is_pending(self):
        return self.state == "PENDING"


@record
class PullRequestReviewThread(Node):
    parent: PullRequest = field(repr=False)
    comments: list = field(default_factory=list)
    is_resolved: bool = False

    @property
    def created_at(self):
        return self.comments[0].created_at


@record
class PullRequestReviewComment(Comment):
    anchor = "discussion_r"
    reactions: dict = field(default_factory=dict)  # How many of each, under REST's names.
    path: str
    diff_hunk: str
    line: int | None
    original_line: int | None
    start_line: int | None
    original_start_line: int | None
    commit_id: str | None
    review: PullRequestReview | None = field(repr=False)
    reply_to: "PullRequestReviewComment | None" = field(default=None, repr=False)
    thread: PullRequestReviewThread | None = field(default=None, repr=False)

    @property
    def is_pending(self):
        return self.review is not None and self.review.is_pending

    def join_thread(self):
        self.thread = self.reply_to and self.reply_to.thread
        if self.thread is None:
            self.thread = self.repository.world.register(PullRequestReviewThread(id=self.id, parent=self.parent))
            self.parent.threads.append(self.thread)
        self.thread.comments.append(self)

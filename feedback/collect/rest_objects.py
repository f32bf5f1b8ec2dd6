"""Turns GitHub's REST objects into records, telling them apart by shape."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError, model_validator

from feedback.bots import COPILOT_AGENT, COPILOT_LOGINS, COPILOT_REVIEWER
from feedback.records import (
    MAX_TEXT_CHARACTERS,
    SAFE_LINK,
    Author,
    CommentKind,
    CommentRecord,
    CommitRecord,
    PullRecord,
    PullState,
)

ADDRESS = re.compile(
    r"https?://[^/]+/(?:api/v3/)?(?:repos/)?(?P<repository>[^/]+/[^/]+)"
    r"/(?P<section>pulls?|issues|discussions|commits?|git)/(?P<number>\d{1,9}(?=$|[/#?]))?"
)
ADDRESS_KEYS = ("html_url", "pull_request_url", "issue_url", "url")
ANCHORS = {
    "discussion_r": CommentKind.INLINE,
    "pullrequestreview-": CommentKind.REVIEW,
    "issuecomment-": CommentKind.CONVERSATION,
}
ANCHOR = re.compile(rf"#({'|'.join(ANCHORS)})(\d{{1,18}})$")
NEVER = datetime(1970, 1, 1, tzinfo=UTC)
# Our words for pydantic's errors, by the first word of their type.
FAULTS = {
    "string": "is not text",
    "datetime": "is {found}, not a date such as 2026-01-31T09:00:00Z",
    **dict.fromkeys(("int", "greater", "less"), "is not a whole number in range"),
}


def _in_utc(moment: datetime) -> datetime:
    if not 1900 < moment.year < 2200:
        raise ValueError(f"the year {moment.year} is out of range")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


Time = Annotated[datetime, AfterValidator(_in_utc)]
Number = Annotated[int, Field(ge=0, lt=2**31)]
Id = Annotated[int, Field(ge=0, lt=2**63)]
Name = Annotated[str, AfterValidator(lambda text: text[:200])]
Sha = Annotated[str, AfterValidator(lambda text: text[:64].lower())]
Link = Annotated[str, AfterValidator(lambda text: text if SAFE_LINK.fullmatch(text) else "")]
Keyword = BeforeValidator(lambda word: str(word).strip().upper())
ReviewState = Literal["", "APPROVED", "CHANGES_REQUESTED", "COMMENTED", "DISMISSED", "PENDING"]


class SkippedRecord(ValueError):
    """The message completes "skipped because …"."""


@dataclass(frozen=True, slots=True)
class Parsed:
    record: PullRecord | CommentRecord | CommitRecord | None  # None for what belongs to an issue or a discussion.
    repository: str  # Empty when the object does not say.
    may_be_on_an_issue: bool = False


class _Object(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, value: Any) -> Any:
        """A null or an empty text counts as left out."""
        return {key: each for key, each in value.items() if each not in (None, "")} if isinstance(value, dict) else {}


class _Part(_Object):
    """Any small object within another: a branch, a label, a parent commit, a signature."""

    name: str = ""
    ref: str = ""
    sha: Sha = ""
    filename: str = ""
    date: Time | None = None
    merged_at: Time | None = None


class _User(_Object):
    id: Id | None = None
    login: Name = ""
    type: str = ""


class _Authored(_Object):
    user: _User = _User()
    author_association: Annotated[str, Field(max_length=40)] = ""
    body: str = ""
    html_url: Link = ""
    node_id: Name = ""
    created_at: Time | None = None
    updated_at: Time | None = None

    def shared_fields(self, *, is_reviewing: bool = False) -> dict[str, Any]:
        if len(self.body) > MAX_TEXT_CHARACTERS:
            raise SkippedRecord(f"its `body` is longer than {MAX_TEXT_CHARACTERS:,} characters")
        login = self.user.login
        if login == "Copilot":  # REST gives two accounts this login. Without an id, what it does tells which it is.
            login = COPILOT_LOGINS.get(self.user.id or 0, COPILOT_REVIEWER if is_reviewing else COPILOT_AGENT)
        author = Author.of(login, is_bot=self.user.type == "Bot", association=self.author_association.upper())
        return {"author": author, "body": self.body, "url": self.html_url, "node_id": self.node_id}


class _Reactions(_Object):
    up: Number = Field(default=0, alias="+1")
    down: Number = Field(default=0, alias="-1")


class _Comment(_Authored):
    id: Id
    pull_number: Number | None = None  # Set where the comment was found within its PR.
    state: Annotated[ReviewState, Keyword] = ""
    submitted_at: Time | None = None
    path: str = ""
    diff_hunk: str = ""
    line: Number | None = None
    start_line: Number | None = None
    original_line: Number | None = None
    original_start_line: Number | None = None
    in_reply_to_id: Id | None = None
    pull_request_review_id: Id | None = None
    minimized: Any = None
    reactions: _Reactions = _Reactions()

    def to_record(self, kind: CommentKind, number: int | None, *, says_body: bool, says_line: bool) -> CommentRecord:
        if number is None:
            raise SkippedRecord("it does not say which pull request it is on")
        created_at = self.submitted_at or self.created_at or self.updated_at
        if created_at is None and self.state != "PENDING":
            raise SkippedRecord("it has no date")
        return CommentRecord(
            **self.shared_fields(is_reviewing=kind != CommentKind.CONVERSATION and not self.in_reply_to_id),
            kind=kind,
            github_id=self.id,
            number=number,
            created_at=created_at or NEVER,
            updated_at=self.updated_at or created_at or NEVER,
            seen_at=created_at if says_body and not self.updated_at else None,
            path=self.path,
            # The diff hunk ends on the line as it was when the comment was written.
            line=self.original_line or self.line,
            start_line=self.original_start_line if self.original_line else self.start_line,
            diff_hunk=self.diff_hunk,
            reply_to_id=self.in_reply_to_id,
            review_id=self.pull_request_review_id,
            review_state=self.state if kind == CommentKind.REVIEW else "",
            is_pending=self.state == "PENDING",
            is_minimized=bool(self.minimized),
            is_outdated=says_line and bool(self.original_line) and not self.line,
            thumbs=self.reactions.up - self.reactions.down if kind == CommentKind.INLINE else 0,
        )


class _Pull(_Authored):
    number: Annotated[Number, Field(gt=0)]
    title: str = ""
    state: Annotated[Literal["", "OPEN", "CLOSED", "MERGED"], Keyword] = ""
    draft: bool = False
    merged: bool = False
    closed_at: Time | None = None
    merged_at: Time | None = None
    merge_commit_sha: Sha = ""
    pull_request: _Part = _Part()  # Where the list of issues gives the merge.
    head: _Part = _Part()
    base: _Part = _Part()
    labels: list[_Part] = []
    files: list[_Part] = []
    commits: Number | None = None
    changed_files: Number | None = None

    def to_record(self) -> PullRecord:
        merged_at = self.merged_at or self.pull_request.merged_at
        closed_at = self.closed_at or merged_at
        created_at = self.created_at or closed_at or self.updated_at
        if created_at is None:
            raise SkippedRecord("it has no date")
        is_merged = merged_at or self.merged or self.state == "MERGED"
        is_closed = self.state == "CLOSED" or (closed_at and not self.state)
        return PullRecord(
            **self.shared_fields(),
            number=self.number,
            title=self.title,
            state=PullState.MERGED if is_merged else PullState.CLOSED if is_closed else PullState.OPEN,
            created_at=created_at,
            updated_at=self.updated_at or closed_at or created_at,
            is_draft=self.draft,
            closed_at=closed_at,
            merged_at=merged_at,
            merge_commit_sha=self.merge_commit_sha if is_merged else "",  # Otherwise it is only GitHub's trial merge.
            head_sha=self.head.sha,
            head_ref=self.head.ref,
            base_ref=self.base.ref,
            labels=tuple(label.name for label in self.labels if label.name),
            paths=tuple(file.filename for file in self.files if file.filename),
            commit_count=self.commits,
            changed_files=self.changed_files,
        )


class _GitCommit(_Object):
    message: str = ""
    author: _Part = _Part()
    committer: _Part = _Part()


class _Commit(_Object):
    sha: Annotated[str, Field(pattern="^[0-9a-fA-F]{7,64}$")]
    commit: _GitCommit
    parents: list[_Part] = []
    html_url: Link = ""

    def to_record(self) -> CommitRecord:
        date = self.commit.committer.date or self.commit.author.date
        if date is None:
            raise SkippedRecord("it has no date")
        parents = tuple(parent.sha for parent in self.parents)
        return CommitRecord(self.sha.lower(), self.commit.message, date, parents, self.html_url)


def parse_object(value: dict[str, Any]) -> Parsed:
    """Turns a REST object into a record. Raises `SkippedRecord` for one of another kind, or with a bad field."""
    try:
        return _parse(value)
    except ValidationError as error:
        first = error.errors()[0]
        fault = FAULTS.get(first["type"].partition("_")[0], "is refused ({message})")
        cause = fault.format(found=repr(first["input"])[:40], message=first["msg"])
        raise SkippedRecord(f"its `{'.'.join(map(str, first['loc']))}` {cause}") from None


def _parse(value: dict[str, Any]) -> Parsed:
    page, *others = (ADDRESS.match(str(value.get(key))) for key in ADDRESS_KEYS)
    addresses = [address for address in (page, *others) if address]
    repository = addresses[0]["repository"] if addresses else ""
    match value:
        case {"base": {"repo": {"full_name": str(name)}}} if not repository:
            repository = name
    if page and page["section"] in ("issues", "discussions"):
        return Parsed(None, repository)
    if "sha" in value and isinstance(value.get("commit"), dict):
        return Parsed(_Commit.model_validate(value).to_record(), repository)
    anchor = ANCHOR.search(str(value.get("html_url")))
    if "number" not in value and (kind := ANCHORS[anchor[1]] if anchor else _comment_kind(value)):
        comment = _Comment.model_validate(value | {"id": value.get("id") or (anchor and anchor[2])})
        number = next((int(address["number"]) for address in addresses if address["number"]), comment.pull_number)
        record = comment.to_record(kind, number, says_body="body" in value, says_line="line" in value)
        return Parsed(record, repository, kind == CommentKind.CONVERSATION and not (page or anchor))
    if "number" in value and (page or value.keys() & {"head", "base", "merged_at", "pull_request", "user"}):
        is_issue = not page and "repository_url" in value and "pull_request" not in value
        return Parsed(None if is_issue else _Pull.model_validate(value).to_record(), repository)
    if "message" in value and value.keys() & {"documentation_url", "status"}:
        raise SkippedRecord(f"it is an error from GitHub: {str(value['message'])[:200]}")
    raise SkippedRecord("it is not a pull request, review, comment or commit from GitHub")


def _comment_kind(value: dict[str, Any]) -> CommentKind | None:
    if value.keys() & {"diff_hunk", "pull_request_review_id", "in_reply_to_id"}:
        return CommentKind.INLINE
    if "submitted_at" in value or (value.get("state") and "pull_request_url" in value):
        return CommentKind.REVIEW
    if "pull_request_url" in value:
        return CommentKind.INLINE
    return CommentKind.CONVERSATION if "issue_url" in value else None

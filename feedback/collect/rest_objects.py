"""Turns GitHub's REST objects into records, telling them apart by shape."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from feedback.records import (
    MAX_TEXT_CHARACTERS,
    Author,
    CommentKind,
    CommentRecord,
    CommitRecord,
    PullRecord,
    PullState,
    Record,
)

Json = dict[str, Any]

ADDRESS = re.compile(
    r"https?://[^/]+/(?:api/v3/)?(?:repos/)?(?P<repository>[^/]+/[^/]+)"
    r"/(?P<section>pulls?|issues|commits?|git)/(?P<number>\d{1,9}(?=$|[/#?]))?"
)
ADDRESS_KEYS = ("html_url", "pull_request_url", "issue_url", "url")
ANCHORS = {
    "discussion_r": CommentKind.INLINE,
    "pullrequestreview-": CommentKind.REVIEW,
    "issuecomment-": CommentKind.CONVERSATION,
}
ANCHOR = re.compile(rf"#({'|'.join(ANCHORS)})(\d{{1,18}})$")
REVIEW_STATES = frozenset({"APPROVED", "CHANGES_REQUESTED", "COMMENTED", "DISMISSED", "PENDING"})
MAX_NUMBER, MAX_ID = 2**31 - 1, 2**63 - 1
NEVER = datetime(1970, 1, 1, tzinfo=UTC)


class BrokenRecord(ValueError):
    pass


class UnknownShape(ValueError):
    pass


@dataclass(frozen=True, slots=True)
class Parsed:
    record: Record | None  # None for what belongs to a plain issue, which holds no review.
    repository: str  # Empty when the object does not say.
    may_be_on_an_issue: bool = False


def parse_object(value: Json) -> Parsed:
    repository = _repository(value)
    html_address = ADDRESS.match(_text(value, "html_url"))
    on_an_issue = bool(html_address and html_address["section"] == "issues")
    if "sha" in value and isinstance(value.get("commit"), dict):
        return Parsed(_commit(value), repository)
    if kind := _comment_kind(value):
        if on_an_issue:
            return Parsed(None, repository)
        return Parsed(_comment(value, kind), repository, kind == CommentKind.CONVERSATION and not html_address)
    if "number" in value and (html_address or value.keys() & {"head", "base", "merged_at", "pull_request", "user"}):
        is_issue = on_an_issue or (not html_address and "repository_url" in value and "pull_request" not in value)
        return Parsed(None if is_issue else _pull(value), repository)
    if isinstance(value.get("message"), str) and value.keys() & {"documentation_url", "status"}:
        raise UnknownShape(f"it is an error from GitHub: {value['message'][:200]}")
    if value.keys() & {"createdAt", "headRefName", "author"}:
        raise UnknownShape("it looks like the output of `gh pr list --json`; export with `gh api` instead")
    raise UnknownShape("it is not a pull request, review, comment or commit from GitHub's REST API")


def _repository(value: Json) -> str:
    addresses = (ADDRESS.match(_text(value, key)) for key in ADDRESS_KEYS)
    named = next((address["repository"] for address in addresses if address), "")
    return named or _text(_object(_object(value, "base"), "repo"), "full_name")


def _comment_kind(value: Json) -> CommentKind | None:
    if "number" in value:
        return None
    if anchor := ANCHOR.search(_text(value, "html_url")):
        return ANCHORS[anchor[1]]
    if value.keys() & {"diff_hunk", "pull_request_review_id", "in_reply_to_id"}:
        return CommentKind.INLINE
    if "submitted_at" in value or _text(value, "state").upper() in REVIEW_STATES:
        return CommentKind.REVIEW
    if "pull_request_url" in value:
        return CommentKind.INLINE
    return CommentKind.CONVERSATION if "issue_url" in value else None


def _comment(value: Json, kind: CommentKind) -> CommentRecord:
    anchor = ANCHOR.search(_text(value, "html_url"))
    github_id = _integer(value, "id", MAX_ID) or (int(anchor[2]) if anchor else None)
    if github_id is None:
        raise BrokenRecord("it has no id")
    addresses = (ADDRESS.match(_text(value, key)) for key in ADDRESS_KEYS)
    number = next((int(address["number"]) for address in addresses if address and address["number"]), None)
    if number is None:
        raise BrokenRecord(f"comment {github_id} does not say which pull request it is on")
    state = _text(value, "state").upper() if kind == CommentKind.REVIEW else ""
    if state and state not in REVIEW_STATES:
        raise BrokenRecord(f"review {github_id} has the unknown state {state[:40]!r}")
    created_at = _time(value, "submitted_at") or _time(value, "created_at") or _time(value, "updated_at")
    if created_at is None and state != "PENDING":
        raise BrokenRecord(f"comment {github_id} has no date")
    # The diff hunk ends on the line as it was when the comment was written.
    line_keys = ("original_line", "original_start_line") if value.get("original_line") else ("line", "start_line")
    return CommentRecord(
        kind=kind,
        github_id=github_id,
        number=number,
        author=_author(value),
        body=_text(value, "body"),
        created_at=created_at or NEVER,
        updated_at=_time(value, "updated_at") or created_at or NEVER,
        url=_link(value),
        node_id=_text(value, "node_id")[:200],
        path=_text(value, "path"),
        line=_integer(value, line_keys[0]),
        start_line=_integer(value, line_keys[1]),
        diff_hunk=_text(value, "diff_hunk"),
        reply_to_id=_integer(value, "in_reply_to_id", MAX_ID),
        review_id=_integer(value, "pull_request_review_id", MAX_ID),
        review_state=state,
        is_pending=state == "PENDING",
        is_minimized=bool(value.get("minimized")),
        seen_at=created_at if "body" in value and not value.get("updated_at") else None,
    )


def _pull(value: Json) -> PullRecord:
    number = _integer(value, "number")
    if not number:
        raise BrokenRecord("a pull request has no number")
    merged_at = _time(value, "merged_at") or _time(_object(value, "pull_request"), "merged_at")
    closed_at = _time(value, "closed_at") or merged_at
    created_at = _time(value, "created_at") or closed_at or _time(value, "updated_at")
    if created_at is None:
        raise BrokenRecord(f"pull request {number} has no date")
    state_word = _text(value, "state").lower()
    if merged_at or value.get("merged") is True or state_word == "merged":
        state = PullState.MERGED
    else:
        state = PullState.CLOSED if state_word == "closed" or (closed_at and not state_word) else PullState.OPEN
    labels = value.get("labels") if isinstance(value.get("labels"), list) else None
    return PullRecord(
        number=number,
        title=_text(value, "title"),
        author=_author(value),
        state=state,
        created_at=created_at,
        updated_at=_time(value, "updated_at") or closed_at or created_at,
        body=_text(value, "body"),
        url=_link(value),
        node_id=_text(value, "node_id")[:200],
        is_draft=value.get("draft") is True,
        closed_at=closed_at,
        merged_at=merged_at,
        # An unmerged PR's merge_commit_sha is only GitHub's trial merge.
        merge_commit_sha=_text(value, "merge_commit_sha")[:64] if state == PullState.MERGED else "",
        head_sha=_text(_object(value, "head"), "sha")[:64],
        head_ref=_text(_object(value, "head"), "ref"),
        base_ref=_text(_object(value, "base"), "ref"),
        labels=tuple(_text(label, "name") for label in labels or () if isinstance(label, dict)),
        commit_count=_integer(value, "commits"),
        changed_files=_integer(value, "changed_files"),
    )


def _commit(value: Json) -> CommitRecord:
    sha, details = _text(value, "sha").lower(), value["commit"]
    if not re.fullmatch(r"[0-9a-f]{7,64}", sha):
        raise BrokenRecord(f"{sha[:70]!r} is not a commit's SHA")
    committed_at = _time(_object(details, "committer"), "date") or _time(_object(details, "author"), "date")
    if committed_at is None:
        raise BrokenRecord(f"commit {sha[:7]} has no date")
    parents = value.get("parents") if isinstance(value.get("parents"), list) else None
    return CommitRecord(
        sha=sha,
        message=_text(details, "message"),
        committed_at=committed_at,
        parents=tuple(_text(parent, "sha") for parent in parents or () if isinstance(parent, dict)),
        url=_link(value),
    )


def _author(value: Json) -> Author:
    user = _object(value, "user")
    association = _text(value, "author_association").upper()[:40]
    return Author.of(_text(user, "login")[:100], is_bot=user.get("type") == "Bot", association=association)


def _link(value: Json) -> str:
    """It will be shown as a link, so nothing but a plain web address passes."""
    address = _text(value, "html_url")
    return address if re.fullmatch(r"https?://[\w.:/#?=&%~+-]{1,500}", address, re.ASCII) else ""


def _object(value: Json, key: str) -> Json:
    found = value.get(key)
    return found if isinstance(found, dict) else {}


def _text(value: Json, key: str) -> str:
    found = value.get(key)
    if found is not None and not isinstance(found, str):
        raise BrokenRecord(f"its `{key}` is not text")
    if key == "body" and found and len(found) > MAX_TEXT_CHARACTERS:
        raise BrokenRecord(f"its `body` is longer than {MAX_TEXT_CHARACTERS:,} characters")
    return found or ""


def _integer(value: Json, key: str, maximum: int = MAX_NUMBER) -> int | None:
    found = value.get(key)
    if found is None or found == "":
        return None
    # Tools that pass through tables write 12 as "12" or 12.0.
    digits = re.fullmatch(r"(\d{1,19})(?:\.0)?", str(found).strip(), re.ASCII)
    if not digits or int(digits[1]) > maximum:
        raise BrokenRecord(f"its `{key}` is not a whole number in range")
    return int(digits[1])


def _time(value: Json, key: str) -> datetime | None:
    text = _text(value, key).strip()
    if not text:
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise BrokenRecord(f"its `{key}` is {text[:40]!r}, not a date such as 2026-01-31T09:00:00Z") from None
    if not 1900 < moment.year < 2200:
        raise BrokenRecord(f"its `{key}` is in the year {moment.year}")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)

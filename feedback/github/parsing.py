"""GitHub's JSON as records. These raise ordinary exceptions on a wrong shape, for `well_formed` to catch."""

from datetime import UTC, datetime
from typing import Any

from feedback.github.results import Item, ItemKind
from feedback.github.transport import Json
from feedback.records import (
    Author,
    CommentKind,
    CommentRecord,
    CommitRecord,
    DiscussionRecord,
    PullRecord,
    PullState,
)


def moment(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone(UTC)


def optional_moment(text: str | None) -> datetime | None:
    return moment(text) if text else None


def identifier(value: object) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError("no id")
    return value


def actor(node: Json | None, association: str | None = None) -> Author:
    node = node or {}
    return Author.of(node.get("login"), is_bot=node.get("__typename") == "Bot", association=association)


def pull(node: Json, labels: list[Json], files: list[Json]) -> PullRecord:
    return PullRecord(
        **_text(node),
        number=int(node["number"]),
        title=node["title"] or "",
        state=PullState(node["state"].lower()),
        is_draft=bool(node["isDraft"]),
        closed_at=optional_moment(node["closedAt"]),
        merged_at=optional_moment(node["mergedAt"]),
        merge_commit_sha=node["mergeCommit"]["oid"] if node["mergeCommit"] else "",
        head_sha=node["headRefOid"] or "",
        head_ref=node["headRefName"] or "",
        base_ref=node["baseRefName"] or "",
        labels=tuple(label["name"] for label in labels),
        commit_count=node["commits"]["totalCount"] if "commits" in node else None,
        changed_files=node.get("changedFiles"),
        paths=tuple(file["path"] for file in files),
    )


def review(node: Json, number: int) -> CommentRecord:
    values = _comment(node, number)
    submitted_at = optional_moment(node["submittedAt"]) or values["created_at"]
    values |= {"created_at": submitted_at, "updated_at": max(submitted_at, values["updated_at"])}
    return CommentRecord(CommentKind.REVIEW, int(node["fullDatabaseId"]), **values, review_state=node["state"])


def conversation_comment(node: Json, number: int) -> CommentRecord:
    return CommentRecord(CommentKind.CONVERSATION, int(node["fullDatabaseId"]), **_comment(node, number))


def inline_comment(node: Json, number: int, is_resolved: bool) -> CommentRecord:
    reactions = {group["content"]: int(group["reactors"]["totalCount"]) for group in node["reactionGroups"] or ()}
    return CommentRecord(
        CommentKind.INLINE,
        int(node["fullDatabaseId"]),
        **_comment(node, number),
        path=node["path"] or "",
        line=node["originalLine"],
        start_line=node["originalStartLine"],
        diff_hunk=node["diffHunk"] or "",
        reply_to_id=_database_id(node["replyTo"]),
        review_id=_database_id(node["pullRequestReview"]),
        is_resolved=is_resolved,
        is_outdated=bool(node["outdated"]),
        thumbs=reactions.get("THUMBS_UP", 0) - reactions.get("THUMBS_DOWN", 0),
    )


def discussion(node: Json) -> DiscussionRecord:
    return DiscussionRecord(
        **_text(node),
        number=int(node["number"]),
        title=node["title"] or "",
        category=node["category"]["name"],
        is_closed=bool(node["closed"]),
        closed_at=optional_moment(node["closedAt"]),
    )


def item(node: Json) -> Item:
    return Item(
        ItemKind(node["__typename"]),
        int(node["number"]),
        node["url"],
        identifier(node["id"]),
        node["title"] or "",
        node["body"] or "",
        actor(node["author"]),
        moment(node["createdAt"]),
        moment(node["updatedAt"]),
        bool(node["closed"]),
        "" if node.get("isCrossRepository", True) else node["headRefName"],
    )


def rest_item(kind: ItemKind, shape: Json) -> Item:
    return Item(
        kind,
        **rest_text(shape),
        number=int(shape["number"]),
        title=shape["title"],
        updated_at=moment(shape["updated_at"]),
        is_closed=shape["state"] == "closed",
        head_ref=shape["head"]["ref"] if kind is ItemKind.PULL and _is_own_branch(shape) else "",
    )


def _is_own_branch(pull: Json) -> bool:
    head, base = ((pull[end]["label"] or "").partition(":")[0] for end in ("head", "base"))
    return bool(head == base)


def discussion_comment(node: Json, number: int, reply_to_id: int | None = None) -> CommentRecord:
    values = _comment(node, number)
    return CommentRecord(CommentKind.DISCUSSION, int(node["databaseId"]), **values, reply_to_id=reply_to_id)


def commit(node: Json) -> CommitRecord:
    parents = tuple(parent["oid"] for parent in node["parents"]["nodes"])
    return CommitRecord(identifier(node["oid"]), node["message"], moment(node["committedDate"]), parents, node["url"])


def rest_text(item: Json) -> dict[str, Any]:
    """The fields that REST's issues, pulls and comments share."""
    user = item.get("user") or {}
    is_bot = user.get("type") == "Bot"
    return {
        "author": Author.of(user.get("login"), is_bot=is_bot, association=item.get("author_association")),
        "body": item.get("body") or "",
        "created_at": moment(item["created_at"]),
        "url": item["html_url"],
        "node_id": identifier(item["node_id"]),
    }


def _text(node: Json) -> dict[str, Any]:
    return {
        "author": actor(node["author"], node["authorAssociation"]),
        "body": node["body"] or "",
        "created_at": moment(node["createdAt"]),
        "updated_at": moment(node["updatedAt"]),
        "url": node["url"] or "",
        "node_id": identifier(node["id"]),
    }


def _comment(node: Json, number: int) -> dict[str, Any]:
    editor = actor(node["editor"]) if node["editor"] or node["lastEditedAt"] else None  # It may have been deleted.
    return _text(node) | {"number": number, "editor": editor, "is_minimized": bool(node["isMinimized"])}


def _database_id(node: Json | None) -> int | None:
    return int(node["fullDatabaseId"]) if node else None

"""Splits a PR that holds its own comments, as python-github-backup and `gh pr` write it, into REST objects."""

import re
from base64 import urlsafe_b64decode
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from typing import Any

from pydantic.alias_generators import to_snake

from feedback.bots import APP_LOGINS
from feedback.collect.exports import Json
from feedback.collect.rest_objects import ANCHOR, SkippedRecord
from feedback.records import WRITER_ASSOCIATIONS

# `commit_data` is left out: those commits are on the PR's branch, and only the default branch's are stored.
BACKUP_KEYS = ("comment_data", "comment_regular_data", "review_data")
GH_KEYS = ("reviews", "comments")
GH_NAMES = {"url": "html_url", "id": "node_id", "isDraft": "draft", "isMinimized": "minimized"}

# A node id ends in the REST id: as digits in the old format, and as the last of three MessagePack integers in the new.
OLD_NODE_ID = re.compile(rb"\d+:[A-Za-z]+(\d{1,18})")
NEW_NODE_ID = re.compile(rb"\x93\x00(?:[\0-\x7f]|\xcc.|\xcd..|\xce.{4}|\xcf.{8})[\xcc-\xcf]?(.{1,8})", re.DOTALL)


def split_object(value: Json) -> Iterator[Json]:
    """Yields the object in REST's shape, then each comment and review within it."""
    if _is_from_gh(value):
        yield from _split_gh(value)
        return
    yield {"commits": len(_objects(value, "commit_data")) or None} | value
    for key in BACKUP_KEYS:
        yield from _objects(value, key)


def _is_from_gh(value: Json) -> bool:
    """GraphQL's names give it away. REST has `comments` too, but as a number."""
    if value.keys() & {"html_url", "user", "sha"}:
        return False
    is_nested = any(isinstance(value.get(key), list) for key in GH_KEYS)
    return is_nested or bool(value.keys() & {"author", "createdAt", "headRefName", "mergedAt", "updatedAt"})


def _split_gh(value: Json) -> Iterator[Json]:
    address = value.get("url") or next((each.get("url") for each in _objects(value, "comments")), None)
    page = str(address or "").partition("#")[0]
    number = str(value.get("number") or page.rpartition("/")[2])
    if not re.fullmatch("[0-9]{1,9}", number):
        raise SkippedRecord("it does not say which pull request it is; add `number,url,author` to gh's `--json`")
    pull: Json = _renamed(value) | {"number": number, "html_url": page}
    nested = [(key, _renamed(each)) for key in GH_KEYS for each in _objects(value, key)]
    if not any(pull.get(key) for key in ("created_at", "closed_at", "merged_at", "updated_at")):
        dates = (each.get("submitted_at") or each.get("created_at") for _, each in nested)
        pull["created_at"] = min(map(str, filter(None, dates)), default=None)
    yield pull | {
        "head": {"ref": value.get("headRefName"), "sha": value.get("headRefOid")},
        "base": {"ref": value.get("baseRefName")},
        "merge_commit_sha": _object(value, "mergeCommit").get("oid"),
        "commits": len(_objects(value, "commits")) or None,
        "files": [{"filename": file.get("path")} for file in _objects(value, "files")],
    }
    for key, each in nested:
        if each["user"]["login"] == pull["user"]["login"]:
            each["user"] = pull["user"]
        anchor = ANCHOR.search(str(each.get("html_url")))
        github_id = anchor[2] if anchor else _rest_id(each, number)
        link = f"{page}#{'pullrequestreview' if key == 'reviews' else 'issuecomment'}-{github_id}"
        yield each | {"id": github_id, "html_url": link, "pull_number": int(number)}


def _renamed(value: Json) -> Json:
    """gh marks a bot only as a PR's author, with "app/". Elsewhere only its login can tell."""
    login = str(_object(value, "author").get("login") or "")
    is_app = login in APP_LOGINS and str(value.get("authorAssociation")) not in WRITER_ASSOCIATIONS
    user = {"login": login.removeprefix("app/"), "type": "Bot" if is_app or login.startswith("app/") else "User"}
    return {GH_NAMES.get(key) or to_snake(key): each for key, each in value.items()} | {"user": user}


def _rest_id(comment: Json, number: str) -> int:
    """Reads the id out of the node id. Old versions of gh give none, so there it is made from the author and time."""
    node_id = str(comment.get("node_id") or "")
    encoded = re.sub("^[A-Z]+_", "", node_id)
    with suppress(ValueError):
        packed = urlsafe_b64decode(encoded + "==")
        if old := OLD_NODE_ID.fullmatch(packed):
            return int(old[1])
        if new := NEW_NODE_ID.fullmatch(packed):
            return int.from_bytes(new[1])
    identity = [number, node_id, comment["user"]["login"], comment.get("submitted_at") or comment.get("created_at")]
    return int.from_bytes(sha256(ascii(identity).encode()).digest()[:6])


def _object(value: Json, key: str) -> Json:
    found = value.get(key)
    return found if isinstance(found, dict) else {}


def _objects(value: Json, key: str) -> list[Json]:
    found: Any = value.get(key)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []

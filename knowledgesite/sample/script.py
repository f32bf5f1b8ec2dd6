"""The sample's texts, read from YAML into plain values."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import yaml

from feedback.records import CommentKind

FULL_NAME = "sample/made-up-shop"


@dataclass(frozen=True, slots=True)
class Story:
    """What became of a request. The days are None for a step that it never reached."""

    request: str
    rule: str
    fate: str
    decided_days_ago: int | None = None
    landed_days_ago: int | None = None


@dataclass(frozen=True, slots=True)
class Note:
    """Something that a reviewer says, before it has a PR to be said on."""

    path: str
    code: str
    text: str
    kind: CommentKind = CommentKind.INLINE
    fix: str = ""
    by: str = ""
    title: str = ""
    request: str = ""
    category: str = ""
    is_blocking: bool = False
    branch_prefix: str = ""  # That of the coding agent that wrote the PR.
    refusal: str = ""  # The maintainer's reply that turns it down.


@dataclass(frozen=True, slots=True)
class Area:
    label: str
    folder: str
    reviewers: list[str]
    paths: list[str]
    subjects: list[str]
    title_forms: list[str]


@dataclass(frozen=True, slots=True)
class Script:
    stories: list[Story]
    dated_notes: list[tuple[float, Note]]  # With how many days ago each was said.
    one_offs: list[Note]
    latest: list[Note]  # Each is said on the last PR that touches its path and has none of these yet.
    reverts: list[dict[str, Any]]
    areas: list[Area]
    other_paths: list[str]
    files: dict[str, str]
    phrases: dict[str, list[str]]


def read_script() -> Script:
    requests = [*_read("undecided"), *_read("decided"), *_read("landed")]
    one_offs = _read("one_offs")
    shop = _read("shop")
    return Script(
        stories=[_story(request) for request in requests],
        dated_notes=[dated for request in requests for dated in _dated_notes(request)],
        one_offs=[
            *(read_note(row, is_blocking=True) for row in one_offs["findings"]),
            *(read_note(row) for row in one_offs["remarks"]),
        ],
        latest=[read_note(row) for row in (*one_offs["latest"], *one_offs["asides"])],
        reverts=_read("reverts"),
        areas=[Area(**area) for area in shop["areas"]],
        other_paths=shop["other_paths"],
        files=shop["files"],
        phrases=_read("phrases"),
    )


def read_note(row: list[Any], **shared: Any) -> Note:
    path, code, text, *rest = row
    details = {**shared, **(rest[0] if rest else {})}
    kind = CommentKind(details.pop("kind", CommentKind.INLINE))
    return Note(path, code, text, kind, **details)


def _read(name: str) -> Any:
    text = files("knowledgesite.sample").joinpath("texts", f"{name}.yml").read_text(encoding="utf-8")
    return yaml.safe_load(text)


def _story(request: dict[str, Any]) -> Story:
    decided, landed = request.get("decided_days_ago"), request.get("landed_days_ago")
    return Story(request["name"], request["rule"], request["fate"], decided, landed)


def _dated_notes(request: dict[str, Any]) -> list[tuple[float, Note]]:
    periods = [request, *(request[key] for key in ("since", "lately") if key in request)]
    dated = []
    for period in periods:
        first, last = period["days_ago"]
        rows = period["comments"]
        for position, row in enumerate(rows):
            remaining = 1 - position / max(len(rows) - 1, 1)
            if period.get("rising"):
                remaining **= 2
            note = read_note(row, request=request["name"], category=request["category"])
            dated.append((last + (first - last) * remaining, note))
    return dated

"""Puts a draft together from a pattern's evidence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from feedback.remarks import Remark


@dataclass(frozen=True, slots=True)
class Example:
    before: str
    after: str
    path: str


@dataclass(frozen=True, slots=True)
class Draft:
    rule: str
    alternatives: tuple[str, ...] = ()
    reason: str = ""
    example: Example | None = None
    scope: tuple[str, ...] = ()
    tooling: str = ""


def imperative(text: str) -> str:
    sentence = re.split(r"(?<=[.?!])\s", " ".join(text.split()))[0][:160].rstrip(".?! ")
    return f"{sentence[0].upper()}{sentence[1:]}." if sentence else ""


def draft_rule(remarks: Sequence[Remark]) -> Draft:
    wordings = list(dict.fromkeys(filter(None, (imperative(remark.text) for remark in remarks[:10]))))
    wordings = wordings or ["Follow the change that reviewers suggested."]
    return Draft(wordings[0], tuple(wordings[1:4]))

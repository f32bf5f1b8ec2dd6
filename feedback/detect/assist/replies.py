"""Reads a model's replies, believing nothing that it was not given."""

import json
import re
from collections.abc import Sequence
from typing import Any

from feedback.detect.assist.advice import Verdict
from feedback.detect.assist.prompts import excerpt
from feedback.markers import MarkerRecord
from feedback.text.stance import opposes

MAX_REPLY = 10_000
MAX_WORDING = 200  # A little more than the model is asked for, since models count badly.
_THOUGHT_ENDS = ("</think>", "</thinking>")
_LINK = re.compile(r"://|\bwww\.|\bmailto:|\]\(|\]\[", re.IGNORECASE)
_MARKUP = re.compile(r"<[A-Za-z/!?]|&#?\w+;|^\W*\[|^[#>*+=|~-]|^\d+[.)]")
_MENTION = re.compile(r"@\w|#\d|\bGH-\d", re.IGNORECASE)
_BARE_CODE = re.compile(r"\w+(?:(?:[._/]|::)\w+)+|\w+(?=\()|\b[a-z]+[A-Z]\w*|\b[A-Z][a-z]+[A-Z]\w*|(?<!\S)--?\w[\w-]*")
_PLAIN_ENGLISH = re.compile(r"e\.g|i\.e|[a-z]+/[a-z]+")


class InvalidReply(Exception):
    """The message completes "The reply was ignored because…"."""


def without_thoughts(reply: str) -> str:
    for end in _THOUGHT_ENDS:
        reply = reply.rpartition(end)[2]
    return reply.strip()


def _fields(reply: str, **types: type) -> dict[str, Any]:
    if len(reply) > MAX_REPLY or reply.startswith("<think"):
        raise InvalidReply("it was too long or was cut off")
    try:
        fields = json.loads(reply[reply.find("{") : reply.rfind("}") + 1])
    except (ValueError, RecursionError) as error:
        raise InvalidReply("it was not one JSON object") from error
    if fields.get("is_rule") is False:
        fields = {**fields, "rule": fields.get("rule") or "", "strays": fields.get("strays") or []}
    if {name: type(value) for name, value in fields.items()} != types:
        raise InvalidReply("it did not have the fields that were asked for")
    return dict(fields)


def _positions(numbers: list[Any], count: int) -> list[int]:
    if not all(type(number) is int and 1 <= number <= count for number in numbers):
        raise InvalidReply("it chose a number that it was not given")
    return sorted({number - 1 for number in numbers})


def _wording(text: str, evidence: str) -> str:
    text = text.strip()
    if not text.isprintable() or len(text) > MAX_WORDING or len(text.split()) < 2 or text.endswith("?"):
        raise InvalidReply("its wording was not one short instruction")
    parts = text.split("`")
    prose, spans = " x ".join(parts[::2]), parts[1::2]
    if len(parts) % 2 == 0 or not all(spans) or "<!--" in text or "-->" in text or _MARKUP.search(prose):
        raise InvalidReply("its wording held markup")
    if _LINK.search(text) or _MENTION.search(prose):
        raise InvalidReply("its wording held a link or a mention")
    known = set(re.findall(r"\w+", evidence))
    bare = [code for code in _BARE_CODE.findall(prose) if not _PLAIN_ENGLISH.fullmatch(code)]
    for code in spans + bare:
        paths = re.findall(r"\w+(?:[./]\w+)+", code)
        if not known.issuperset(re.findall(r"\w+", code)) or any(path not in evidence for path in paths):
            raise InvalidReply("its wording named code that the comments do not")
    return text[0].upper() + text[1:].rstrip(".!") + "."


def read_verdict(reply: str, remarks: Sequence[MarkerRecord]) -> Verdict:
    fields = _fields(reply, is_rule=bool, strays=list, rule=str)
    strays = _positions(fields["strays"], len(remarks))
    if not fields["is_rule"]:
        return Verdict(reviewed=True, is_rule=False)
    kept = [remark for position, remark in enumerate(remarks) if position not in strays]
    if not kept:
        raise InvalidReply("it kept the rule but none of its comments")
    evidence = "\n".join(text for remark in kept for text in excerpt(remark).values())
    wording = _wording(fields["rule"], evidence)
    if sum(opposes(wording, remark.text) for remark in kept) * 2 > len(kept):
        raise InvalidReply("its wording asked for the opposite of the comments")
    return Verdict(reviewed=True, wording=wording, strays=tuple(remarks[position].key for position in strays))


def read_repeats(reply: str, rules: Sequence[str]) -> dict[int, int]:
    """For each rule that repeats another, the position of the first rule that makes its request."""
    first = list(range(len(rules)))
    for pair in _fields(reply, repeats=list)["repeats"]:
        if not isinstance(pair, list) or len(pair) != 2 or pair[0] == pair[1]:
            raise InvalidReply("it did not give pairs of different rules")
        joined = {first[position] for position in _positions(pair, len(rules))}
        first = [min(joined) if leader in joined else leader for leader in first]
    for later, leader in enumerate(first):
        if any(first[earlier] == leader and opposes(rules[earlier], rules[later]) for earlier in range(later)):
            raise InvalidReply("it joined rules that ask for opposite things")
    return {position: leader for position, leader in enumerate(first) if leader != position}

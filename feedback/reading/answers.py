"""Checks a model's answers, however they arrived. An answer can name only what its question numbered."""

import re
from collections.abc import Collection, Iterable
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from feedback.text.credentials import mask_credentials
from feedback.text.markdown import split_code_spans

MAX_ANSWER_CHARACTERS = 500_000
MAX_SENTENCE_CHARACTERS = 240  # More than the model is asked for, since models count badly.
MOST_SENTENCES = 3

_THOUGHTS = re.compile(r"\A.*</think(?:ing)?>", re.DOTALL)
_LINK_OR_COMMENT = re.compile(r"://[\w-]|\bwww\.\w|\bmailto:|<!--|-->", re.IGNORECASE)
_MARKUP_OR_MENTION = re.compile(r"<[A-Za-z/!?]|\][(\[]|\A[#>*+|~\[-]|@\w|#\d|\bGH-\d")
_CODE_WORD = re.compile(r"\w*(?:_\w|[a-z][A-Z])\w*")


class BadAnswer(Exception):
    """Nothing of the answer was used. The message says why, and quotes none of it."""


class ReadAnswer(BaseModel):
    rules: dict[int, list[str]]
    keep: list[int] = []


class JoinedRule(BaseModel):
    groups: list[int]
    rule: str
    kind: Literal["own", "general", "tool"]


class JoinAnswer(BaseModel):
    rules: list[JoinedRule]
    drop: list[int] = []


Answer = TypeVar("Answer", ReadAnswer, JoinAnswer)


def read_answer(text: str, numbers: Collection[int]) -> ReadAnswer:
    """Parses the answer to a read question. A comment with an unusable sentence is left out, as if unanswered."""
    answer = _parse(text, ReadAnswer)
    _require_given([*answer.rules, *answer.keep], numbers)
    usable = {}
    for number, sentences in answer.rules.items():
        tidied = [_tidy(sentence) for sentence in sentences if sentence.strip()][:MOST_SENTENCES]
        if all(tidied):
            usable[number] = list(dict.fromkeys(tidied))
    if not usable:
        raise BadAnswer("It gave no comment an empty list or short, plain sentences without links.")
    return ReadAnswer(rules=usable, keep=answer.keep)


def join_answer(text: str, numbers: Collection[int]) -> JoinAnswer:
    """Parses the answer to a join question. A group that is listed twice stays with its first rule."""
    answer = _parse(text, JoinAnswer)
    _require_given([*(number for rule in answer.rules for number in rule.groups), *answer.drop], numbers)
    taken: set[int] = set()
    for position, rule in enumerate(answer.rules, 1):
        rule.rule = _tidy(rule.rule)
        if not rule.rule:
            raise BadAnswer(f"Rule {position} is not one short, plain sentence without links.")
        rule.groups = sorted(set(rule.groups) - taken)
        taken.update(rule.groups)
    return JoinAnswer(rules=[rule for rule in answer.rules if rule.groups], drop=sorted(set(answer.drop) - taken))


def can_head(sentence: str, evidence: Iterable[str]) -> bool:
    """Whether a model's sentence may stand as a pattern's rule: no markup, and no code that the evidence lacks."""
    pieces = list(split_code_spans(sentence))
    prose = " x ".join(piece for piece, is_code in pieces if not is_code)
    spans = " ".join(piece for piece, is_code in pieces if is_code)
    known = "\n".join(evidence).casefold()
    names = [*re.findall(r"\w{3,}", spans), *_CODE_WORD.findall(prose)]
    return not _MARKUP_OR_MENTION.search(prose) and all(name.casefold().removesuffix("s") in known for name in names)


def _parse(text: str, shape: type[Answer]) -> Answer:
    if len(text) > MAX_ANSWER_CHARACTERS:
        raise BadAnswer(f"It is longer than {MAX_ANSWER_CHARACTERS:,} characters.")
    # Models think aloud first, and wrap their JSON in a fence or a sentence.
    text = _THOUGHTS.sub("", text)
    try:
        return shape.model_validate_json(text[text.find("{") : text.rfind("}") + 1].encode(errors="replace"))
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            raise BadAnswer("It is not one whole JSON object.") from error
        raise BadAnswer(
            f"Its `{first['loc'][0]}` does not have the shape that was asked for: {first['msg']}."
        ) from error


def _require_given(named: Iterable[int], numbers: Collection[int]) -> None:
    if strangers := set(named).difference(numbers):
        raise BadAnswer(f"It names the number {str(min(strangers))[:20]}, which the question does not have.")


def _tidy(sentence: str) -> str:
    """Gives a sentence one form, so that equal ones compare equal. Returns "" for one that cannot be used."""
    sentence = " ".join(sentence.split()).rstrip(".! ")
    is_plain = sentence.isprintable() and not _LINK_OR_COMMENT.search(sentence) and sentence.count("`") % 2 == 0
    # One word is no rule, and a weak model often copies the question's placeholder.
    is_sentence = " " in sentence and len(sentence) <= MAX_SENTENCE_CHARACTERS
    if not (is_plain and is_sentence and mask_credentials(sentence) == sentence):
        return ""
    return f"{sentence[0].upper()}{sentence[1:]}."

"""A wording for a comment in which no sentence asks for anything, made so that it claims no more than was said."""

import re
from collections import Counter
from collections.abc import Sequence

from feedback.drafting.edits import code_tokens
from feedback.markers import MarkerRecord
from feedback.text import english
from feedback.text.credentials import mask_credentials
from feedback.text.requests.polish import trimmed, without_pointers
from feedback.text.requests.rewording import MAX_LENGTH, Wording, sentence
from feedback.text.sentences import CODE, MARK, Prose, is_whole, parse_prose, terms, without_hedges

QUALITY = 0.15
_YES_OR_NO = re.compile(
    rf"(?P<verb>is|are|can|will) (?P<subject>the \w+|this|these|it|there|{CODE}) (?P<rest>.+)", re.IGNORECASE
)
_CONVERSATION = re.compile(
    r"\b(?:i|me|my|you|your|thanks?|why|what|how|lgtm|good|great|nice|fixed|done|works|correct|fine)\b", re.IGNORECASE
)
_SHORT_ENGLISH = frozenset({"a", "no", "as", "do", "me", "in", "so", "was", "also", "will", "an", "of", "is"})


def _is_foreign(text: str) -> bool:
    """Other languages share a few short words with English, and none of the rest."""
    words = re.findall(r"[^\W\d_]+", text.replace(MARK, "").lower())
    if not (english.FUNCTION_WORDS | english.VERBS).isdisjoint(set(words) - _SHORT_ENGLISH):
        return False
    return len(words) > 5 or not "".join(words).isascii()


def _observation(text: str, is_question: bool) -> tuple[str, str]:
    """The words to start with, and the claim that follows them."""
    if question := _YES_OR_NO.fullmatch(text):
        return "check whether", f"{question['subject']} {question['verb'].lower()} {question['rest']}"
    first, _, rest = text.partition(" ")
    if (
        is_question
        or first.lower() in ("given", "that", "as", "because", "since", "to", "don't")
        or first.lower() in english.FINITE - {"it's", "there's", "that's"}
    ):
        return "", ""
    text = text if text[1:2].isupper() else text[0].lower() + text[1:]
    if first.lower() in english.FINITE or not english.FINITE.isdisjoint(rest.split()):
        return "keep in mind that", text
    if len(text.split()) > 5:
        is_statement = first.lower() in ("we", "this", "it") or re.match(rf"{CODE} \w+s\b", text)
        return ("keep in mind that", text) if is_statement else ("", "")
    is_thing = first.isalpha() and first.lower() not in english.FUNCTION_WORDS | {"go"} and MARK not in rest
    return ("watch for", text) if is_thing else ("", "")


def last_resort(markers: Sequence[MarkerRecord]) -> str:
    """Where no comment can be reworded: the code that reviewers keep naming, or else keep commenting on."""
    needed = max(2, len({marker.number for marker in markers}) / 2)
    named = {(span, marker.number) for marker in markers for span in parse_prose(marker.text).spans}
    commented_on = {
        (token, marker.number) for marker in markers for token in code_tokens(mask_credentials(marker.code))
    }
    for mentions in (named, commented_on):
        for code, count in Counter(code for code, _ in sorted(mentions)).most_common(1):
            wording = f"Check each use of `{code}`."
            if count >= needed and len(wording) <= MAX_LENGTH:
                return wording
    return "Follow what reviewers asked of similar code."


def observations(prose: Prose) -> list[Wording]:
    found = []
    for original in prose.sentences[:2]:
        text, kept = without_hedges(original), 1.0
        if not text or _CONVERSATION.search(text):
            continue
        if not _is_foreign(text):
            lead, claim = _observation(trimmed(text) or text, original.endswith("?"))
            claim, kept = without_pointers(claim)
            if not terms(prose.restore(claim)):
                continue
            text = f"{lead} {claim}".strip()
        wording = prose.restore(sentence(text.rstrip("。？！")))
        if is_whole(text) and 0 < len(wording) <= MAX_LENGTH:
            found.append(Wording(wording, QUALITY * kept))
    return found

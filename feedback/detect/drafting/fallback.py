"""A wording for a comment in which no sentence asks for anything, made so that it claims no more than was said."""

import re

from feedback.detect.drafting import english
from feedback.detect.drafting.polish import is_whole, trimmed, without_pointers
from feedback.detect.drafting.rewording import MAX_LENGTH, Wording, plain, sentence
from feedback.detect.drafting.sentences import CODE, MARK, Prose, terms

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
        or first.lower() in ("given", "that", "as", "because", "since", "to")
        or first.lower() in english.FINITE - {"it's", "there's", "that's"}
    ):
        return "", ""
    text = text if text[1:2].isupper() else text[0].lower() + text[1:]
    if first.lower() in english.FINITE or not english.FINITE.isdisjoint(rest.split()):
        return "keep in mind that", text
    if len(text.split()) > 5:
        is_statement = first.lower() in ("we", "this", "it") or re.match(rf"{CODE} \w+s\b", text)
        return ("keep in mind that", text) if is_statement else ("", "")
    is_thing = first.isalpha() and first.lower() not in english.FUNCTION_WORDS and MARK not in rest
    return ("watch for", text) if is_thing else ("", "")


def last_resort(recurring_code: str) -> str:
    wording = f"Check each use of `{recurring_code}`."
    return wording if recurring_code and len(wording) <= MAX_LENGTH else "Follow what reviewers asked of similar code."


def observations(prose: Prose) -> list[Wording]:
    found = []
    for original in prose.sentences[:2]:
        text, kept = plain(original), 1.0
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

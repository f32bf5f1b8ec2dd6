"""A wording for evidence in which no sentence asks for anything, made so that it claims no more than was said."""

import re
from collections.abc import Sequence

from feedback.detect.drafting import english
from feedback.detect.drafting.rewording import MAX_LENGTH, Wording, plain, sentence, without_pointers
from feedback.detect.drafting.sentences import CODE, LINK, Prose

LAST_RESORT = "Follow the reviewers' suggestions for similar code."
QUALITY = 0.15
_YES_OR_NO = re.compile(
    rf"(?P<verb>is|are|can|will) (?P<subject>(?:the|this|these) \w+(?= \w+ \w)|the \w+|this|these|it|there|we|{CODE}) (?P<rest>.+)",
    re.IGNORECASE,
)
_PERSONAL = re.compile(r"\b(?:i|me|my|you|your|thanks|why|what|how)\b", re.IGNORECASE)


def _reworded(original: str) -> str:
    text = plain(original)
    if LINK in text or _PERSONAL.search(text) or "?" in text or not text:
        return ""
    if question := _YES_OR_NO.fullmatch(text):
        verb = "is" if question["subject"].lower() == "these" else question["verb"].lower()
        return f"check whether {question['subject']} {verb} {question['rest']}"
    if original.endswith("?"):
        return ""
    text = text if text[1:2].isupper() else text[0].lower() + text[1:]
    first, _, rest = text.partition(" ")
    if first in english.FINITE and "'" not in first:
        return f"keep in mind that the code {text}"
    if english.has_finite_verb(rest) or len(text.split()) > 5:
        return f"keep in mind that {text}"
    return "" if english.FUNCTION_WORDS.issuperset(text.split()) else f"watch for {text}"


def observations(prose: Prose) -> Sequence[Wording]:
    found = []
    for original in prose.sentences[:2]:
        text, kept = without_pointers(_reworded(original))
        text = prose.restore(sentence(text))
        if 0 < len(text) <= MAX_LENGTH:
            found.append(Wording(text, QUALITY * kept))
    return found

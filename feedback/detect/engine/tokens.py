"""Splits a marker's prose into sentences and terms."""

import re
from itertools import pairwise

from feedback.text.english import stem
from feedback.text.sentences import SENTENCE_END
from feedback.text.translation import FOREIGN

MAX_CHARACTERS = 2000
MAX_SENTENCES = 12

# Links, commit ids, mentions and hedges.
_NOISE = re.compile(
    r"(?<![\w`])(?:https?://\S++|@[\w-]++|(?:[0-9a-f]{7,40}"
    r"|(?i:nit(?:pick)?s?|i (?:think|guess|believe)|imh?o|maybe|perhaps|probably|please|btw|(?:could|can) you))\b)"
)
_WORD = re.compile(r"[^\W\d]\w+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NOT_A_WORD = re.compile(rf"(?:[\W_]|\b\w+{FOREIGN}\b)+")
_FUNCTION_WORDS = """
    a about after all also an and any are as at be because been before but by can could did do does don for from had has
    have here how if in into is isn it its just may me might more my no not now of on one only or our out should so some
    such than that the their them then there these they this those to too up us very was we were what when where which
    while who why will with would you your
"""
_FUNCTION_STEMS = frozenset(map(stem, _FUNCTION_WORDS.split()))


def sentences(text: str) -> list[str]:
    parts = SENTENCE_END.split(text[:MAX_CHARACTERS])
    return [part.strip() for part in parts if _WORD.search(part)][:MAX_SENTENCES]


def _without_noise(text: str) -> str:
    return _NOISE.sub(" ", text)


def plain(text: str) -> str:
    """Lower-case words with identifiers split up, which is what the sentence vectors read best."""
    spaced = _HUMP.sub(" ", _without_noise(text).replace("'", "").replace("’", ""))
    return _NOT_A_WORD.sub(" ", spaced).lower().strip()


def terms(text: str) -> list[str]:
    """Stemmed words, with identifiers kept whole."""
    return [stem(word) for word in _WORD.findall(_without_noise(text).lower())]


def phrases(words: list[str]) -> list[str]:
    content = [word for word in words if word not in _FUNCTION_STEMS]
    return [f"{first} {second}" for first, second in pairwise(content)]

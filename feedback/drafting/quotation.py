"""Picks the words that head a pattern which has no draft."""

import re
from collections.abc import Sequence

from feedback.drafting.support import Support, words_of
from feedback.markers import MarkerRecord
from feedback.text.requests import requests_in
from feedback.text.sentences import SENTENCE_END
from feedback.wording import WORD

MAX_LENGTH = 220
FEWEST_WORDS, GOOD_LENGTH = 8, 110  # A passage with fewer words, or more characters, has to share more to be chosen.
MOST_CENTRAL = 8
REQUEST_BONUS = 1.3
MIN_MARKED_SHARE = 0.3  # Of the other PRs, which must use a word for it to be marked.

_LINK = re.compile(r"https?://\S+")
_WORD = re.compile(WORD)


def quotation_for(markers: Sequence[MarkerRecord], support: Support) -> str:
    """The most typical sentence, or pair of sentences, as it was written. Where none has words, a suggested line."""

    def typicality(passage: str) -> float:
        weights = [support.weight([word]) for word in sorted(words_of(_LINK.sub("", passage)))]
        shared = sum(weight**2 for weight in weights) * (sum(weights) / max(len(weights), 1)) ** 0.25
        fit = min(1, (len(passage.split()) / FEWEST_WORDS) ** 0.5) * min(1, GOOD_LENGTH / len(passage))
        return float(shared * fit) * (REQUEST_BONUS if requests_in(passage) else 1)

    texts = [marker.text for marker in markers if marker.text]
    passages = [passage for text in texts[:MOST_CENTRAL] for passage in _passages(text)]
    lines = (line.strip() for marker in markers for line in (marker.suggestion or "").split("\n"))
    suggested = [f"`{line}`" for line in lines if 0 < len(line) < MAX_LENGTH and "`" not in line]
    return max(passages or suggested, key=typicality, default="")


def _passages(text: str) -> list[str]:
    sentences = [" ".join(part.split()) for part in SENTENCE_END.split(text) if _WORD.search(part)]
    pairs = [" ".join(sentences[start : start + 2]) for start in range(len(sentences) - 1)]
    fitting = [each for each in sentences + pairs if len(each) <= MAX_LENGTH and each.count("`") % 2 == 0]
    return fitting or [f"{each[: MAX_LENGTH - 1]}…" if len(each) > MAX_LENGTH else each for each in sentences[:1]]


def shared_words_in(quotation: str, support: Support) -> tuple[str, ...]:
    words = dict.fromkeys(_WORD.findall(_LINK.sub("", quotation)))
    return tuple(word for word in words if support.weight(words_of(word)) >= MIN_MARKED_SHARE)

"""Chooses a comment's category."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from feedback.categories import CATEGORIES, NONE
from feedback.classify.features import Tokens, features, tokenise

if TYPE_CHECKING:
    from feedback.classify.weights import Weights

# A comment that is `none` can never join a pattern, so `none` needs more than the highest score.
MIN_NONE_PROBABILITY = 0.6
BATCH = 64


class Classification(NamedTuple):
    category: str
    confidence: float


def classify(text: str, categories: Collection[str] = CATEGORIES, *, path: str = "") -> Classification:
    """The likeliest category, or `none` when the text asks for nothing or that category is not allowed."""
    return classify_many([text], categories, paths=[path])[0]


def classify_many(
    texts: Sequence[str], categories: Collection[str] = CATEGORIES, *, paths: Sequence[str] | None = None
) -> list[Classification]:
    if paths is None:
        paths = [""] * len(texts)
    if len(paths) != len(texts):
        raise ValueError(f"Expected one path for each of {len(texts)} texts, got {len(paths)}.")
    return classify_with(_shipped_weights(), texts, categories, paths)


def classify_with(
    weights: "Weights", texts: Sequence[str], categories: Collection[str], paths: Sequence[str]
) -> list[Classification]:
    answers = []
    for start in range(0, len(texts), BATCH):
        tokenised = [tokenise(text) for text in texts[start : start + BATCH]]
        scored = weights.probabilities(list(map(features, tokenised, paths[start : start + BATCH])))
        for tokens, probabilities in zip(tokenised, scored, strict=True):
            answers.append(_choose(tokens, probabilities, categories))
    return answers


def _choose(tokens: Tokens, probabilities: dict[str, float], categories: Collection[str]) -> Classification:
    if tokens.is_blank:
        return Classification(NONE, 1.0)
    asks_nothing = probabilities.pop(NONE)
    if asks_nothing >= MIN_NONE_PROBABILITY and tokens.suggestion is None:
        return Classification(NONE, round(asks_nothing, 2))
    best = max(probabilities, key=probabilities.__getitem__)
    if best in categories:
        return Classification(best, round(probabilities[best], 2))
    allowed = sum(probability for category, probability in probabilities.items() if category in categories)
    return Classification(NONE, round(1 - allowed, 2))


@cache
def _shipped_weights() -> "Weights":
    from feedback.classify.weights import Weights  # Most commands never classify, and need not wait for numpy.

    return Weights.load()

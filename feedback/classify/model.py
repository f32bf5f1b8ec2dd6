"""Scores comments with the shipped weights."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from feedback.categories import CATEGORIES, NONE
from feedback.classify.features import terms

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")


class Classification(NamedTuple):
    category: str
    confidence: float


@cache
def _weights() -> Any:
    import numpy as np

    with np.load(WEIGHTS_FILE) as file:
        index = {term: row for row, term in enumerate(file["terms"].tobytes().decode().split("\n"))}
        return index, file["weights"].astype(np.float32), file["bias"], file["labels"].tolist()


def classify(text: str, categories: Collection[str] = CATEGORIES, *, path: str = "") -> Classification:
    return classify_many([text], categories, paths=[path])[0]


def classify_many(
    texts: Sequence[str], categories: Collection[str] = CATEGORIES, *, paths: Sequence[str] | None = None
) -> list[Classification]:
    import numpy as np

    index, weights, bias, labels = _weights()
    answers = []
    for text, path in zip(texts, paths or [""] * len(texts), strict=True):
        if not text.strip():
            answers.append(Classification(NONE, 1.0))
            continue
        rows = [index[term] for term in terms(text, path) if term in index]
        odds = np.exp(weights[rows].sum(axis=0) / max(len(rows), 1) ** 0.5 + bias)
        best = labels[odds.argmax()]
        answers.append(Classification(best if best in categories else NONE, round(float(odds.max() / odds.sum()), 2)))
    return answers

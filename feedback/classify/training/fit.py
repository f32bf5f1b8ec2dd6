"""Logistic regression in which a word also learns from words of like meaning and spelling.

A word's score is its own weight, plus a projection of its wordllama vector, plus the weights of its character n-grams.
All three are linear, so they are added up here, and classifying needs one table and no encoder.
"""

import json
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from feedback.classify.features import CODE, PAIR, PATH, SHAPE, TOPIC, WORD, features, tokenise
from feedback.classify.training.dataset import LabelledComment
from feedback.classify.weights import STEP, Weights
from feedback.text.embedding import embed

# How freely each kind of evidence may move the scores. All of these were chosen by cross-validation.
OWN_SCALE = {WORD: 0.8, PAIR: 0.7, CODE: 0.5, PATH: 0.4, SHAPE: 0.3, TOPIC: 0.35}
MEANING_SCALE = {WORD: 1.0, CODE: 0.5}
SPELLING_SCALE = {WORD: 1.0}
INVERSE_REGULARISATION = 0.9
CLASS_BALANCE = 0.6  # 0 keeps the labels' frequencies, 1 makes them equal.
# The data sets were collected by topic, so they hold more of these than everyday reviews do. In log odds.
PRIOR_SHIFT = {"security": -0.6, "performance": -0.6, "testing": -0.4, "naming": -0.4}
SHARPENING = 1.25  # Regularisation leaves the model less confident than it is right.
MIN_COMMENTS = 2
FULL_RARITY = 5  # The inverse document frequency at which a term has its kind's full scale.


def fit(examples: Sequence[LabelledComment]) -> Weights:
    rows = [features(tokenise(example.text), example.path) for example in examples]
    counts = Counter(name for row in rows for name in row)
    names = {name for name, count in counts.items() if count >= MIN_COMMENTS or name.startswith(WORD)}
    names.update(WORD + word for word in _common_words())
    vectorizer = DictVectorizer().fit([dict.fromkeys(names, 1)])
    ordered_names = vectorizer.feature_names_
    expansion = _expansion(ordered_names, np.array([counts[name] for name in ordered_names]), len(rows))

    regression = LogisticRegression(C=INVERSE_REGULARISATION, max_iter=500)
    labels = [example.label for example in examples]
    regression.fit(vectorizer.transform(rows) @ expansion, labels, sample_weight=_sample_weights(examples))
    positions = {name: row for row, name in enumerate(ordered_names)}
    classes = regression.classes_.tolist()
    bias = regression.intercept_ + [PRIOR_SHIFT.get(label, 0) for label in classes]
    scores = SHARPENING * (expansion @ regression.coef_.T)
    return Weights(classes, positions, (scores / STEP).round().astype(np.int16), SHARPENING * bias)


def _common_words() -> list[str]:
    """The words in wordllama's vocabulary, which get a score even if no example uses them."""
    file = distribution("wordllama").locate_file("wordllama/tokenizers/l2_supercat_tokenizer_config.json")
    pieces = json.loads(Path(str(file)).read_text(encoding="utf-8"))["model"]["vocab"]
    return [piece[1:].lower() for piece in pieces if piece.startswith("▁") and piece[1:].isalpha()]


def _expansion(names: Sequence[str], counts: NDArray[np.int64], comment_count: int) -> Any:
    """A sparse matrix from each feature to the parameters that make up its score."""
    kinds, terms = zip(*((name[:2], name[2:]) for name in names), strict=True)
    rarity = np.log(comment_count / (1 + counts)) / FULL_RARITY
    rarity[np.isin(kinds, (SHAPE, TOPIC))] = 1

    def scale(by_kind: dict[str, float], factor: NDArray[np.float64]) -> Any:
        return sparse.diags(np.array([by_kind.get(kind, 0) for kind in kinds]) * factor)

    is_word = np.isin(kinds, tuple(MEANING_SCALE))
    words = [term if kind in MEANING_SCALE else "" for kind, term in zip(kinds, terms, strict=True)]
    meanings = embed(words)
    meanings[is_word] -= meanings[is_word].mean(axis=0)
    spellings = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=6, use_idf=False).fit_transform(words)
    parts = [
        scale(OWN_SCALE, rarity * (counts >= MIN_COMMENTS)),
        scale(MEANING_SCALE, np.minimum(rarity, 1)) @ sparse.csr_matrix(meanings),
        scale(SPELLING_SCALE, rarity) @ spellings,
    ]
    return sparse.hstack(parts, format="csr")


def _sample_weights(examples: Sequence[LabelledComment]) -> NDArray[np.float64]:
    """Weighs the examples, so that a reply pasted again and again counts once and rare labels count for more."""
    wordings = [(example.source, " ".join(tokenise(example.text).words) or example.text) for example in examples]
    repeats = Counter(wordings)
    weights = np.array([example.weight for example in examples]) / [repeats[wording] for wording in wordings]
    _, labels = np.unique([example.label for example in examples], return_inverse=True)
    totals = np.bincount(labels, weights)
    balanced: NDArray[np.float64] = weights * (totals.mean() / totals[labels]) ** CLASS_BALANCE
    return balanced

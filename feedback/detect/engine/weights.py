"""The fitted numbers, which `python -m feedback.detect.engine.training` writes."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from feedback.detect.engine.arrays import Features, Floats, Rows, sigmoid

LEXICON_FILE = Path(__file__).with_name("lexicon.npz")
WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Lexicon:
    """What is known of review language before any repository is read."""

    centre: Floats  # The mean sentence vector.
    requests: Floats  # Vectors of common requests, with the wordings of one prototype next to each other.
    prototype_starts: Rows
    prototypes: Floats  # The mean of each prototype's wordings.
    chatter: Floats  # Vectors of sentences that state no rule.
    common_terms: Rows
    common_shares: Floats  # Of comments that hold each of those terms.


@dataclass(frozen=True)
class Logistic:
    bias: float
    weights: dict[str, float]

    def __call__(self, features: Features) -> Floats:
        total = sum(weight * features[name].astype(np.float32) for name, weight in self.weights.items())
        return sigmoid(np.asarray(total + self.bias))


@dataclass(frozen=True)
class EngineWeights:
    link: Logistic  # Do two markers make the same request?
    rank: Logistic  # Is a group one request?


@cache
def lexicon() -> Lexicon:
    with np.load(LEXICON_FILE) as file:
        arrays = {name: file[name] for name in file.files}
    return Lexicon(**{name: a.astype(np.float32) if a.dtype == np.float16 else a for name, a in arrays.items()})


@cache
def shipped_weights() -> EngineWeights:
    return EngineWeights(**{name: Logistic(**model) for name, model in json.loads(WEIGHTS_FILE.read_text()).items()})

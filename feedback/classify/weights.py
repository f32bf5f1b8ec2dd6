"""The fitted model: for each feature, a score towards each label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
STEP = 1 / 128  # Scores are whole multiples of this: a small table is quicker to read, and compresses well.
UNKNOWN = -1


@dataclass(frozen=True, slots=True)
class Weights:
    labels: list[str]
    rows: dict[str, int]  # By feature name, in the order of the rows of scores.
    scores: NDArray[np.int16]
    bias: NDArray[np.float64]

    @classmethod
    def load(cls, file: Path = WEIGHTS_FILE) -> Self:
        with np.load(file, allow_pickle=False) as arrays:
            names = arrays["features"].tobytes().decode().split("\n")
            rows = {name: row for row, name in enumerate(names)}
            scores = np.ascontiguousarray(arrays["scores"])  # Stored by column, but read by row.
            return cls(arrays["labels"].tolist(), rows, scores, arrays["bias"])

    def save(self, file: Path) -> None:
        np.savez_compressed(
            file,
            labels=np.array(self.labels),
            features=np.frombuffer("\n".join(self.rows).encode(), dtype=np.uint8),
            scores=np.asfortranarray(self.scores),
            bias=self.bias,
        )

    def probabilities(self, comments: Sequence[Mapping[str, float]]) -> list[dict[str, float]]:
        """For each comment's features, of which it has at least one, the probability of each label."""
        rows = np.fromiter(map(self.rows.get, chain.from_iterable(comments), repeat(UNKNOWN)), np.intp)
        strengths = np.fromiter(chain.from_iterable(features.values() for features in comments), np.float64)
        strengths[rows == UNKNOWN] = 0
        starts = np.cumsum([0, *map(len, comments[:-1])])
        votes = self.scores.take(rows, axis=0) * strengths[:, None]
        totals = STEP * np.add.reduceat(votes, starts) + self.bias
        odds = np.exp(totals - totals.max(axis=1, keepdims=True))
        shares = odds / odds.sum(axis=1, keepdims=True)
        return [dict(zip(self.labels, row, strict=True)) for row in shares.tolist()]

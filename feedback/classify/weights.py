"""The fitted model: for each feature, a score towards each label."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
STEP = 1 / 128  # Scores are stored as whole multiples of this, which compress well.


@dataclass(frozen=True, slots=True)
class Weights:
    labels: list[str]
    rows: dict[str, int]  # By feature name, in the order of the rows of scores.
    scores: NDArray[np.float64]
    bias: NDArray[np.float64]

    @classmethod
    def load(cls, file: Path = WEIGHTS_FILE) -> Self:
        with np.load(file, allow_pickle=False) as arrays:
            names = arrays["features"].tobytes().decode().split("\n")
            rows = {name: row for row, name in enumerate(names)}
            scores = np.ascontiguousarray(arrays["scores"]) * STEP  # Stored by column, but read by row.
            return cls(arrays["labels"].tolist(), rows, scores, arrays["bias"])

    def save(self, file: Path) -> None:
        np.savez_compressed(
            file,
            labels=np.array(self.labels),
            features=np.frombuffer("\n".join(self.rows).encode(), dtype=np.uint8),
            scores=np.asfortranarray((self.scores / STEP).round().astype(np.int16)),
            bias=self.bias,
        )

    def probabilities(self, features: Mapping[str, float]) -> dict[str, float]:
        rows = np.array([self.rows.get(name, -1) for name in features], dtype=np.intp)
        strengths = np.fromiter(features.values(), dtype=np.float64) * (rows >= 0)
        totals = strengths @ self.scores.take(rows, axis=0) + self.bias
        odds = np.exp(totals - totals.max())
        return dict(zip(self.labels, (odds / odds.sum()).tolist(), strict=True))

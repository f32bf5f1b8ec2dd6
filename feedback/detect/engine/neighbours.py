"""Finds each remark's nearest neighbours on other PRs, in time and memory that grow in step with the remarks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from feedback.detect.engine.arrays import Floats, Rows, incidence, unit
from feedback.detect.engine.space import Points

NEIGHBOURS = 30
EXHAUSTIVE = 6000  # No remark is compared with more than about this many.
CELL_SIZE = 1200
CELLS_EACH = 3
ROUNDS = 4
BATCH = 500


@dataclass(frozen=True)
class Neighbours:
    rows: Rows  # For each remark, nearest first.
    likeness: Floats  # 0 where there are too few.


def find_neighbours(points: Points, numbers: Rows) -> Neighbours:
    found = Neighbours(np.zeros((len(points), NEIGHBOURS), np.int32), np.zeros((len(points), NEIGHBOURS), np.float32))
    for seekers, pool in _cells(points.meaning):
        candidates = points[pool]
        count = min(NEIGHBOURS, len(pool))
        for start in range(0, len(seekers), BATCH):
            rows = seekers[start : start + BATCH]
            table = points[rows].likeness(candidates)
            table[numbers[rows, None] == numbers[pool]] = 0
            nearest = np.argpartition(table, -count, axis=1)[:, -count:]
            likeness = np.take_along_axis(table, nearest, axis=1)
            order = np.argsort(-likeness, axis=1, kind="stable")
            found.rows[rows, :count] = pool[np.take_along_axis(nearest, order, axis=1)]
            found.likeness[rows, :count] = np.take_along_axis(likeness, order, axis=1).clip(min=0)
    return found


def _cells(vectors: Floats) -> Iterator[tuple[Rows, Rows]]:
    """The remarks whose home is each k-means cell, and those near enough to it to be their neighbours."""
    if len(vectors) <= EXHAUSTIVE:
        yield np.arange(len(vectors)), np.arange(len(vectors))
        return
    centres = vectors[::CELL_SIZE]
    for _ in range(ROUNDS):
        homes = _nearest_centres(vectors, centres)[:, :1]
        centres = unit(incidence(homes.tolist(), len(centres)).T @ vectors)
    nearest = _nearest_centres(vectors, centres)
    for cell in range(len(centres)):
        pool = np.flatnonzero((nearest == cell).any(axis=1))
        shares = -(-len(pool) // EXHAUSTIVE)
        for share in range(shares):
            part = pool[share::shares]
            yield part[nearest[part, 0] == cell], part


def _nearest_centres(vectors: Floats, centres: Floats) -> Rows:
    batches = (vectors[start : start + BATCH] for start in range(0, len(vectors), BATCH))
    return np.concatenate([np.argsort(-batch @ centres.T, kind="stable")[:, :CELLS_EACH].copy() for batch in batches])

"""A repository's markers as vectors, with each one's nearest neighbours on other PRs.

Time and memory grow in step with the markers. Nothing here needs the fitted weights.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from feedback.detect.engine.arrays import Features, Floats, Rows, Sparse, averaging, incidence, numbered, unit
from feedback.detect.engine.encoding import Encoding, encode
from feedback.detect.engine.space import Background, Points, background_of, locate
from feedback.markers import MarkerRecord

NEIGHBOURS = 30
EXHAUSTIVE = 6000  # No marker is compared with more than about this many.
CELL_SIZE = 1200
CELLS_EACH = 3
ROUNDS = 4
BATCH = 500


@dataclass(frozen=True)
class Neighbours:
    rows: Rows  # For each marker, nearest first.
    likeness: Floats  # 0 where there are too few.


@dataclass(frozen=True)
class Corpus:
    markers: list[MarkerRecord]
    numbers: Rows
    labels: Features  # What two markers can have in common besides their words.
    encoding: Encoding
    background: Background
    points: Points
    neighbours: Neighbours
    siblings: Sparse  # Averages, for each marker, what else its reviewer said of the same line in the same PR.


def build_corpus(markers: Sequence[MarkerRecord]) -> Corpus:
    ordered = sorted(markers, key=lambda marker: marker.key)
    numbers = np.array([marker.number for marker in ordered])
    labels = {
        "author": numbered(marker.author for marker in ordered),
        "category": numbered(marker.category for marker in ordered),
        "file_type": numbered(marker.path.rpartition(".")[2] for marker in ordered),
    }
    encoding = encode(ordered)
    background = background_of(encoding)
    points = locate(encoding, background)
    neighbours = find_neighbours(points, numbers)
    return Corpus(ordered, numbers, labels, encoding, background, points, neighbours, _siblings(ordered))


def _siblings(markers: Sequence[MarkerRecord]) -> Sparse:
    places: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for row, marker in enumerate(markers):
        if marker.code:
            places[marker.number, marker.author, marker.path, marker.code].append(row)
    others = {row: [other for other in rows if other != row] for rows in places.values() for row in rows}
    return averaging([others.get(row, []) for row in range(len(markers))], len(markers))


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
    """The markers whose home is each k-means cell, and those near enough to it to be their neighbours."""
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

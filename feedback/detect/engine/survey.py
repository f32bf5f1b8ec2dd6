"""Everything about a repository's remarks that needs no fitted weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from feedback.detect.engine.arrays import Features, Rows, numbered
from feedback.detect.engine.neighbours import Neighbours, find_neighbours
from feedback.detect.engine.reading import Reading, read
from feedback.detect.engine.space import Background, Points, background_of, locate
from feedback.remarks import Remark


@dataclass(frozen=True)
class Survey:
    remarks: list[Remark]
    numbers: Rows
    labels: Features  # What two remarks can have in common besides their words.
    reading: Reading
    background: Background
    points: Points
    neighbours: Neighbours


def survey(remarks: Sequence[Remark]) -> Survey:
    ordered = sorted(remarks, key=lambda remark: remark.key)
    numbers = np.array([remark.number for remark in ordered])
    labels = {
        "author": numbered(remark.author for remark in ordered),
        "category": numbered(remark.category for remark in ordered),
        "file_type": numbered(remark.path.rpartition(".")[2] for remark in ordered),
    }
    reading = read(ordered)
    background = background_of(reading)
    points = locate(reading, background)
    return Survey(ordered, numbers, labels, reading, background, points, find_neighbours(points, numbers))

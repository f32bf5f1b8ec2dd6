"""Average linkage over sentence vectors, ranked by reach and tightness."""

import io
import math
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from feedback.detect.engine.results import VERSION, Detection, Group, Member, StaleIndex
from feedback.remarks import Remark
from feedback.text.embedding import DIMENSIONS, Vectors, embed

CUT = 0.5
JOIN = 0.7


def _vectors(remarks: Sequence[Remark]) -> Vectors:
    return embed([remark.text for remark in remarks])


def _centre(vectors: Vectors) -> Vectors:
    total: Vectors = vectors.sum(axis=0)
    return total / max(float(np.linalg.norm(total)), 1e-9)


def _members(remarks: Sequence[Remark], closeness: Vectors, floor: float) -> list[Member]:
    order = np.argsort(-closeness, kind="stable")
    return [
        Member(remarks[i].key, min(1.0, float(closeness[i])), remarks[i].text) for i in order if closeness[i] >= floor
    ]


def detect(remarks: Sequence[Remark], seeds: Sequence[Sequence[Remark]]) -> Detection:
    remarks = sorted((remark for remark in remarks if remark.text.strip()), key=lambda remark: remark.key)
    vectors = _vectors(remarks)
    found = []
    labels = fcluster(linkage(vectors, "average", "cosine"), CUT, "distance") if len(remarks) > 2 else np.zeros(0)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        count = len({remarks[row].number for row in rows})
        if count >= 3:
            centre = _centre(vectors[rows])
            closeness = vectors[rows] @ centre
            score = (count >= 5) / 2 + math.tanh(math.log(count) * float(closeness.mean()) / 3) / 2
            members = tuple(_members([remarks[row] for row in rows], closeness, 0))
            found.append((Group(members, score, (f"Asked for on {count} pull requests.", "Worded alike.")), centre))
    found.sort(key=lambda pair: -pair[0].score)
    seed_centres = [_centre(_vectors(seed)) for seed in seeds]
    buffer = io.BytesIO()
    centres = np.array([centre for _, centre in found] + seed_centres).reshape(-1, DIMENSIONS)
    np.savez(buffer, version=VERSION, centres=centres)
    gathered = [_members(remarks, vectors @ centre, JOIN) for centre in seed_centres]
    return Detection([group for group, _ in found], gathered, buffer.getvalue())


def place(index: bytes, remarks: Sequence[Remark]) -> list[tuple[int, Member]]:
    arrays = np.load(io.BytesIO(index))
    if arrays["version"] != VERSION:
        raise StaleIndex("The index comes from another version of the engine.")
    vectors = _vectors(remarks)
    return [
        (position, member)
        for position, centre in enumerate(arrays["centres"])
        for member in _members(remarks, vectors @ centre, JOIN)
    ]


def similar(examples: Sequence[Remark], candidates: Sequence[Remark], limit: int) -> list[Member]:
    known = {example.key for example in examples}
    others = [candidate for candidate in candidates if candidate.key not in known]
    return _members(others, _vectors(others) @ _centre(_vectors(examples)), 0.2)[:limit]

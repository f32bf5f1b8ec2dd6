"""Presents remarks as the members of a group."""

from collections.abc import Sequence

import numpy as np

from feedback.detect.engine import wording
from feedback.detect.engine.arrays import Floats, Rows, unit
from feedback.detect.engine.reading import sentence_vectors
from feedback.detect.engine.results import Member
from feedback.detect.engine.space import Points
from feedback.detect.engine.weights import lexicon
from feedback.remarks import Remark

RELEVANT = 0.7  # A sentence is quoted when it comes this near to the remark's best one.


def members_of(remarks: Sequence[Remark], points: Points, rows: Rows | list[int], centre: Points) -> list[Member]:
    """Most central first."""
    if not len(rows):
        return []
    chosen = points[np.asarray(rows)]
    closeness = chosen.closeness(centre)
    texts = _requests([remarks[row].text for row in rows], unit(centre.meaning[0]))
    members = [
        Member(remarks[row].key, round(float(value), 4), text)
        for row, value, text in zip(rows, closeness, texts, strict=True)
    ]
    return sorted(members, key=lambda member: (-member.closeness, member.key))


def _requests(texts: list[str], meaning: Floats) -> list[str]:
    """The sentences of each text that make the group's request."""
    split = [wording.sentences(text) for text in texts]
    flat = [sentence for sentences in split if len(sentences) > 1 for sentence in sentences]
    relevance = iter((sentence_vectors(flat, lexicon().centre) @ meaning).clip(min=0).tolist())
    requests = []
    for sentences in split:
        values = [next(relevance) for _ in sentences] if len(sentences) > 1 else [1.0] * len(sentences)
        relevant = (each for each, value in zip(sentences, values, strict=True) if value >= RELEVANT * max(values))
        requests.append(" ".join(relevant))
    return requests

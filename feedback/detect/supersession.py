"""Finds the patterns that a later, opposite request has replaced."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from feedback.text.embedding import embed
from feedback.text.stance import opposes

NEIGHBOURS = 8
LEAST_SIMILARITY = 0.4
LEAST_LATER_OCCURRENCES = 2  # One dissenting comment is no change of convention.
LEAST_OPPOSED_PAIRS = 3
ROWS_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class RequestTimeline:
    wordings: Sequence[str]  # The rule first.
    asked_at: Sequence[datetime]  # Once for each PR or discussion.


def find_superseded(requests: Sequence[RequestTimeline]) -> dict[int, int]:
    """Maps the position of each superseded request to that of its successor."""
    vectors = embed([request.wordings[0] for request in requests])
    successors = {}
    for start in range(0, len(requests), ROWS_AT_ONCE):
        for position, row in enumerate(vectors[start : start + ROWS_AT_ONCE] @ vectors.T, start):
            nearest = [int(other) for other in np.argsort(-row)[:NEIGHBOURS] if row[other] >= LEAST_SIMILARITY]
            successor = next((other for other in nearest if _supersedes(requests[other], requests[position])), None)
            if successor is not None:
                successors[position] = successor
    return successors


def _supersedes(later: RequestTimeline, earlier: RequestTimeline) -> bool:
    last_asked = max(earlier.asked_at)
    if sum(moment > last_asked for moment in later.asked_at) < LEAST_LATER_OCCURRENCES:
        return False
    if opposes(earlier.wordings[0], later.wordings[0]):
        return True
    # A draft can be worded badly, but several opposed pairs among the alternatives are no accident.
    return sum(opposes(old, new) for old in earlier.wordings for new in later.wordings) >= LEAST_OPPOSED_PAIRS

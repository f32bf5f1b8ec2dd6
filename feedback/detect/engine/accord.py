"""Measures how far a cluster's remarks ask for the same thing, which is more than being about the same thing."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean

from feedback.detect.engine.arrays import Sparse
from feedback.detect.engine.cores import Cluster
from feedback.detect.engine.survey import Survey
from feedback.drafting.rewording import wordings
from feedback.drafting.sentences import read, terms


def accord(survey: Survey, cluster: Cluster) -> float:
    """From 0 to 1: how many share a stock request, a verb, the words after their subject, and an edit."""
    requests = [_request_in(survey.remarks[row].text) for row in cluster.core]
    return fmean(
        [
            _share(_columns(survey.reading.commonplaces, cluster.rows)),
            _share([request.split()[:1] for request in requests]),
            # A topic has one word in common too, so the commonest proves nothing.
            fmean(_share([terms(request) for request in requests], place) for place in (1, 2)),
            _share(_columns(survey.reading.counts["edit"], cluster.core)),
        ]
    )


def _request_in(text: str) -> str:
    best = max(wordings(read(text)), key=lambda wording: wording.quality, default=None)
    return best.text if best else ""


def _columns(matrix: Sparse, rows: list[int]) -> list[list[int]]:
    return [matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist() for row in rows]


def _share(holdings: Sequence[Iterable[Hashable]], place: int = 0) -> float:
    """Of the other remarks that hold the commonest item, or the one at this place after it."""
    counts = Counter(item for held in holdings for item in held).most_common(place + 1)
    return (counts[place][1] - 1) / max(len(holdings) - 1, 1) if len(counts) > place else 0.0

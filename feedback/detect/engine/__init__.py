"""Finds the requests that recur among markers. Plain functions, no Django, no network.

`detect(markers, seeds=...)` does the costly work once: it finds the groups, gathers evidence for each seed (a pattern
that a person started, split or decided) into `Detection.gathered`, and builds the index for `place`. In that index the
detected groups come first and the gathered ones follow, so seed `i` is at position `len(groups) + i`.

The steps, in order: `encoding`, `space`, `corpus`, `links`, `clusters`, `ranking`. docs/detection.md has the method.
"""

from collections.abc import Sequence

from feedback.detect.engine.results import Detection, Group, Member, Signs, StaleIndex
from feedback.markers import MarkerRecord

__all__ = ["Detection", "Group", "Member", "Signs", "StaleIndex", "detect", "place", "signs_of", "similar"]

# Each function imports its own module, so that importing this package loads neither numpy nor scipy.


def detect(
    markers: Sequence[MarkerRecord], seeds: Sequence[Sequence[MarkerRecord]] = (), *, fewest: int = 3
) -> Detection:
    """Finds the groups that span `fewest` PRs. The keys of `markers` must be unique, and their order is ignored."""
    from feedback.detect.engine import detection

    return detection.detect(markers, seeds, fewest)


def place(index: bytes, markers: Sequence[MarkerRecord]) -> list[tuple[int, Member]]:
    """The positions of the groups that new markers join. Raises `StaleIndex` when `detect` has to run again."""
    from feedback.detect.engine import detection

    return detection.place(index, markers)


def signs_of(markers: Sequence[MarkerRecord]) -> Signs:
    from feedback.detect.engine import signs

    return signs.signs_of(markers)


def similar(examples: Sequence[MarkerRecord], candidates: Sequence[MarkerRecord], limit: int = 20) -> list[Member]:
    """The candidates nearest to the examples, nearest first, leaving out the examples themselves."""
    from feedback.detect.engine import detection

    return detection.similar(examples, candidates, limit)

"""Finds the requests that recur among remarks. Plain functions, no Django, no network.

`detect(remarks, seeds=...)` does the costly work once: it finds the groups, gathers evidence for each seed (a pattern
that a person started, split or decided) into `Detection.gathered`, and builds the index for `place`. In that index the
detected groups come first and the gathered ones follow, so seed `i` is at position `len(groups) + i`.

The steps, in order: `reading`, `space`, `neighbours`, `links`, `cores`, `ranking`. docs/detection.md has the method.
"""

from collections.abc import Sequence

from feedback.detect.engine.results import VERSION, Detection, Group, Member, StaleIndex
from feedback.remarks import Remark

__all__ = ["VERSION", "Detection", "Group", "Member", "StaleIndex", "detect", "place", "similar"]

# Each function imports its own module, so that importing this package loads neither numpy nor scipy.


def detect(remarks: Sequence[Remark], seeds: Sequence[Sequence[Remark]] = (), *, fewest: int = 3) -> Detection:
    """The same result whatever the order of `remarks`, whose keys must be unique. A group spans `fewest` PRs."""
    from feedback.detect.engine import detection

    return detection.detect(remarks, seeds, fewest)


def place(index: bytes, remarks: Sequence[Remark]) -> list[tuple[int, Member]]:
    """The positions of the groups that new remarks join. Raises `StaleIndex` when `detect` has to run again."""
    from feedback.detect.engine import detection

    return detection.place(index, remarks)


def similar(examples: Sequence[Remark], candidates: Sequence[Remark], limit: int = 20) -> list[Member]:
    """The candidates nearest to the examples, nearest first, leaving out the examples themselves."""
    from feedback.detect.engine import detection

    return detection.similar(examples, candidates, limit)

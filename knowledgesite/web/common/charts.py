"""Where things go in a chart. Templates draw the marks.

Positions are percentages, so that a chart fits any box and its text does not stretch.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

MOST_AXIS_LABELS = 4
LAST_CENTRED_LABEL = 94  # On a phone, a label centred further right runs out of its card.
BAR_SHARE, WIDEST_BAR = 0.72, 5.0
LEAST_BAR_HEIGHT, GAP_HEIGHT = 16, 5
SCALE_STEPS = 5  # A line chart's scale ends at a multiple of a fifth.


@dataclass(frozen=True)
class Column:
    """The room that one step of time has."""

    left: float
    width: float
    x: float  # Its centre.
    bar_left: float
    bar_width: float
    has_label: bool

    @property
    def is_at_edge(self) -> bool:
        return self.x > LAST_CENTRED_LABEL


@dataclass(frozen=True)
class LineChart:
    ceiling: float
    middle: float
    points: list[tuple[Column, float | None]]  # Each with its distance from the top, or None for a gap.
    runs: list[list[tuple[float, float]]]


def columns(count: int) -> list[Column]:
    """Equal columns, of which a few have a label. The last always has one."""
    width, label_every = 100 / count, math.ceil(count / MOST_AXIS_LABELS)
    bar_width = min(WIDEST_BAR, BAR_SHARE * width)
    return [
        Column(
            left=round(index * width, 2),
            width=round(width, 2),
            x=round((index + 0.5) * width, 2),
            bar_left=round((index + 0.5) * width - bar_width / 2, 2),
            bar_width=round(bar_width, 2),
            has_label=(count - 1 - index) % label_every == 0,
        )
        for index in range(count)
    ]


def runs(points: Iterable[tuple[Column, float | None]]) -> list[list[tuple[float, float]]]:
    """The unbroken parts of a line, each as its x and y pairs. A point without a value is a gap."""
    groups = groupby(points, lambda point: point[1] is None)
    return [[(column.x, y) for column, y in group if y is not None] for is_gap, group in groups if not is_gap]


def line_chart(shares: Sequence[float | None]) -> LineChart:
    highest = max((share for share in shares if share is not None), default=0)
    ceiling = min(math.floor(highest * SCALE_STEPS) + 1, SCALE_STEPS) / SCALE_STEPS
    depths = [None if share is None else round(100 * (1 - share / ceiling), 2) for share in shares]
    points = list(zip(columns(len(shares)), depths, strict=True))
    return LineChart(ceiling, ceiling / 2, points, runs(points))


def bars_path(heights: Iterable[int]) -> str:
    """SVG path data for bars that stand one unit apart."""
    return "".join(f"M{x} 0h.7v{height}h-.7z" for x, height in enumerate(heights) if height)


def gaps_path(heights: Iterable[int]) -> str:
    """The same for the stubs that stand where there is no bar."""
    return bars_path(0 if height else GAP_HEIGHT for height in heights)


def bar_heights(counts: Sequence[int], least_ceiling: int = 1) -> list[int]:
    """Heights for `common/bars.html`, scaled to the highest count. A count above zero always shows."""
    ceiling = max(*counts, least_ceiling)
    return [max(round(100 * count / ceiling), LEAST_BAR_HEIGHT) if count else 0 for count in counts]

"""Where things go in the Overview's charts. Positions are percentages, so a chart fits any box and its text does not
stretch."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

MOST_AXIS_LABELS = 4
LEAST_BAR_HEIGHT = 8


@dataclass(frozen=True)
class Column:
    left: float
    width: float
    x: float
    y: float | None  # None where there is nothing to show.
    has_label: bool


@dataclass(frozen=True)
class Run:
    """Neighbouring steps that all have a value, as SVG points."""

    line: str
    area: str


@dataclass(frozen=True)
class LineChart:
    ceiling: float
    middle: float
    columns: list[Column]
    runs: list[Run]


def line_chart(shares: Sequence[float | None]) -> LineChart:
    highest = max((share for share in shares if share is not None), default=0)
    ceiling = min(math.floor(highest * 5) + 1, 5) / 5
    width = 100 / len(shares)
    label_every = math.ceil(len(shares) / MOST_AXIS_LABELS)
    columns = [
        Column(
            left=round(index * width, 2),
            width=round(width, 2),
            x=round((index + 0.5) * width, 2),
            y=None if share is None else round(100 * (1 - share / ceiling), 2),
            has_label=(len(shares) - 1 - index) % label_every == 0,
        )
        for index, share in enumerate(shares)
    ]
    runs = [_run(list(run)) for has_value, run in groupby(columns, lambda each: each.y is not None) if has_value]
    return LineChart(ceiling, ceiling / 2, columns, runs)


def bars_path(counts: Sequence[int]) -> str:
    """SVG path data for small bars, scaled to the highest."""
    width, highest = 100 / len(counts), max(*counts, 1)
    heights = (max(100 * count / highest, LEAST_BAR_HEIGHT) if count else 0 for count in counts)
    return "".join(
        f"M{(index + 0.1) * width:.1f} 100v-{height:.0f}h{width * 0.8:.1f}V100z" for index, height in enumerate(heights)
    )


def segments(shares: Iterable[float]) -> list[tuple[float, float]]:
    """The left edge and the width of each part of one bar."""
    found, left = [], 0.0
    for share in shares:
        found.append((round(100 * left, 2), round(100 * share, 2)))
        left += share
    return found


def _run(columns: list[Column]) -> Run:
    line = " ".join(f"{column.x},{column.y}" for column in columns)
    return Run(line, f"{columns[0].x},100 {line} {columns[-1].x},100")

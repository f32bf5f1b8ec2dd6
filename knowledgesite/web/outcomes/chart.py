"""Where things go in the chart of outcomes over time. Heights are in pixels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from feedback.outcomes.figures import Mix, Share
from knowledgesite.web.common import charts

REWARD_TOP, REWARD_HEIGHT = 24, 64
BARS_BOTTOM, BARS_HEIGHT = 244, 112
LEAST_BLOCK_HEIGHT = 2  # A single revert has to show.


@dataclass(frozen=True)
class BarSegment:
    share: Share
    y: float
    height: float


@dataclass(frozen=True)
class Chart:
    points: list[tuple[charts.Column, float | None]]  # Each with the place of its mean reward, if any PR ended.
    runs: list[list[tuple[float, float]]]
    stacks: list[list[BarSegment]]
    gridlines: list[tuple[int, str]]


def chart_of(mixes: Sequence[Mix]) -> Chart | None:
    """Lays out one column for each mix, or returns None if no PR has ended."""
    rewards = [mix.mean_reward for mix in mixes]
    if all(reward is None for reward in rewards):
        return None
    lowest = min(0.5, math.floor(2 * min(reward for reward in rewards if reward is not None)) / 2)
    most = max(mix.ended for mix in mixes)
    scale = REWARD_HEIGHT / (1 - lowest)
    depths = [None if reward is None else round(REWARD_TOP + scale * (1 - reward), 1) for reward in rewards]
    points = list(zip(charts.columns(len(mixes)), depths, strict=True))
    gridlines = [(REWARD_TOP, "1.0"), (REWARD_TOP + REWARD_HEIGHT, f"{lowest:.1f}")]
    gridlines += [(BARS_BOTTOM - BARS_HEIGHT, f"{most:,}"), (BARS_BOTTOM, "0")]
    return Chart(points, charts.runs(points), [_stack(mix, most) for mix in mixes], gridlines)


def _stack(mix: Mix, most: int) -> list[BarSegment]:
    blocks, top = [], float(BARS_BOTTOM)
    for share in mix.shares:
        if share.count:
            height = max(LEAST_BLOCK_HEIGHT, BARS_HEIGHT * share.count / most)
            top -= height
            blocks.append(BarSegment(share, round(top, 1), round(height, 1)))
    return blocks

"""Where things go in the chart of outcomes over time. Horizontal positions are percentages, so it fits any width."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from feedback.outcomes.figures import Period, Share

REWARD_TOP, REWARD_HEIGHT = 24, 64
BARS_BOTTOM, BARS_HEIGHT = 244, 112
BAR_SHARE, WIDEST_BAR = 0.72, 5.0
MOST_LABELS = 4


@dataclass(frozen=True, slots=True)
class Block:
    share: Share
    y: float
    height: float


@dataclass(frozen=True, slots=True)
class Column:
    period: Period
    centre: float
    left: float
    width: float
    blocks: list[Block]
    reward_y: float | None
    previous: tuple[float, float] | None  # The point that the line of rewards comes from.
    is_labelled: bool


@dataclass(frozen=True, slots=True)
class Chart:
    columns: list[Column]
    gridlines: list[tuple[int, str]]


def chart_of(periods: Sequence[Period]) -> Chart | None:
    rewards = [period.mix.mean_reward for period in periods]
    if all(reward is None for reward in rewards):
        return None
    lowest = min(0.5, math.floor(2 * min(reward for reward in rewards if reward is not None)) / 2)
    most = max(period.mix.ended for period in periods)
    step = 100 / len(periods)
    width = min(WIDEST_BAR, BAR_SHARE * step)
    label_every = math.ceil(len(periods) / MOST_LABELS)
    columns, previous = [], None
    for index, (period, reward) in enumerate(zip(periods, rewards, strict=True)):
        centre = step * (index + 0.5)
        y = None if reward is None else REWARD_TOP + REWARD_HEIGHT * (1 - reward) / (1 - lowest)
        is_labelled = index % label_every == label_every // 2
        columns.append(
            Column(period, centre, centre - width / 2, width, _stack(period, most), y, previous, is_labelled)
        )
        previous = None if y is None else (centre, y)
    reward_lines = [(REWARD_TOP, "1.0"), (REWARD_TOP + REWARD_HEIGHT, f"{lowest:.1f}")]
    return Chart(columns, [*reward_lines, (BARS_BOTTOM - BARS_HEIGHT, f"{most:,}"), (BARS_BOTTOM, "0")])


def _stack(period: Period, most: int) -> list[Block]:
    blocks, top = [], float(BARS_BOTTOM)
    for share in period.mix.shares:
        if share.count:
            height = max(2, BARS_HEIGHT * share.count / most)  # A single revert has to show.
            top -= height
            blocks.append(Block(share, top, height))
    return blocks

"""Picks tightly linked sets of markers out of the links, strongest first, and lets each take in its fringe."""

import heapq
from dataclasses import dataclass

import numpy as np

from feedback.detect.engine.arrays import Floats, Rows, Sparse

MIN_PRS = 3
FULL_CORE = 5
MAX_CORE = 20
SIZE_BONUS = 0.6  # A core's score is its mean link times its size to this power.
SMALL_CORE_SCORE = 0.5  # Three or four alike are often chance, or the middle of something larger.
STOP_SHARE = 0.9  # Growth stops once the score falls below this share of its best.
MIN_LINK = 0.025  # The least mean link within a core.
FRINGE_SHARE = 0.6  # A marker belongs when its mean link to the core is this share of the core's own.
GROWTH_SHARE = 0.25  # Like FRINGE_SHARE, for each marker that a growing core takes.


@dataclass(frozen=True)
class Cluster:
    core: list[int]  # One marker for each PR.
    rows: list[int]  # The core and its fringe.
    link: float  # The mean within the core.


@dataclass(frozen=True)
class _Core:
    rows: list[int]
    link: float

    @property
    def score(self) -> float:
        size = len(self.rows)
        return float(self.link * size**SIZE_BONUS * (1 if size >= FULL_CORE else SMALL_CORE_SCORE))


class _Picker:
    def __init__(self, links: Sparse, numbers: Rows, fewest: int) -> None:
        self.fewest = fewest
        self.links = links
        self.numbers = numbers
        self.is_free = np.ones(len(numbers), bool)
        self.link_sums = np.zeros(len(numbers), np.float32)  # Zero between calls; kept to save allocating it.

    def links_of(self, row: int) -> tuple[Rows, Floats]:
        span = slice(self.links.indptr[row], self.links.indptr[row + 1])
        return self.links.indices[span], self.links.data[span]

    def estimated_score(self, seed: int) -> float:
        """Estimates the score of the seed's core, so that few cores have to be grown."""
        strongest = np.sort(self.links_of(seed)[1])[1 - FULL_CORE :].clip(min=0)
        if len(strongest) < self.fewest - 1 or strongest[1 - self.fewest] < MIN_LINK:
            return 0.0
        return float(strongest.mean() * FULL_CORE**SIZE_BONUS)

    def grow(self, seed: int) -> _Core:
        """Adds the marker that is most strongly linked to those so far, again and again, and keeps the best stage."""
        candidates = self.links_of(seed)[0]
        candidates = candidates[self.is_free[candidates]]
        best = core = _Core([seed], 0.0)
        total, touched = 0.0, []
        while len(core.rows) < MAX_CORE:
            others, values = self.links_of(core.rows[-1])
            self.link_sums[others] += values
            touched.append(others)
            candidates = candidates[self.numbers[candidates] != self.numbers[core.rows[-1]]]
            if not len(candidates):
                break
            row = int(candidates[self.link_sums[candidates].argmax()])
            link_sum, size = float(self.link_sums[row]), len(core.rows)
            if link_sum <= GROWTH_SHARE * core.link * size:
                break
            total += link_sum
            core = _Core([*core.rows, row], total / (size * (size + 1) / 2))
            if len(core.rows) >= self.fewest and core.score > best.score:
                best = core
            elif len(core.rows) >= FULL_CORE and core.score < STOP_SHARE * best.score:
                break
        self.link_sums[np.concatenate(touched)] = 0
        return best

    def take(self, core: _Core) -> Cluster:
        others, values = (np.concatenate(each) for each in zip(*map(self.links_of, core.rows), strict=True))
        near, positions = np.unique(others, return_inverse=True)
        possible_links = len(core.rows) - np.isin(self.numbers[near], self.numbers[core.rows])  # None is within a PR.
        belongs = np.bincount(positions, values) >= FRINGE_SHARE * core.link * possible_links
        rows = sorted({*core.rows, *near[belongs & self.is_free[near]].tolist()})
        self.is_free[rows] = False
        return Cluster(core.rows, rows, core.link)


def find_clusters(links: Sparse, numbers: Rows, fewest: int = MIN_PRS) -> list[Cluster]:
    picker = _Picker(links, numbers, fewest)
    queue = [(-score, seed) for seed in range(len(numbers)) if (score := picker.estimated_score(seed))]
    heapq.heapify(queue)
    grown: dict[int, _Core] = {}
    clusters = []
    while queue:
        _, seed = heapq.heappop(queue)
        if not picker.is_free[seed]:
            continue
        core = grown.pop(seed, None)
        if core and picker.is_free[core.rows].all():
            clusters.append(picker.take(core))
        elif (core := picker.grow(seed)).link >= MIN_LINK:
            grown[seed] = core
            heapq.heappush(queue, (-core.score, seed))
    return clusters

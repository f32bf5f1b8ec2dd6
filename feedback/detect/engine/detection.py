"""Joins the steps: survey, link, cluster, rank."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from feedback.detect.engine.arrays import averaging
from feedback.detect.engine.cores import MIN_PRS, find_clusters
from feedback.detect.engine.index import Index, pack, unpack
from feedback.detect.engine.links import link
from feedback.detect.engine.matching import OPPOSED, Profiles, gather, profiles_of
from feedback.detect.engine.members import members_of
from feedback.detect.engine.ranking import Ranked, rank
from feedback.detect.engine.reading import BATCH, read
from feedback.detect.engine.reasons import reasons_for
from feedback.detect.engine.results import Detection, Group, Member
from feedback.detect.engine.space import locate, locate_apart
from feedback.detect.engine.survey import Survey, survey
from feedback.detect.engine.weights import Weights, shipped_weights
from feedback.remarks import Remark

LEAST_SIMILAR = 0.15


def ranked_clusters(surveyed: Survey, weights: Weights, fewest: int = MIN_PRS) -> list[Ranked]:
    links = link(surveyed, weights.link)
    return rank(surveyed, links, find_clusters(links, surveyed.numbers, fewest), weights.rank)


def detect(remarks: Sequence[Remark], seeds: Sequence[Sequence[Remark]], fewest: int) -> Detection:
    # Sums that are split among threads round differently, and a tie could then fall the other way.
    with threadpool_limits(1, "blas"):
        surveyed = survey(remarks)
        ranked = ranked_clusters(surveyed, shipped_weights(), fewest)
        found = profiles_of(surveyed.points, [each.cluster.core for each in ranked])
        seeded, matches = gather(seeds, surveyed.points, surveyed.background)
        profiles = Profiles(found.centres.followed_by(seeded.centres), np.concatenate([found.bars, seeded.bars]))
        members = [
            members_of(surveyed.remarks, surveyed.points, rows, profiles.centres[position : position + 1])
            for position, rows in enumerate(
                [each.cluster.rows for each in ranked] + [rows.tolist() for rows in matches]
            )
        ]
    groups = [
        Group(tuple(members[position]), round(each.score, 4), reasons_for(surveyed, each))
        for position, each in enumerate(ranked)
    ]
    return Detection(groups, members[len(ranked) :], pack(Index(surveyed.background, profiles, len(ranked))))


def place(packed: bytes, remarks: Sequence[Remark]) -> list[tuple[int, Member]]:
    """A remark joins the one detected group that it fits best, and every seed that it matches."""
    index = unpack(packed)
    ordered = sorted(remarks, key=lambda remark: remark.key)
    placed: list[tuple[int, Member]] = []
    for start in range(0, len(ordered), BATCH):
        batch = ordered[start : start + BATCH]
        points = locate(read(batch), index.background)
        margins = index.profiles.margins(points)
        joins = margins >= 0
        detected = margins[: index.detected]
        joins[: index.detected] &= detected == detected.max(axis=0, initial=0)
        for position in np.flatnonzero(joins.any(axis=1)).tolist():
            centre = index.profiles.centres[position : position + 1]
            placed += [(position, each) for each in members_of(batch, points, np.flatnonzero(joins[position]), centre)]
    return placed


def similar(examples: Sequence[Remark], candidates: Sequence[Remark], limit: int) -> list[Member]:
    known = {example.key for example in examples}
    others = sorted((each for each in candidates if each.key not in known), key=lambda each: each.key)
    remarks = [*others, *sorted(examples, key=lambda each: each.key)]
    reading = read(remarks)
    points = locate_apart(reading)
    centre = points.means(averaging([range(len(others), len(remarks))], len(remarks)))
    closeness = (points.closeness(centre) * (points.agreement(centre)[:, 0] >= OPPOSED))[: len(others)]
    nearest = np.argsort(-closeness, kind="stable")[: max(limit, 0)]
    return members_of(remarks, points, nearest[closeness[nearest] >= LEAST_SIMILAR], centre)

"""Joins the steps: encode, link, cluster, rank."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from feedback.detect.engine.arrays import averaging
from feedback.detect.engine.clusters import MIN_PRS, find_clusters
from feedback.detect.engine.corpus import Corpus, build_corpus
from feedback.detect.engine.encoding import BATCH, encode
from feedback.detect.engine.index import Index, pack, unpack
from feedback.detect.engine.links import link
from feedback.detect.engine.matching import OPPOSED, Profiles, asks_for, gather, members_of, profiles_of, rule_of
from feedback.detect.engine.ranking import Ranked, rank, reasons_for
from feedback.detect.engine.results import Detection, Group, Member
from feedback.detect.engine.space import background_of, locate
from feedback.detect.engine.weights import EngineWeights, shipped_weights
from feedback.markers import MarkerRecord

LEAST_SIMILAR = 0.15


def ranked_clusters(corpus: Corpus, weights: EngineWeights, fewest: int = MIN_PRS) -> list[Ranked]:
    links = link(corpus, weights.link)
    return rank(corpus, links, find_clusters(links, corpus.numbers, fewest), weights.rank)


def detect(markers: Sequence[MarkerRecord], seeds: Sequence[Sequence[MarkerRecord]], fewest: int) -> Detection:
    # Sums that are split among threads round differently, and a tie could then fall the other way.
    with threadpool_limits(1, "blas"):
        corpus = build_corpus(markers)
        ranked = ranked_clusters(corpus, shipped_weights(), fewest)
        found = profiles_of(corpus.points, [each.cluster.core for each in ranked])
        seeded, matches = gather(seeds, corpus, [each.cluster.rows for each in ranked])
        profiles = Profiles(
            found.centres.followed_by(seeded.centres), np.concatenate([found.thresholds, seeded.thresholds])
        )
        members = [
            members_of(corpus.markers, corpus.points, rows, profiles.centres[position : position + 1])
            for position, rows in enumerate(
                [each.cluster.rows for each in ranked] + [rows.tolist() for rows in matches]
            )
        ]
    groups = [
        Group(tuple(members[position]), round(each.chance, 4), reasons_for(corpus, each))
        for position, each in enumerate(ranked)
    ]
    index = Index(corpus.background, profiles, len(ranked), [rule_of(seed) for seed in seeds])
    return Detection(groups, members[len(ranked) :], pack(index))


def place(packed: bytes, markers: Sequence[MarkerRecord]) -> list[tuple[int, Member]]:
    """A marker joins the one detected group that it fits best, and every seed that it matches."""
    index = unpack(packed)
    ordered = sorted(markers, key=lambda marker: marker.key)
    placed: list[tuple[int, Member]] = []
    for start in range(0, len(ordered), BATCH):
        batch = ordered[start : start + BATCH]
        points = locate(encode(batch), index.background)
        margins = index.profiles.margins(points)
        joins = margins >= 0
        detected = margins[: index.detected]
        joins[: index.detected] &= detected == detected.max(axis=0, initial=0)
        for position, rule in enumerate(index.rules, index.detected):
            for row in np.flatnonzero(joins[position]) if rule else ():
                joins[position, row] = asks_for(rule, batch[row])
        for position in np.flatnonzero(joins.any(axis=1)).tolist():
            centre = index.profiles.centres[position : position + 1]
            placed += [(position, each) for each in members_of(batch, points, np.flatnonzero(joins[position]), centre)]
    return placed


def similar(examples: Sequence[MarkerRecord], candidates: Sequence[MarkerRecord], limit: int) -> list[Member]:
    known = {example.key for example in examples}
    others = sorted((each for each in candidates if each.key not in known), key=lambda each: each.key)
    markers = [*others, *sorted(examples, key=lambda each: each.key)]
    encoding = encode(markers)
    points = locate(encoding, background_of(encoding))
    centre = points.means(averaging([range(len(others), len(markers))], len(markers)))
    closeness = (points.closeness(centre) * (points.agreement(centre)[:, 0] >= OPPOSED))[: len(others)]
    nearest = np.argsort(-closeness, kind="stable")[: max(limit, 0)]
    return members_of(markers, points, nearest[closeness[nearest] >= LEAST_SIMILAR], centre)

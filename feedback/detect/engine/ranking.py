"""Scores clusters by how likely each is to be one request, and folds repeats into the best of them."""

from dataclasses import dataclass, replace

import numpy as np

from feedback.detect.engine.arrays import Features, Floats, Sparse, averaging, incidence, row_maxima, unit, with_values
from feedback.detect.engine.cores import FULL_CORE, Cluster
from feedback.detect.engine.survey import Survey
from feedback.detect.engine.weights import Logistic, lexicon

MIN_CHANCE = 0.04
MAX_GROUPS = 1000
SAME_REQUEST = 0.85  # Likeness between two clusters, as a share of that within them.
REPEAT = 0.65
OUTSIDE_DIFF = 0.5  # The weights are fitted on inline comments; what is said elsewhere is more often logistics.


@dataclass(frozen=True)
class Ranked:
    cluster: Cluster
    chance: float
    pr_count: int
    echoes: bool = False  # It resembles a better group.

    @property
    def score(self) -> float:
        """Emerging groups take the lower half of the scale."""
        return (self.chance + (self.pr_count >= FULL_CORE)) / 2


def cluster_features(survey: Survey, links: Sparse, clusters: list[Cluster]) -> Features:
    reading, known = survey.reading, lexicon()
    rows = [cluster.rows for cluster in clusters]
    mean = averaging(rows, len(survey.remarks))
    centres = unit(mean @ reading.vectors)
    kinds = np.sort(mean @ reading.kinds, axis=1)
    inside = ((mean @ links) * incidence(rows, len(survey.remarks))).sum(axis=1)
    features = {name: mean @ values for name, values in reading.traits.items()}
    for view in ("words", "phrases", "edit"):
        features[f"signature_{view}"] = _signature(survey, rows, view)
    for name, label in survey.labels.items():
        features[f"same_{name}"] = np.array([np.bincount(label[each]).max() / len(each) for each in rows])
    sizes = np.array([len(each) for each in rows])
    return features | {
        "link": np.log([cluster.link for cluster in clusters]),
        "reach": np.log([len(set(survey.numbers[each])) for each in rows]),
        "fringe": np.log(sizes / [len(cluster.core) for cluster in clusters]),
        "cohesion": np.log(survey.points.cohesion([cluster.core for cluster in clusters])),
        "isolation": inside / (mean @ abs(links).sum(axis=1)),
        "kind": kinds[:, -1],
        "kind_lead": kinds[:, -1] - kinds[:, -4],
        "kind_share": kinds[:, -1] - features["known"],
        "centre_chatter": (centres @ known.chatter.T).max(axis=1),
        "centre_known": (centres @ known.kinds.T).max(axis=1),
        "shared_demand": row_maxima(abs(mean @ reading.stances)),
        "spread": np.array([_spread(survey, each) for each in rows]),
    }


def _spread(survey, each):
    d = np.array([survey.remarks[r].created_at.timestamp() / 86400 for r in each])
    return np.log1p(np.median(np.abs(d - np.median(d))))


def _signature(survey: Survey, rows: list[list[int]], view: str) -> Floats:
    """How well the best single term picks out each cluster, as an F1 score."""
    counts = survey.reading.counts[view]
    holders = incidence(rows, len(survey.remarks)) @ with_values(counts, np.ones(counts.nnz))
    sizes = np.repeat([len(each) for each in rows], np.diff(holders.indptr))
    f1 = 2 * (holders.data - 1) / (sizes + survey.background.frequencies[holders.indices])
    return row_maxima(with_values(holders, f1))


def rank(survey: Survey, links: Sparse, clusters: list[Cluster], model: Logistic) -> list[Ranked]:
    if not clusters:
        return []
    features = cluster_features(survey, links, clusters)
    chances = model(features) * (OUTSIDE_DIFF + (1 - OUTSIDE_DIFF) * features["inline"])
    ranked = [
        Ranked(cluster, float(chance), _pr_count(survey, cluster.rows))
        for cluster, chance in zip(clusters, chances, strict=True)
        if chance >= MIN_CHANCE
    ]
    ranked.sort(key=lambda each: -each.score)
    return sorted(_fold_repeats(survey, ranked), key=lambda each: -each.score)


def _pr_count(survey: Survey, rows: list[int]) -> int:
    return len(set(survey.numbers[rows].tolist()))


def _fold_repeats(survey: Survey, ranked: list[Ranked]) -> list[Ranked]:
    if not ranked:
        return []
    cores = [each.cluster.core for each in ranked]
    centres = survey.points.means(averaging(cores, len(survey.remarks)))
    scale = np.sqrt(survey.points.cohesion(cores))
    overlaps = centres.likeness(centres) / np.outer(scale, scale)
    overlaps[centres.agreement(centres) < -0.1] = 0
    kept: dict[int, Ranked] = {}
    for position, each in enumerate(ranked):
        nearest = max(kept, key=overlaps[position].__getitem__, default=position)
        overlap = overlaps[position, nearest] if kept else 0
        if overlap >= SAME_REQUEST:
            rows = sorted(kept[nearest].cluster.rows + each.cluster.rows)
            kept[nearest] = Ranked(
                replace(kept[nearest].cluster, rows=rows), kept[nearest].chance, _pr_count(survey, rows)
            )
        elif len(kept) < MAX_GROUPS:
            kept[position] = replace(each, chance=each.chance * 0.3, echoes=True) if overlap >= REPEAT else each
    return list(kept.values())

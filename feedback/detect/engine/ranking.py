"""Scores clusters by how likely each is to be one request, and folds repeats into the best of them."""

from dataclasses import dataclass, replace

import numpy as np

from feedback.detect.engine.accord import accord
from feedback.detect.engine.arrays import Features, Floats, Sparse, averaging, incidence
from feedback.detect.engine.cores import FULL_CORE, Cluster
from feedback.detect.engine.matching import OPPOSED
from feedback.detect.engine.survey import Survey
from feedback.detect.engine.weights import Logistic

# The share of its chance that a group loses when all its remarks are of this sort.
OUTSIDE_DIFF = 0.4  # The weights are fitted on inline comments; what is said elsewhere is more often logistics.
WORDLESS = 0.7  # Edits that no one explains are mostly a formatter's work.

# A long history's first groups are worth a look even when doubtful; all others must be likelier.
MIN_CHANCE, MIN_FIRST_CHANCE = 0.15, 0.04
FIRST_GROUPS, REMARKS_PER_FIRST_GROUP = 80, 25
MAX_CLUSTERS = 2500

# Likeness between two clusters, as a share of that within them.
SAME_REQUEST, ECHO = 0.85, 0.75
ECHO_CHANCE = 0.3
COMMONPLACE_MAJORITY = 0.6
TIGHT = 0.55  # Cohesion above this comes from pasted wordings, and must not keep one wording from the next.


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
    rows = [cluster.rows for cluster in clusters]
    mean = averaging(rows, len(survey.remarks))
    pulls = mean @ links
    categories = survey.labels["category"]
    return {
        "link": np.log([cluster.link for cluster in clusters]),
        "cohesion": np.log(survey.points.cohesion([cluster.core for cluster in clusters])),
        "isolation": (pulls * incidence(rows, len(survey.remarks))).sum(axis=1) / abs(pulls).sum(axis=1),
        "same_category": np.array([np.bincount(categories[each]).max() / len(each) for each in rows]),
        "same_kind": (mean @ survey.reading.kinds).max(axis=1),
        "accord": np.array([accord(survey, cluster) for cluster in clusters]),
    }


def rank(survey: Survey, links: Sparse, clusters: list[Cluster], model: Logistic) -> list[Ranked]:
    if not clusters:
        return []
    mean, traits = averaging([cluster.rows for cluster in clusters], len(survey.remarks)), survey.reading.traits
    chances = model(cluster_features(survey, links, clusters))
    chances *= (1 - OUTSIDE_DIFF * (1 - mean @ traits["inline"])) * (1 - WORDLESS * (mean @ traits["wordless"]))
    ranked = [
        Ranked(cluster, float(chance), _pr_count(survey, cluster.rows))
        for cluster, chance in zip(clusters, chances, strict=True)
    ]
    likeliest = sorted(ranked, key=lambda each: -each.chance)[:MAX_CLUSTERS]
    folded = sorted(_fold_repeats(survey, likeliest), key=lambda each: -each.chance)
    first = min(FIRST_GROUPS, len(survey.remarks) // REMARKS_PER_FIRST_GROUP)
    kept = [each for each in folded[:first] if each.chance >= MIN_FIRST_CHANCE]
    kept += [each for each in folded[first:] if each.chance >= MIN_CHANCE]
    return sorted(kept, key=lambda each: -each.score)


def _pr_count(survey: Survey, rows: list[int]) -> int:
    return len(set(survey.numbers[rows].tolist()))


def _fold_repeats(survey: Survey, ranked: list[Ranked]) -> list[Ranked]:
    overlaps, is_opposed = _compare(survey, [each.cluster.core for each in ranked])
    kept: dict[int, Ranked] = {}
    homes = np.arange(len(ranked))
    for position, each in enumerate(ranked):
        # A neutral cluster must not join a request to its opposite.
        rivals = homes[:position][is_opposed[position, :position]]
        earlier = np.where(np.isin(homes[:position], rivals), 0, overlaps[position, :position])
        earlier[homes[:position] != np.arange(position)] = 0
        home = int(earlier.argmax()) if position else 0
        if not position or earlier[home] < ECHO:
            kept[position] = each
        elif earlier[home] < SAME_REQUEST:
            is_lesser = each.score < kept[home].score
            kept[position] = replace(each, chance=each.chance * ECHO_CHANCE, echoes=True) if is_lesser else each
        else:
            homes[position] = home
            merged = replace(kept[home].cluster, rows=sorted(kept[home].cluster.rows + each.cluster.rows))
            kept[home] = replace(kept[home], cluster=merged, pr_count=_pr_count(survey, merged.rows))
    return list(kept.values())


def _compare(survey: Survey, cores: list[list[int]]) -> tuple[Floats, Floats]:
    mean = averaging(cores, len(survey.remarks))
    centres = survey.points.means(mean)
    scale = np.sqrt(survey.points.cohesion(cores).clip(max=TIGHT))
    overlaps = centres.likeness(centres) / np.outer(scale, scale)
    # "Unused?" and "is this used anywhere?" are far apart in words, but would be drafted as the same rule.
    stock = mean @ survey.reading.commonplaces >= COMMONPLACE_MAJORITY
    overlaps = np.maximum(overlaps, SAME_REQUEST * (stock @ stock.T).toarray())
    return overlaps, centres.agreement(centres) < OPPOSED

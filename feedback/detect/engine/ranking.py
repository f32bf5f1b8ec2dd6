"""Scores clusters by how likely each is to be one request, and folds repeats into the best of them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from feedback.detect.engine.arrays import Features, Floats, Sparse, averaging, incidence
from feedback.detect.engine.clusters import FULL_CORE, Cluster
from feedback.detect.engine.corpus import Corpus
from feedback.detect.engine.matching import OPPOSED
from feedback.detect.engine.signs import shared_reference
from feedback.detect.engine.space import are_unlike
from feedback.detect.engine.weights import Logistic
from feedback.text.requests import requests_in
from feedback.text.sentences import terms
from feedback.text.translation import in_english, is_english

# The share of its chance that a group loses when all its markers are of this sort.
OUTSIDE_DIFF_PENALTY = 0.4  # The weights are fitted on inline comments; what is said elsewhere is more often logistics.
WORDLESS_PENALTY = 0.7  # Edits that no one explains are mostly a formatter's work.

# A long history's first groups are worth a look even when doubtful; all others must be likelier.
MIN_CHANCE, MIN_FIRST_CHANCE = 0.15, 0.04
FIRST_GROUPS, MARKERS_PER_FIRST_GROUP = 80, 25
MAX_CLUSTERS = 2500

# Likeness between two clusters, as a share of that within them.
SAME_REQUEST, SIMILAR_REQUEST = 0.85, 0.75
SIMILAR_CHANCE = 0.3
STOCK_MAJORITY = 0.6
SIBLING_SHARE = 0.3
TIGHT = 0.55  # Cohesion above this comes from pasted wordings, and must not keep one wording from the next.

STRONG_LINK, FAIR_LINK = 0.2, 0.08


@dataclass(frozen=True)
class Ranked:
    cluster: Cluster
    chance: float
    pr_count: int
    resembles_better: bool = False

    @property
    def score(self) -> float:
        """Emerging groups take the lower half of the scale."""
        return (self.chance + (self.pr_count >= FULL_CORE)) / 2


def cluster_features(corpus: Corpus, links: Sparse, clusters: list[Cluster]) -> Features:
    rows = [cluster.rows for cluster in clusters]
    mean = averaging(rows, len(corpus.markers))
    link_sums = mean @ links
    categories = corpus.labels["category"]
    return {
        "link": np.log([cluster.link for cluster in clusters]),
        "cohesion": np.log(corpus.points.cohesion([cluster.core for cluster in clusters])),
        "isolation": (link_sums * incidence(rows, len(corpus.markers))).sum(axis=1) / abs(link_sums).sum(axis=1),
        "same_category": np.array([np.bincount(categories[each]).max() / len(each) for each in rows]),
        "same_prototype": (mean @ corpus.encoding.prototypes).max(axis=1),
        "shared_reference": np.array([shared_reference([corpus.markers[row] for row in each])[1] for each in rows]),
        "request_agreement": np.array([request_agreement(corpus, cluster) for cluster in clusters]),
    }


def rank(corpus: Corpus, links: Sparse, clusters: list[Cluster], model: Logistic) -> list[Ranked]:
    if not clusters:
        return []
    mean, traits = averaging([cluster.rows for cluster in clusters], len(corpus.markers)), corpus.encoding.traits
    chances = model(cluster_features(corpus, links, clusters))
    chances *= (1 - OUTSIDE_DIFF_PENALTY * (1 - mean @ traits["inline"])) * (
        1 - WORDLESS_PENALTY * (mean @ traits["wordless"])
    )
    ranked = [
        Ranked(cluster, float(chance), _pr_count(corpus, cluster.rows))
        for cluster, chance in zip(clusters, chances, strict=True)
    ]
    likeliest = sorted(ranked, key=lambda each: -each.chance)[:MAX_CLUSTERS]
    folded = sorted(_fold_repeats(corpus, likeliest), key=lambda each: -each.chance)
    first = min(FIRST_GROUPS, len(corpus.markers) // MARKERS_PER_FIRST_GROUP)
    kept = [each for each in folded[:first] if each.chance >= MIN_FIRST_CHANCE]
    kept += [each for each in folded[first:] if each.chance >= MIN_CHANCE]
    return sorted(kept, key=lambda each: -each.score)


def _pr_count(corpus: Corpus, rows: list[int]) -> int:
    return len(set(corpus.numbers[rows].tolist()))


def _fold_repeats(corpus: Corpus, ranked: list[Ranked]) -> list[Ranked]:
    overlaps, is_opposed = _compare(corpus, [each.cluster.core for each in ranked])
    kept: dict[int, Ranked] = {}
    homes = np.arange(len(ranked))
    for position, each in enumerate(ranked):
        # A neutral cluster must not join a request to its opposite.
        rivals = homes[:position][is_opposed[position, :position]]
        earlier = np.where(np.isin(homes[:position], rivals), 0, overlaps[position, :position])
        earlier[homes[:position] != np.arange(position)] = 0
        home = int(earlier.argmax()) if position else 0
        if not position or earlier[home] < SIMILAR_REQUEST:
            kept[position] = each
        elif earlier[home] < SAME_REQUEST:
            is_lesser = each.score < kept[home].score
            kept[position] = (
                replace(each, chance=each.chance * SIMILAR_CHANCE, resembles_better=True) if is_lesser else each
            )
        else:
            homes[position] = home
            merged = replace(kept[home].cluster, rows=sorted(kept[home].cluster.rows + each.cluster.rows))
            kept[home] = replace(kept[home], cluster=merged, pr_count=_pr_count(corpus, merged.rows))
    return list(kept.values())


def _compare(corpus: Corpus, cores: list[list[int]]) -> tuple[Floats, Floats]:
    mean = averaging(cores, len(corpus.markers))
    centres = corpus.points.means(mean)
    scale = np.sqrt(corpus.points.cohesion(cores).clip(max=TIGHT))
    overlaps = centres.request_likeness(centres) / np.outer(scale, scale)
    prototypes, lengths = mean @ corpus.encoding.prototypes, mean @ corpus.encoding.traits["length"]
    overlaps[are_unlike(prototypes, lengths, *np.ogrid[: len(cores), : len(cores)])] = 0
    # "Unused?" and "is this used anywhere?" are far apart in words, but would be drafted as the same rule.
    stock = mean @ corpus.encoding.stock_requests >= STOCK_MAJORITY
    overlaps = np.maximum(overlaps, SAME_REQUEST * (stock @ stock.T).toarray())
    # Groups that keep meeting on one line are two requests, however alike their words.
    overlaps[(mean @ corpus.siblings @ (mean > 0).T).toarray() >= SIBLING_SHARE] = 0
    return overlaps, centres.agreement(centres) < OPPOSED


def request_agreement(corpus: Corpus, cluster: Cluster) -> float:
    """From 0 to 1: how many share a stock request, a verb, the words after their subject, and an edit."""
    requests = [_request_in(corpus.markers[row].text) for row in cluster.core]
    return fmean(
        [
            _share(_columns(corpus.encoding.stock_requests, cluster.rows)),
            _share([request.split()[:1] for request in requests]),
            # A topic has one word in common too, so the commonest proves nothing.
            fmean(_share([terms(request) for request in requests], place) for place in (1, 2)),
            _share(_columns(corpus.encoding.counts["edit"], cluster.core)),
        ]
    )


def _request_in(text: str) -> str:
    if not is_english(text):
        return in_english(text)
    return next((request.text for request in requests_in(text)), "")


def _columns(matrix: Sparse, rows: list[int]) -> list[list[int]]:
    return [matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist() for row in rows]


def _share(holdings: Sequence[Iterable[Hashable]], place: int = 0) -> float:
    """Of the other markers that hold the commonest item, or the one at this place after it."""
    counts = Counter(item for held in holdings for item in held).most_common(place + 1)
    return (counts[place][1] - 1) / max(len(holdings) - 1, 1) if len(counts) > place else 0.0


def reasons_for(corpus: Corpus, ranked: Ranked) -> tuple[str, ...]:
    """Free of counts, which change as evidence is added or removed, and which the page shows anyway."""
    rows = ranked.cluster.rows
    shares = {name: float(values[rows].mean()) for name, values in corpus.encoding.traits.items()}
    notes = [
        (ranked.pr_count < FULL_CORE, "It has come up only a few times, which ranks it lower."),
        (ranked.resembles_better, "It resembles a pattern that ranks higher."),
        (shares["wordless"] > 0.5, "Most of them are suggested edits with no words, which ranks it lower."),
        (shares["inline"] < 0.5, "Most of them are not on a line of code, which ranks it lower."),
        (shares["correctness"] > 0.5 >= shares["known"], "Most of them report bugs, which less often share one rule."),
    ]
    return (_agreement(ranked.cluster.link), *[note for applies, note in notes if applies][:2])


def _agreement(link: float) -> str:
    if link >= STRONG_LINK:
        return "The comments agree closely with each other."
    if link >= FAIR_LINK:
        return "The comments agree fairly well with each other."
    return "The comments agree only loosely, so they may share a topic and not a request."

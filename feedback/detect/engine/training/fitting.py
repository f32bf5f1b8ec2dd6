"""Fits the link and rank weights. Their features are likenesses, shares and counts: never a word."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from feedback.detect.engine.arrays import Features, Floats
from feedback.detect.engine.clusters import MIN_PRS, find_clusters
from feedback.detect.engine.corpus import Corpus, build_corpus
from feedback.detect.engine.links import link, pair_features, pairs
from feedback.detect.engine.ranking import cluster_features
from feedback.detect.engine.training.histories import History, comment_id
from feedback.detect.engine.weights import EngineWeights, Logistic

SAMPLE_SHARES = (0.75,) * 3  # Each sample leaves out other PRs, so its clusters come out differently.
SMALL_SHARES = (0.02, 0.05) * 4 + (0.15,) * 2  # These teach the links what chance looks like in a young repository.
PAIRS_PER_HISTORY = 20_000  # A history with more pairs counts for more, but far from in proportion.
LARGE_CONVENTION = 10  # Pairs grow with the square of a convention, so larger ones are weighed down.
LINK_STRENGTH, RANK_STRENGTH = 0.01, 0.005  # The C of scikit-learn: smaller is more regularised.


@dataclass(frozen=True)
class Examples:
    features: Features
    targets: Floats  # From 0 to 1.
    weights: Floats


@dataclass(frozen=True)
class TrainingSet:
    history: History
    corpora: list[Corpus]  # The whole history first.
    pairs: list[Examples]


def training_set(history: History) -> TrainingSet:
    whole = build_corpus(history.markers)
    samples = [_sample(history, share, seed) for seed, share in enumerate(SAMPLE_SHARES)]
    small = [_sample(history, share, seed) for seed, share in enumerate(SMALL_SHARES)]
    main = _pair_examples(history, whole)
    main = replace(main, weights=main.weights * (PAIRS_PER_HISTORY / len(main.weights)) ** 0.7)
    return TrainingSet(history, [whole, *samples], [main, *(_pair_examples(history, part) for part in small)])


def fit(training_sets: Sequence[TrainingSet]) -> EngineWeights:
    link_model = _fit_logistic([examples for each in training_sets for examples in each.pairs], LINK_STRENGTH)
    clusters = [_cluster_examples(each.history, part, link_model) for each in training_sets for part in each.corpora]
    return EngineWeights(link_model, _fit_logistic(clusters, RANK_STRENGTH))


def _sample(history: History, share: float, seed: int) -> Corpus:
    draws = np.random.default_rng(seed).random(max(marker.number for marker in history.markers) + 1)
    return build_corpus([marker for marker in history.markers if draws[marker.number] < share])


def _pair_examples(history: History, part: Corpus) -> Examples:
    ids = [comment_id(marker) for marker in part.markers]
    is_judged = np.array([each in history.judged for each in ids])
    makes = np.array([[each in convention for convention in history.conventions] for each in ids])
    left, right = pairs(part)
    both_judged = is_judged[left] & is_judged[right]
    left, right = left[both_judged], right[both_judged]
    batches = list(pair_features(part, left, right))
    features = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
    sizes = ((makes[left] & makes[right]) * makes.sum(axis=0)).max(axis=1)
    weights = LARGE_CONVENTION / np.maximum(sizes, LARGE_CONVENTION)
    return Examples(features, sizes > 0, weights)


def _cluster_examples(history: History, part: Corpus, link_model: Logistic) -> Examples:
    links = link(part, link_model)
    clusters = find_clusters(links, part.numbers)
    matches = [history.judge([part.markers[row] for row in cluster.rows]) for cluster in clusters]
    # A cluster just short of half pure is nearer to right than one that is not pure at all.
    targets = [np.clip((match.purity - 0.25) / 0.4, 0, 1) * (match.pr_count >= MIN_PRS) for match in matches]
    weights = np.array([match.is_judged for match in matches], float)
    return Examples(cluster_features(part, links, clusters), np.array(targets), weights)


def _fit_logistic(sets: Sequence[Examples], strength: float) -> Logistic:
    names = list(sets[0].features)
    table = np.vstack([np.column_stack([each.features[name] for name in names]) for each in sets]).astype(float)
    targets = np.concatenate([each.targets for each in sets]).astype(float)
    weights = np.concatenate([each.weights for each in sets])
    mean, spread = table.mean(axis=0), table.std(axis=0) + 1e-6
    # A target between 0 and 1 is one positive and one negative example that share its weight.
    shares = np.concatenate([weights * targets, weights * (1 - targets)])
    used = np.flatnonzero(shares)
    model = LogisticRegression(C=strength, max_iter=500)
    model.fit((table[used % len(table)] - mean) / spread, used < len(table), sample_weight=shares[used])
    slopes = model.coef_[0] / spread
    bias = float(model.intercept_[0] - slopes @ mean)
    return Logistic(round(bias, 4), {name: round(float(slope), 4) for name, slope in zip(names, slopes, strict=True)})

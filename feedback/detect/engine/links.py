"""Judges, for each pair of neighbours, how likely it is that they make the same request."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from feedback.detect.engine.arrays import Features, Floats, Rows, Sparse, row_dots, row_maxima, scale_rows, with_values
from feedback.detect.engine.corpus import NEIGHBOURS, Corpus
from feedback.detect.engine.space import PROTOTYPE_RAMP, PROTOTYPE_SHARE, STOCK_SHARE, VIEW_SHARES, weigh
from feedback.detect.engine.weights import Logistic

BATCH = 20_000
INDIRECT_WEIGHT = 0.7  # A bare suggestion, or a marker outside the diff, is weaker evidence of what was asked.
RESEMBLANCE_RAMP = (0.15, 0.55)  # A pair's likeness, as a share of that to their nearest neighbours.
USUAL_LIKENESS = 0.2  # Of a marker's far neighbours. A small repository has too few to measure it.
PAIR_TRAITS = ("known", "chatter", "length", "wordless", "layout", "prose_file", "correctness", "naming")


def link(corpus: Corpus, model: Logistic) -> Sparse:
    """A symmetric matrix of probabilities, negative between markers that ask for opposite things."""
    left, right = pairs(corpus)
    values = [_strengths(features, model) for features in pair_features(corpus, left, right)]
    size, traits = len(corpus.markers), corpus.encoding.traits
    trust = np.where(traits["wordless"], INDIRECT_WEIGHT, 1) * np.where(traits["inline"], 1, INDIRECT_WEIGHT)
    strengths = np.concatenate(values) * trust[left] * trust[right]
    upper = sparse.csr_array((strengths.astype(np.float32), (left, right)), shape=(size, size))
    return upper + upper.T


def _strengths(features: Features, model: Logistic) -> Floats:
    # In a small repository everything is a neighbour, and sharing a reviewer and a file must not pass for a link.
    likeness = features["meaning"] + sum(share * features[view] for view, share in VIEW_SHARES.items())
    likeness += features["same_prototype"] * PROTOTYPE_SHARE * (features["same_prototype"] > PROTOTYPE_RAMP[0])
    likeness += features["same_stock"] * STOCK_SHARE
    resemblance = np.interp(likeness / features["near_likeness"], RESEMBLANCE_RAMP, (0, 1))
    return np.asarray(np.where(features["opposed"], -1, resemblance) * model(features))


def pairs(corpus: Corpus) -> tuple[Rows, Rows]:
    size = len(corpus.markers)
    has_content = corpus.encoding.traits["empty"] == 0
    neighbours = corpus.neighbours
    seekers, ranks = np.nonzero((neighbours.likeness > 0) & has_content[:, None] & has_content[neighbours.rows])
    found = neighbours.rows[seekers, ranks]
    left, right = np.divmod(np.unique(np.minimum(seekers, found) * size + np.maximum(seekers, found)), size)
    return left.astype(np.int32), right.astype(np.int32)


def pair_features(corpus: Corpus, lefts: Rows, rights: Rows) -> Iterator[Features]:
    encoding, likeness = corpus.encoding, corpus.neighbours.likeness
    views = {view: weigh(encoding, corpus.background, view) for view in encoding.counts}
    words = encoding.counts["words"]
    rarities = with_values(words, corpus.background.rarity(words.indices))
    neighbourhoods = _neighbourhood_vectors(corpus)
    near = likeness[:, :3].mean(axis=1)
    far = likeness[:, NEIGHBOURS // 2 :].mean(axis=1).clip(min=USUAL_LIKENESS)
    days = np.array([marker.created_at.timestamp() / 86400 for marker in corpus.markers])
    is_stock = encoding.stock_requests.sum(axis=1) > 0
    for start in range(0, max(len(lefts), 1), BATCH):
        left, right = lefts[start : start + BATCH], rights[start : start + BATCH]
        shared_words = rarities[left].multiply(rarities[right])
        agreement = row_dots(encoding.stances, left, right)
        same_stock = row_dots(encoding.stock_requests, left, right) > 0
        features = {view: row_dots(matrix, left, right) for view, matrix in views.items()}
        features |= {f"same_{name}": label[left] == label[right] for name, label in corpus.labels.items()}
        features |= {name: _mean(encoding.traits[name], left, right) for name in PAIR_TRAITS}
        yield features | {
            "meaning": np.einsum("ij,ij->i", corpus.points.meaning[left], corpus.points.meaning[right]),
            "same_prototype": np.minimum(encoding.prototypes[left], encoding.prototypes[right]).max(axis=1),
            "same_stock": same_stock,
            "lone_stock": (is_stock[left] | is_stock[right]) & ~same_stock,
            "rarest_shared_word": np.sqrt(row_maxima(shared_words)),
            "shared_words": np.log1p(shared_words.sum(axis=1)),
            "shared_neighbours": row_dots(neighbourhoods, left, right),
            "near_likeness": _mean(near, left, right),
            "far_likeness": _mean(far, left, right),
            "days_apart": np.log1p(np.abs(days[left] - days[right])),
            "agreed": agreement > 0,
            "opposed": agreement < 0,
        }


def _mean(values: Floats, left: Rows, right: Rows) -> Floats:
    return np.asarray((values[left] + values[right]) / 2)


def _neighbourhood_vectors(corpus: Corpus) -> Sparse:
    """Each marker with its neighbours, as a unit vector in which the nearer ones weigh more."""
    size, likeness = len(corpus.markers), corpus.neighbours.likeness
    excess = (likeness - likeness[:, -1:].clip(min=USUAL_LIKENESS / 2)).clip(min=0)
    starts = np.arange(size + 1, dtype=np.int32) * NEIGHBOURS
    neighbourhoods = sparse.csr_array((excess.flatten(), corpus.neighbours.rows.flatten(), starts), shape=(size, size))
    neighbourhoods.sum_duplicates()
    neighbourhoods = neighbourhoods + sparse.diags_array(excess[:, 0])
    return scale_rows(neighbourhoods, 1 / np.sqrt((neighbourhoods * neighbourhoods).sum(axis=1) + 1e-9))

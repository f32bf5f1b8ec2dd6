"""Judges, for each pair of neighbours, how likely it is that they make the same request."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from feedback.detect.engine.arrays import (
    Features,
    Floats,
    Rows,
    Sparse,
    numbered,
    row_dots,
    row_maxima,
    scale_rows,
    with_values,
)
from feedback.detect.engine.corpus import NEIGHBOURS, Corpus
from feedback.detect.engine.space import (
    MEANING_SHARE,
    OTHER_PROTOTYPE,
    PROTOTYPE_RAMP,
    PROTOTYPE_SHARE,
    STOCK_SHARE,
    TERSE_LENGTH,
    VIEW_SHARES,
    are_unlike,
    weigh,
)
from feedback.detect.engine.weights import Logistic

BATCH = 20_000
INDIRECT_WEIGHT = 0.7  # A bare suggestion, or a marker outside the diff, is weaker evidence of what was asked.
RESEMBLANCE_RAMP = (0.15, 0.55)  # A pair's likeness, as a share of that to their nearest neighbours.
RIVAL_SHARE = 0.8  # Of a marker's likeness to the other comment on that line.
MOST_SHARED = 0.5  # Likeness in words or in meaning.
SAME_LINE = 0.8  # Likeness in code.
SAID_RAMP = (0.25, 0.5)  # Likeness in words at which the same line starts to count, and counts fully.
CLEAR_LIKENESS = 1.0  # Where words are shared by accident or by habit, a pair is held to neighbours this alike.
USUAL_LIKENESS = 0.2  # Of a marker's far neighbours. A small repository has too few to measure it.
PAIR_TRAITS = ("known", "chatter", "length", "wordless", "layout", "prose_file", "correctness", "naming")


def link(corpus: Corpus, model: Logistic) -> Sparse:
    """A symmetric matrix of probabilities, negative between markers that ask for opposite things."""
    left, right = pairs(corpus)
    batches = zip(range(0, max(len(left), 1), BATCH), pair_features(corpus, left, right), strict=True)
    files = numbered(marker.path or marker.key for marker in corpus.markers)
    values = [
        _strengths(features | _doubts(corpus, files, left[at : at + BATCH], right[at : at + BATCH]), model)
        for at, features in batches
    ]
    size, traits = len(corpus.markers), corpus.encoding.traits
    trust = np.where(traits["wordless"], INDIRECT_WEIGHT, 1) * np.where(traits["inline"], 1, INDIRECT_WEIGHT)
    strengths = np.concatenate(values) * trust[left] * trust[right]
    upper = sparse.csr_array((strengths.astype(np.float32), (left, right)), shape=(size, size))
    return _without_rivals(upper + upper.T, corpus)


def _without_rivals(links: Sparse, corpus: Corpus) -> Sparse:
    """No one asks the same thing twice on one line, so a marker links only to the nearer of the two."""
    likeness = _by_neighbour(corpus, corpus.neighbours.likeness)
    is_outdone = (RIVAL_SHARE * (likeness @ corpus.siblings.T) > likeness).multiply(links > 0)
    return links - links.multiply(is_outdone + is_outdone.T)


def _doubts(corpus: Corpus, files: Rows, left: Rows, right: Rows) -> Features:
    """Reasons to trust a pair's likeness less. No weights are fitted for them, as the histories hold few cases."""
    encoding = corpus.encoding
    words = encoding.counts["words"]
    return {
        "words_in_common": (words[left].multiply(words[right]) > 0).sum(axis=1),
        "same_file": files[left] == files[right],
        "translated": _mean(encoding.traits["translated"], left, right) > 0,
        "unlike": are_unlike(encoding.prototypes, encoding.traits["length"], left, right),
    }


def _strengths(features: Features, model: Logistic) -> Floats:
    # In a small repository everything is a neighbour, and sharing a reviewer and a file must not pass for a link.
    said = features["meaning"] + sum(share * features[view] for view, share in VIEW_SHARES.items() if view != "code")
    said += features["same_prototype"] * PROTOTYPE_SHARE * (features["same_prototype"] > PROTOTYPE_RAMP[0])
    said += features["same_stock"] * STOCK_SHARE
    # Nor must the same line: it bears out what the words say, and says nothing alone.
    is_habit = features["same_author"] & (features["length"] <= TERSE_LENGTH)
    is_same_line = is_habit & (features["code"] >= SAME_LINE)
    code = features["code"] * np.where(is_same_line, np.interp(said, SAID_RAMP, (0, 1)), 1)
    is_doubtful = is_same_line | (is_habit & features["same_file"]) | features["translated"]
    near = np.maximum(features["near_likeness"], CLEAR_LIKENESS * is_doubtful)
    resemblance = np.interp((said + VIEW_SHARES["code"] * code) / near, RESEMBLANCE_RAMP, (0, 1))
    resemblance[features["unlike"] & ~features["same_stock"]] = 0
    # One word that two translations share is a topic or a polite formula, unless it is most of what they say.
    is_thin = (features["words_in_common"] < 2) & (
        np.maximum(features["words"], features["meaning"] / MEANING_SHARE) < MOST_SHARED
    )
    is_backed = (features["names"] + features["edit"] > 0) | (features["same_prototype"] >= OTHER_PROTOTYPE)
    resemblance[features["translated"] & is_thin & ~is_backed] = 0
    return np.asarray(np.where(features["opposed"], -1, resemblance) * model(features | {"code": code}))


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
    likeness = corpus.neighbours.likeness
    excess = (likeness - likeness[:, -1:].clip(min=USUAL_LIKENESS / 2)).clip(min=0)
    neighbourhoods = _by_neighbour(corpus, excess) + sparse.diags_array(excess[:, 0])
    return scale_rows(neighbourhoods, 1 / np.sqrt((neighbourhoods * neighbourhoods).sum(axis=1) + 1e-9))


def _by_neighbour(corpus: Corpus, values: Floats) -> Sparse:
    """Markers by markers, from a value for each of a marker's neighbours."""
    size = len(corpus.markers)
    starts = np.arange(size + 1, dtype=np.int32) * NEIGHBOURS
    matrix = sparse.csr_array((values.flatten(), corpus.neighbours.rows.flatten(), starts), shape=(size, size))
    matrix.sum_duplicates()
    return matrix

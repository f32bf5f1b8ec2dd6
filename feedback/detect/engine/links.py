"""Judges, for each pair of neighbours, how likely it is that they make the same request."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from feedback.detect.engine.arrays import Features, Floats, Rows, Sparse, row_dots, row_maxima, scale_rows, with_values
from feedback.detect.engine.neighbours import NEIGHBOURS
from feedback.detect.engine.space import COMMONPLACE_SHARE, KIND_RAMP, KIND_SHARE, VIEW_SHARES, weigh
from feedback.detect.engine.survey import Survey
from feedback.detect.engine.weights import Logistic

BATCH = 20_000
SECOND_HAND = 0.7  # A bare suggestion, or a remark outside the diff, is weaker evidence of what was asked.
RESEMBLANCE_RAMP = (0.15, 0.55)  # A pair's likeness, as a share of that to their nearest neighbours.
USUAL_LIKENESS = 0.2  # Of a remark's far neighbours. A small repository has too few to measure it.
PAIR_TRAITS = ("known", "chatter", "length", "wordless", "layout", "prose_file", "correctness", "naming")


def link(survey: Survey, model: Logistic) -> Sparse:
    """A symmetric matrix of probabilities, negative between remarks that ask for opposite things."""
    left, right = pairs(survey)
    values = [_strengths(features, model) for features in pair_features(survey, left, right)]
    size, traits = len(survey.remarks), survey.reading.traits
    trust = np.where(traits["wordless"], SECOND_HAND, 1) * np.where(traits["inline"], 1, SECOND_HAND)
    strengths = np.concatenate(values) * trust[left] * trust[right]
    upper = sparse.csr_array((strengths.astype(np.float32), (left, right)), shape=(size, size))
    return upper + upper.T


def _strengths(features: Features, model: Logistic) -> Floats:
    # In a small repository everything is a neighbour, and sharing a reviewer and a file must not pass for a link.
    likeness = features["meaning"] + sum(share * features[view] for view, share in VIEW_SHARES.items())
    likeness += features["same_kind"] * KIND_SHARE * (features["same_kind"] > KIND_RAMP[0])
    likeness += features["same_commonplace"] * COMMONPLACE_SHARE
    resemblance = np.interp(likeness / features["near_likeness"], RESEMBLANCE_RAMP, (0, 1))
    return np.asarray(np.where(features["opposed"], -1, resemblance) * model(features))


def pairs(survey: Survey) -> tuple[Rows, Rows]:
    size = len(survey.remarks)
    has_content = survey.reading.traits["empty"] == 0
    neighbours = survey.neighbours
    seekers, ranks = np.nonzero((neighbours.likeness > 0) & has_content[:, None] & has_content[neighbours.rows])
    found = neighbours.rows[seekers, ranks]
    left, right = np.divmod(np.unique(np.minimum(seekers, found) * size + np.maximum(seekers, found)), size)
    return left.astype(np.int32), right.astype(np.int32)


def pair_features(survey: Survey, lefts: Rows, rights: Rows) -> Iterator[Features]:
    reading, likeness = survey.reading, survey.neighbours.likeness
    views = {view: weigh(reading, survey.background, view) for view in reading.counts}
    words = reading.counts["words"]
    rarities = with_values(words, survey.background.rarity(words.indices))
    circles = _circles(survey)
    near = likeness[:, :3].mean(axis=1)
    far = likeness[:, NEIGHBOURS // 2 :].mean(axis=1).clip(min=USUAL_LIKENESS)
    days = np.array([remark.created_at.timestamp() / 86400 for remark in survey.remarks])
    is_commonplace = reading.commonplaces.sum(axis=1) > 0
    for start in range(0, max(len(lefts), 1), BATCH):
        left, right = lefts[start : start + BATCH], rights[start : start + BATCH]
        shared_words = rarities[left].multiply(rarities[right])
        agreement = row_dots(reading.stances, left, right)
        same_commonplace = row_dots(reading.commonplaces, left, right) > 0
        features = {view: row_dots(matrix, left, right) for view, matrix in views.items()}
        features |= {f"same_{name}": label[left] == label[right] for name, label in survey.labels.items()}
        features |= {name: _mean(reading.traits[name], left, right) for name in PAIR_TRAITS}
        yield features | {
            "meaning": np.einsum("ij,ij->i", survey.points.meaning[left], survey.points.meaning[right]),
            "same_kind": np.minimum(reading.kinds[left], reading.kinds[right]).max(axis=1),
            "same_commonplace": same_commonplace,
            "lone_commonplace": (is_commonplace[left] | is_commonplace[right]) & ~same_commonplace,
            "rarest_shared_word": np.sqrt(row_maxima(shared_words)),
            "shared_words": np.log1p(shared_words.sum(axis=1)),
            "shared_neighbours": row_dots(circles, left, right),
            "near_likeness": _mean(near, left, right),
            "far_likeness": _mean(far, left, right),
            "days_apart": np.log1p(np.abs(days[left] - days[right])),
            "agreed": agreement > 0,
            "opposed": agreement < 0,
        }


def _mean(values: Floats, left: Rows, right: Rows) -> Floats:
    return np.asarray((values[left] + values[right]) / 2)


def _circles(survey: Survey) -> Sparse:
    """Each remark with its neighbours, as a unit vector in which the nearer ones weigh more."""
    size, likeness = len(survey.remarks), survey.neighbours.likeness
    excess = (likeness - likeness[:, -1:].clip(min=USUAL_LIKENESS / 2)).clip(min=0)
    starts = np.arange(size + 1, dtype=np.int32) * NEIGHBOURS
    circles = sparse.csr_array((excess.flatten(), survey.neighbours.rows.flatten(), starts), shape=(size, size))
    circles.sum_duplicates()
    circles = circles + sparse.diags_array(excess[:, 0])
    return scale_rows(circles, 1 / np.sqrt((circles * circles).sum(axis=1) + 1e-9))

"""Judges the method on comments from repositories that it was not fitted on."""

import zlib
from collections.abc import Iterator, Sequence
from statistics import fmean

from sklearn.metrics import f1_score

from feedback.categories import CATEGORIES
from feedback.classify.model import Classification, classify_with
from feedback.classify.training.dataset import LabelledComment
from feedback.classify.training.fit import fit

FOLDS = 4
JUDGED_SOURCES = ("awesome-reviewers", "relabelled", "written")
CONFIDENCE_BANDS = ((0.0, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1.01))


def cross_validate(examples: Sequence[LabelledComment]) -> Iterator[str]:
    results: list[tuple[LabelledComment, Classification]] = []
    for fold in range(FOLDS):
        weights = fit([example for example in examples if _fold(example) != fold])
        held_out = [example for example in examples if _fold(example) == fold]
        texts, paths = [example.text for example in held_out], [example.path for example in held_out]
        results += zip(held_out, classify_with(weights, texts, CATEGORIES, paths), strict=True)

    for source in JUDGED_SOURCES:
        labels = [example.label for example, _ in results if example.source == source]
        answers = [answer.category for example, answer in results if example.source == source]
        macro_f1 = f1_score(labels, answers, labels=sorted(set(labels)), average="macro")
        yield f"{source}: macro F1 {macro_f1:.3f} on {len(labels)} comments"
    for low, high in CONFIDENCE_BANDS:
        band = [(example, answer) for example, answer in results if low <= answer.confidence < high]
        confidence = fmean(answer.confidence for _, answer in band)
        right = fmean(example.label == answer.category for example, answer in band)
        yield f"confidence {confidence:.2f}: {right:.0%} of {len(band)} answers are right"


def _fold(example: LabelledComment) -> int | None:
    return zlib.crc32(example.group.encode()) % FOLDS if example.source in JUDGED_SOURCES else None

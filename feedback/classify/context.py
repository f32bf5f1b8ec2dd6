"""Weighs the classifier's answer against what a comment's place in the review already tells us."""

from collections.abc import Sequence

from feedback.categories import NONE
from feedback.classify import Classification, classify_many
from feedback.classify.candidates import Candidate, Odds

_CONFIDENCE_FOR_THE_DOUBTFUL = 0.5
_CONFIDENCE_AGAINST_THE_PRESUMED = 0.9
_AS_A_REQUEST = "Please change this, it should be fixed: "
_GUESSED_CONFIDENCE = 0.2


def classify_candidates(candidates: Sequence[Candidate]) -> list[Classification]:
    """A category for each, which is `none` for those that are not feedback after all."""
    texts = [_classifier_text(candidate) for candidate in candidates]
    paths = [candidate.finding.path or candidate.comment.path for candidate in candidates]
    classifications = classify_many(texts, paths=paths)
    unsure = []
    for index, (candidate, classification) in enumerate(zip(candidates, classifications, strict=True)):
        if classification.category == NONE and _is_request_anyway(candidate.odds, classification.confidence):
            unsure.append(index)
        elif candidate.odds is Odds.DOUBTFUL and classification.confidence < _CONFIDENCE_FOR_THE_DOUBTFUL:
            classifications[index] = Classification(NONE, classification.confidence)
    # "Is this needed?" on a line of code is a request, though the words alone do not show it.
    retried = classify_many(
        [_AS_A_REQUEST + texts[index] for index in unsure], paths=[paths[index] for index in unsure]
    )
    for index, classification in zip(unsure, retried, strict=True):
        category = "correctness" if classification.category == NONE else classification.category
        classifications[index] = Classification(category, _GUESSED_CONFIDENCE)
    return classifications


def _is_request_anyway(odds: Odds, confidence: float) -> bool:
    return odds is Odds.CERTAIN or (odds is Odds.PRESUMED and confidence < _CONFIDENCE_AGAINST_THE_PRESUMED)


def _classifier_text(candidate: Candidate) -> str:
    finding = candidate.finding
    if finding.suggestion is None:
        return finding.text
    return f"{finding.text}\n```suggestion\n{finding.suggestion}\n```".lstrip()

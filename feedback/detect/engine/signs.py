"""Sets a request's words against ordinary review language, to find what is particular to one team."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from feedback.detect.engine import tokens
from feedback.detect.engine.arrays import Rows, count_terms, term_column
from feedback.detect.engine.corpus import Corpus
from feedback.detect.engine.encoding import best_prototypes, encode_sentences
from feedback.detect.engine.results import Signs
from feedback.detect.engine.space import PRIOR_MARKERS
from feedback.detect.engine.weights import lexicon
from feedback.markers import MarkerRecord
from feedback.text.english import stem
from feedback.text.names import linked_documents, requested_names
from feedback.text.sentences import parse_prose

TOPIC_SHARE = 0.01  # Of the markers.

# Outside backticks, a name shows by an underscore, or by a capital that starts no sentence.
_BARE_NAME = re.compile(r"\b\w+[A-Z_]\w*|(?<=[\w,] )[A-Z]\w+")


@cache
def _common_columns() -> frozenset[int]:
    return frozenset(lexicon().common_terms.tolist())


def _is_rare(term: str) -> bool:
    return term_column(term, "words") not in _common_columns()


@lru_cache(maxsize=4096)  # Ranking and summarising ask about the same markers.
def _references(marker: MarkerRecord) -> set[str]:
    return {name for name in requested_names(marker) if _is_rare(stem(name.lower()))} | linked_documents(marker.text)


def shared_reference(markers: Sequence[MarkerRecord]) -> tuple[str, float]:
    """The rare name or the document that is brought up on most PRs, and the share of the other PRs that repeat it."""
    mentions = sorted({(reference, marker.number) for marker in markers for reference in _references(marker)})
    for reference, count in Counter(reference for reference, _ in mentions).most_common(1):
        return reference, (count - 1) / max(len({marker.number for marker in markers}) - 1, 1)
    return "", 0.0


def signs_of(markers: Sequence[MarkerRecord]) -> Signs:
    closeness = best_prototypes(encode_sentences(markers)).max(axis=1)
    worded = closeness[closeness > 0]
    return Signs(*shared_reference(markers), commonness=float(worded.mean()) if len(worded) else 1.0)


def exact_matches(rule: str, corpus: Corpus) -> Rows:
    """The markers that hold one of the rule's rare names.

    A plain word is only a topic, and so is a name that this team's reviews are full of.
    """
    names = [*parse_prose(rule).spans, *_BARE_NAME.findall(rule)]
    query = count_terms([set(filter(_is_rare, tokens.terms(name))) for name in names], "words")
    holds = ((corpus.encoding.counts["words"] > 0) @ query.T).toarray() >= query.sum(axis=1).clip(min=1)
    is_telling = holds.sum(axis=0) <= TOPIC_SHARE * (len(holds) + PRIOR_MARKERS)
    return np.flatnonzero(holds[:, is_telling].any(axis=1))

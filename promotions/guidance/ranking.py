"""Ranks rules for a diff. Each changed passage shares one vote among the rules that were asked for on code like it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

from feedback.library.paths import places_holding
from feedback.storage import batched
from feedback.text.markdown import split_code_spans
from promotions.guidance.diffs import ChangedFile
from promotions.guidance.reach import Reach

PASSAGE_LINES = 10  # A comment is about the last lines of its hunk, so a diff is compared in pieces of that size.
MOST_PASSAGES = 100  # Of one file, to bound the work.
MOST_VOTES = 10  # Of one file, so that a generated one does not drown the rest.
PASSAGES_AT_ONCE = 100


@dataclass(frozen=True)
class Request:
    """One time that a reviewer asked for a rule."""

    number: int
    path: str
    diff_hunk: str


@dataclass(frozen=True)
class Candidate:
    text: str
    reach: Reach
    requests: Sequence[Request]


@dataclass(frozen=True)
class Ranked:
    index: int  # Of the candidate.
    paths: list[str]  # The changed files that it concerns, the likeliest first.


def rank(candidates: Sequence[Candidate], files: Sequence[ChangedFile]) -> list[Ranked]:
    """The candidates that concern any of the files, with the likeliest to be asked for first."""
    # Only a scope can speak for a file that has no changed lines, such as an image.
    concerns = np.array(
        [
            [bool(file.hunks or each.reach.scope) and each.reach.covers(file.path) for each in candidates]
            for file in files
        ]
    )
    if not concerns.any():
        return []
    words, owners, weights = zip(*_examples(candidates), strict=True)
    vectorizer = TfidfVectorizer(analyzer=list, binary=True)
    examples = vectorizer.fit_transform(words)
    by_candidate = csr_array((weights, (owners, range(len(owners)))))
    votes = np.zeros(concerns.shape)
    for batch in batched(_passages(files, np.flatnonzero(concerns.any(axis=1)).tolist()), PASSAGES_AT_ONCE):
        passages, rows, worth = map(list, zip(*batch, strict=True))
        similarity = (examples @ vectorizer.transform(passages).T).toarray()
        # Squaring lets one close example outweigh many that share only a common word.
        shares = (by_candidate @ similarity**2) * concerns[rows].T
        np.add.at(votes, rows, (shares / shares.sum(axis=0) * worth).T)
    return [
        Ranked(index, [files[row].path for row in _largest_first(votes[:, index]) if concerns[row, index]])
        for index in _largest_first(votes.sum(axis=0))
        if concerns[:, index].any()
    ]


def added_lines(diff_hunk: str) -> list[str]:
    return [line[1:] for line in diff_hunk.split("\n")[-PASSAGE_LINES:] if line.startswith("+")]


def _examples(candidates: Sequence[Candidate]) -> Iterable[tuple[set[str], int, float]]:
    """The words, candidate and weight of each. The code that a rule names is one, so it ranks with no evidence."""
    for index, candidate in enumerate(candidates):
        yield _words([piece for piece, is_code in split_code_spans(candidate.text) if is_code]), index, 1.0
        on_pull = Counter(request.number for request in candidate.requests)
        for request in candidate.requests:
            words = _places(request.path) | _words(added_lines(request.diff_hunk))
            yield words, index, 1 / on_pull[request.number]


def _passages(files: Sequence[ChangedFile], rows: Iterable[int]) -> Iterable[tuple[set[str], int, float]]:
    """The words, file and share of a whole vote of each."""
    for row in rows:
        hunks, places = files[row].hunks, _places(files[row].path)
        pieces = (hunk[at : at + PASSAGE_LINES] for hunk in hunks for at in range(0, len(hunk), PASSAGE_LINES))
        counted = list(islice(pieces, MOST_PASSAGES)) or [[]]
        for lines in counted:
            yield places | _words(lines), row, min(1, MOST_VOTES / len(counted))


def _places(path: str) -> set[str]:
    return {f"*{posixpath.splitext(path)[1]}", *(f"{place}/" for place in places_holding(path))} if path else set()


def _words(lines: Sequence[str]) -> set[str]:
    """All share the empty word, so that where nothing else is alike, the rule that was asked for most often wins."""
    return {"", *re.findall(r"\w\w+", "\n".join(lines))}


def _largest_first(values: np.ndarray) -> list[int]:
    return [int(index) for index in np.argsort(-values, kind="stable")]

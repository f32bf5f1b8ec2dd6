"""Weighs encoded markers against the rest of the repository, so that a dot product says how alike two are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from feedback.detect.engine.arrays import (
    BUCKETS,
    Floats,
    Rows,
    Sparse,
    averaging,
    scale_rows,
    with_values,
)
from feedback.detect.engine.encoding import Encoding
from feedback.detect.engine.weights import lexicon

MEANING_SHARE = 0.5
VIEW_SHARES = {"words": 0.5, "phrases": 0.15, "edit": 0.15, "names": 0.15, "code": 0.25}
SIMILAR_CODE = 0.1  # The likeness that lines of one kind give, out of the code's share.
PROTOTYPE_SHARE = 0.2
STOCK_SHARE = 0.3
PROTOTYPE_RAMP = (0.3, 0.6)  # Closeness to a prototype at which its term starts to count, and counts fully.
PROTOTYPE_TIE = 0.08
OTHER_PROTOTYPE = 0.5  # Below this closeness, a marker does not make that request.
TERSE_LENGTH = np.log1p(12)  # Twelve words, as the `length` trait counts. A longer marker may make several requests.
# Added to a squared length, so that two markers of one common word each are not a perfect match.
PADDING = {"words": 0.6, "phrases": 0.6, "edit": 0.3, "names": 0.3, "code": 0.001}
PRIOR_MARKERS = 300  # Ordinary review language counts as this many markers, which steadies a small repository.


@dataclass(frozen=True)
class Background:
    """What is usual in a repository."""

    size: int
    centre: Floats
    frequencies: Rows  # How many markers hold each term.

    def rarity(self, terms: Rows) -> Floats:
        """The rarity of these terms: 0 when every marker holds one, about 1 when a single marker does."""
        total = self.size + PRIOR_MARKERS
        rarity: Floats = (1 + np.log(total / (1 + self._with_prior[terms]))) / np.float32(np.log(total))
        return rarity

    @cached_property
    def _with_prior(self) -> Floats:
        known = lexicon()
        frequencies = self.frequencies.astype(np.float32)
        frequencies[known.common_terms] += PRIOR_MARKERS * known.common_shares
        return frequencies


@dataclass(frozen=True)
class Points:
    """Markers, or the means of groups of them. The likeness of two means is the mean likeness of their members."""

    meaning: Floats
    terms: Sparse
    stances: Sparse
    code: Sparse  # The part of `terms` that comes from the lines commented on.

    def __len__(self) -> int:
        return len(self.meaning)

    def __getitem__(self, rows: Rows | slice) -> "Points":
        return Points(self.meaning[rows], self.terms[rows], self.stances[rows], self.code[rows])

    def followed_by(self, other: "Points") -> "Points":
        return Points(
            np.concatenate([self.meaning, other.meaning]),
            sparse.vstack([self.terms, other.terms], "csr"),
            sparse.vstack([self.stances, other.stances], "csr"),
            sparse.vstack([self.code, other.code], "csr"),
        )

    def means(self, mean: Sparse) -> "Points":
        return Points(mean @ self.meaning, mean @ self.terms, mean @ self.stances, mean @ self.code)

    def likeness(self, other: "Points") -> Floats:
        table: Floats = self.meaning @ other.meaning.T
        table += (self.terms @ other.terms.T).toarray()
        return table

    def request_likeness(self, other: "Points") -> Floats:
        """Likeness in which the same line counts no more than a similar one, since one line draws many requests."""
        return np.asarray(self.likeness(other) - ((self.code @ other.code.T).toarray() - SIMILAR_CODE).clip(min=0))

    def likeness_by_row(self, other: "Points") -> Floats:
        return np.asarray(np.einsum("ij,ij->i", self.meaning, other.meaning) + (self.terms * other.terms).sum(axis=1))

    def closeness(self, centre: "Points") -> Floats:
        """The cosine of each row with one centre."""
        lengths = np.sqrt(self.likeness_by_row(self) * centre.likeness_by_row(centre))
        likeness = self.meaning @ centre.meaning[0] + self.terms @ centre.terms.toarray()[0]
        return np.asarray(likeness / np.maximum(lengths, 1e-9)).clip(0, 1)

    def cohesion(self, groups: Sequence[Sequence[int]]) -> Floats:
        """The mean likeness between different rows of each group."""
        mean = averaging(groups, len(self))
        centres = self.means(mean)
        sizes = np.array([len(rows) for rows in groups])
        between = centres.likeness_by_row(centres) * sizes - mean @ self.likeness_by_row(self)
        return np.asarray(between / np.maximum(sizes - 1, 1)).clip(min=0.01)

    def agreement(self, other: "Points") -> Floats:
        """Negative where one asks for what the other asks against."""
        return np.asarray((self.stances @ other.stances.T).toarray())


def background_of(encoding: Encoding) -> Background:
    size = len(encoding.vectors)
    terms = np.concatenate([counts.indices for counts in encoding.counts.values()])
    return Background(
        size, encoding.vectors.sum(axis=0) / (size + PRIOR_MARKERS), np.bincount(terms, minlength=BUCKETS)
    )


def weigh(encoding: Encoding, background: Background, view: str) -> Sparse:
    counts = encoding.counts[view]
    values = 1 + np.log(counts.data)
    if view != "code":
        values *= background.rarity(counts.indices)
    lengths = np.sqrt(with_values(counts, values**2).sum(axis=1) + PADDING[view])
    return scale_rows(with_values(counts, values), 1 / lengths)


def locate(encoding: Encoding, background: Background) -> Points:
    meaning = encoding.vectors - background.centre
    lengths = np.sqrt(np.einsum("ij,ij->i", meaning, meaning)).clip(min=1e-9)
    meaning *= (MEANING_SHARE**0.5 * encoding.vectors.any(axis=1) / lengths).astype(np.float32)[:, None]
    views = {view: weigh(encoding, background, view) * share**0.5 for view, share in VIEW_SHARES.items()}
    views["stock"] = _capped(encoding.stock_requests) * STOCK_SHARE**0.5
    terms = sum(views.values(), _prototype_terms(encoding.prototypes) * PROTOTYPE_SHARE**0.5)
    return Points(meaning, terms, encoding.stances, views["code"])


def are_unlike(prototypes: Floats, lengths: Floats, left: Rows, right: Rows) -> Floats:
    """Whether each of a pair is terse, plainly makes a common request, and does not make the other's.

    "Add a test for this endpoint" and "add a permission check for this endpoint" share most of their words.
    """
    best = prototypes.argmax(axis=1)
    is_plain = (prototypes.max(axis=1) >= PROTOTYPE_RAMP[1]) & (lengths <= TERSE_LENGTH)
    crossed = np.maximum(prototypes[left, best[right]], prototypes[right, best[left]])
    return np.asarray(is_plain[left] & is_plain[right] & (crossed < OTHER_PROTOTYPE))


def _prototype_terms(prototypes: Floats) -> Sparse:
    """A term for each prototype that a marker clearly makes, which joins wordings that share no word."""
    rows, columns = np.nonzero(
        prototypes > (prototypes.max(axis=1, keepdims=True) - PROTOTYPE_TIE).clip(min=PROTOTYPE_RAMP[0])
    )
    strengths = np.interp(prototypes[rows, columns], PROTOTYPE_RAMP, (0, 1))
    terms = sparse.csr_array((strengths, (rows.astype(np.int32), columns.astype(np.int32))), (len(prototypes), BUCKETS))
    return _capped(terms)


def _capped(terms: Sparse) -> Sparse:
    return scale_rows(terms, 1 / np.sqrt((terms * terms).sum(axis=1).clip(min=1)))

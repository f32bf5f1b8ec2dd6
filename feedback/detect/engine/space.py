"""Weighs what was read against the rest of the repository, so that a dot product says how alike two remarks are."""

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
    without_empty_columns,
)
from feedback.detect.engine.reading import Reading
from feedback.detect.engine.weights import lexicon

MEANING_SHARE = 0.5
VIEW_SHARES = {"words": 0.5, "phrases": 0.15, "edit": 0.15, "code": 0.25}
KIND_SHARE = 0.2
COMMONPLACE_SHARE = 0.3
KIND_RAMP = (0.3, 0.6)  # Closeness to a kind at which its term starts to count, and counts fully.
KIND_TIE = 0.08
# Added to a squared length, so that two remarks of one common word each are not a perfect match.
PADDING = {"words": 0.6, "phrases": 0.6, "edit": 0.3, "code": 0.001}
PRIOR_REMARKS = 300  # Ordinary review language counts as this many remarks, which steadies a small repository.


@dataclass(frozen=True)
class Background:
    """What is usual in a repository."""

    size: int
    centre: Floats
    frequencies: Rows  # How many remarks hold each term.

    def rarity(self, terms: Rows | slice = slice(None)) -> Floats:
        """Of these terms, or of all: 0 when every remark holds one, about 1 when a single remark does."""
        total = self.size + PRIOR_REMARKS
        rarity: Floats = (1 + np.log(total / (1 + self._with_prior[terms]))) / np.float32(np.log(total))
        return rarity

    @cached_property
    def _with_prior(self) -> Floats:
        known = lexicon()
        frequencies = self.frequencies.astype(np.float32)
        frequencies[known.common_terms] += PRIOR_REMARKS * known.common_shares
        return frequencies


@dataclass(frozen=True)
class _SmallBackground(Background):
    """Its frequencies are of its own terms alone."""

    terms: Rows  # Sorted.

    def rarity(self, terms: Rows | slice = slice(None)) -> Floats:
        return super().rarity(terms if isinstance(terms, slice) else np.searchsorted(self.terms, terms))

    @cached_property
    def _with_prior(self) -> Floats:
        known = lexicon()
        _, own, common = np.intersect1d(self.terms, known.common_terms, assume_unique=True, return_indices=True)
        frequencies = self.frequencies.astype(np.float32)
        frequencies[own] += PRIOR_REMARKS * known.common_shares[common]
        return frequencies


@dataclass(frozen=True)
class Points:
    """Remarks, or the means of groups of them. The likeness of two means is the mean likeness of their members."""

    meaning: Floats
    terms: Sparse
    stances: Sparse

    def __len__(self) -> int:
        return len(self.meaning)

    def __getitem__(self, rows: Rows | slice) -> "Points":
        return Points(self.meaning[rows], self.terms[rows], self.stances[rows])

    def followed_by(self, other: "Points") -> "Points":
        return Points(
            np.concatenate([self.meaning, other.meaning]),
            sparse.vstack([self.terms, other.terms], "csr"),
            sparse.vstack([self.stances, other.stances], "csr"),
        )

    def means(self, mean: Sparse) -> "Points":
        return Points(mean @ self.meaning, mean @ self.terms, mean @ self.stances)

    def likeness(self, other: "Points") -> Floats:
        table: Floats = self.meaning @ other.meaning.T
        table += (self.terms @ other.terms.T).toarray()
        return table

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


def background_of(reading: Reading) -> Background:
    return Background(len(reading.vectors), _centre_of(reading), np.bincount(_terms_of(reading), minlength=BUCKETS))


def _centre_of(reading: Reading) -> Floats:
    centre: Floats = reading.vectors.sum(axis=0) / (len(reading.vectors) + PRIOR_REMARKS)
    return centre


def _terms_of(reading: Reading) -> Rows:
    """Each once for every remark that holds it."""
    return np.concatenate([counts.indices for counts in reading.counts.values()])


def weigh(reading: Reading, background: Background, view: str) -> Sparse:
    counts = reading.counts[view]
    values = 1 + np.log(counts.data)
    if view != "code":
        values *= background.rarity(counts.indices)
    lengths = np.sqrt(with_values(counts, values**2).sum(axis=1) + PADDING[view])
    return scale_rows(with_values(counts, values), 1 / lengths)


def locate(reading: Reading, background: Background) -> Points:
    meaning = reading.vectors - background.centre
    lengths = np.sqrt(np.einsum("ij,ij->i", meaning, meaning)).clip(min=1e-9)
    meaning *= (MEANING_SHARE**0.5 * reading.vectors.any(axis=1) / lengths).astype(np.float32)[:, None]
    views = [weigh(reading, background, view) * share**0.5 for view, share in VIEW_SHARES.items()]
    views.append(_capped(reading.commonplaces) * COMMONPLACE_SHARE**0.5)
    return Points(meaning, sum(views, _kind_terms(reading.kinds) * KIND_SHARE**0.5), reading.stances)


def locate_apart(reading: Reading) -> Points:
    """For a few remarks that are compared only with each other, which needs no array as wide as all terms."""
    terms, frequencies = np.unique(_terms_of(reading), return_counts=True)
    points = locate(reading, _SmallBackground(len(reading.vectors), _centre_of(reading), frequencies, terms))
    return Points(points.meaning, without_empty_columns(points.terms), without_empty_columns(points.stances))


def _kind_terms(kinds: Floats) -> Sparse:
    """A term for each kind of request that a remark clearly makes, which joins wordings that share no word."""
    rows, columns = np.nonzero(kinds > (kinds.max(axis=1, keepdims=True) - KIND_TIE).clip(min=KIND_RAMP[0]))
    strengths = np.interp(kinds[rows, columns], KIND_RAMP, (0, 1))
    terms = sparse.csr_array((strengths, (rows.astype(np.int32), columns.astype(np.int32))), (len(kinds), BUCKETS))
    return _capped(terms)


def _capped(terms: Sparse) -> Sparse:
    return scale_rows(terms, 1 / np.sqrt((terms * terms).sum(axis=1).clip(min=1)))

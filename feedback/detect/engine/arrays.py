"""Array types and the few operations that every step needs."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any, TypeAlias
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[Any]
Rows: TypeAlias = NDArray[Any]  # Positions in a list of markers.
Sparse: TypeAlias = Any  # A scipy.sparse.csr_array, which has no types.
Features: TypeAlias = dict[str, Floats]

BUCKETS = 2**20  # Terms are hashed, so there is no vocabulary to store.


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def sigmoid(values: Floats) -> Floats:
    squashed: Floats = (1 + np.tanh(values / 2)) / 2
    return squashed


def incidence(lists: Sequence[Sequence[int] | Rows], width: int) -> Sparse:
    """A row for each list, with a one in each column that it names."""
    starts = np.cumsum([0, *map(len, lists)], dtype=np.int32)
    columns = np.fromiter(chain.from_iterable(lists), np.int32, starts[-1])
    matrix = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(lists), width))
    matrix.sum_duplicates()
    return matrix


def averaging(lists: Sequence[Sequence[int] | Rows], width: int) -> Sparse:
    """Multiplied with a matrix, it gives the mean of the rows that each list names."""
    sizes = np.array([max(len(each), 1) for each in lists], np.float32)
    return scale_rows(incidence(lists, width), 1 / sizes)


def term_column(term: str, view: str) -> int:
    return crc32(f"{view}{term}".encode(errors="replace")) % BUCKETS


def count_terms(documents: Iterable[Iterable[str]], view: str) -> Sparse:
    return incidence([[term_column(term, view) for term in terms] for terms in documents], BUCKETS)


def with_values(matrix: Sparse, values: Floats) -> Sparse:
    return sparse.csr_array((values.astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def scale_rows(matrix: Sparse, factors: Floats) -> Sparse:
    return with_values(matrix, matrix.data * np.repeat(factors, np.diff(matrix.indptr)))


def row_dots(matrix: Sparse, left: Rows, right: Rows) -> Floats:
    return np.asarray((matrix[left] * matrix[right]).sum(axis=1))


def row_maxima(matrix: Sparse) -> Floats:
    return np.asarray(matrix.max(axis=1).toarray()).ravel()


def numbered(values: Iterable[Hashable]) -> Rows:
    """Equal values get equal numbers."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int32)

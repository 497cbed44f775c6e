"""Sparse matrices with a row for each account."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from moodgraph.arrays import Floats, Ints

Sparse: TypeAlias = Any  # scipy.sparse.csr_array, which has no type hints


def tally(rows: Ints, columns: Ints, shape: tuple[int, int], amounts: Floats | None = None) -> Sparse:
    """The sum of `amounts`, or the number of entries, in each cell."""
    values = np.ones(len(rows), np.float32) if amounts is None else amounts.astype(np.float32)
    return sparse.csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def with_values(matrix: Sparse, values: Floats) -> Sparse:
    """Other numbers in the same cells. The index arrays are shared, not copied."""
    return sparse.csr_array((values.astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def divide_rows(matrix: Sparse, divisors: Floats) -> Sparse:
    return with_values(matrix, matrix.data / np.repeat(np.maximum(divisors, 1e-9), np.diff(matrix.indptr)))


def tf_idf(counts: Sparse) -> Sparse:
    """Log counts times rarity, in rows of unit length. A column that two rows do not share is dropped."""
    users = np.bincount(counts.indices, minlength=counts.shape[1])
    shared = with_values(counts, np.log1p(counts.data))[:, users > 1]
    if not shared.nnz:
        return shared
    # Accounts without words are no documents.
    weighting = TfidfTransformer().fit(shared[np.flatnonzero(np.diff(shared.indptr))])
    return sparse.csr_array(weighting.transform(shared, copy=False))


def side_by_side(matrices: list[Sparse]) -> Sparse:
    return sparse.hstack(matrices, format="csr")


def with_self(links: Sparse) -> Sparse:
    """Every account as its own neighbour, so that two linked accounts share a column."""
    return links.tocsr() + sparse.eye_array(links.shape[0], dtype=np.float32, format="csr")

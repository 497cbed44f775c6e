"""Sparse matrices with a row for each account."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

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


def unit_rows(matrix: Sparse) -> Sparse:
    return divide_rows(matrix, np.sqrt(with_values(matrix, matrix.data**2).sum(axis=1)))


def tf_idf(counts: Sparse) -> Sparse:
    """Log counts times rarity, in rows of unit length. A column that two rows do not share is dropped."""
    users = np.bincount(counts.indices, minlength=counts.shape[1])
    rarity = np.log((1 + np.count_nonzero(np.diff(counts.indptr))) / (1 + users)).astype(np.float32) + 1
    return unit_rows(with_values(counts, np.log1p(counts.data) * rarity[counts.indices])[:, users > 1])


def side_by_side(matrices: list[Sparse]) -> Sparse:
    return sparse.hstack(matrices, format="csr")


def with_self(links: Sparse) -> Sparse:
    """Every account as its own neighbour, so that two linked accounts share a column."""
    return links.tocsr() + sparse.eye_array(links.shape[0], dtype=np.float32, format="csr")

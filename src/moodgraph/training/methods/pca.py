"""Centred PCA of a sparse matrix that is never made dense."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from moodgraph.arrays import Floats
from moodgraph.stats.subspace import leading_axes

_MOST_ROWS = 200_000  # a random sample of this size settles the components
_BLOCK_ROWS = 20_000
_SPARE_COLUMNS = 16
_PASSES = 3


@dataclass(frozen=True)
class Pca:
    mean: Floats
    components: Floats  # [columns, components], orthonormal
    variances: Floats  # of each component, falling
    column_variances: Floats

    def project(self, matrix: Any) -> Floats:
        scores: Floats = matrix @ self.components - self.mean @ self.components
        return scores

    def explained(self) -> Floats:
        """Each component's share of all variance."""
        shares: Floats = self.variances / max(float(self.column_variances.sum()), 1e-12)
        return shares


def sample_rows(matrix: Any, most: int, seed: int) -> Any:
    if matrix.shape[0] <= most:
        return matrix
    return matrix[np.sort(np.random.default_rng(seed).choice(matrix.shape[0], most, replace=False))]


def fit_pca(matrix: Any, wanted: int, seed: int) -> Pca:
    """Fewer components than `wanted` if the rows span fewer. They are uncorrelated over the fitted rows."""
    matrix = sample_rows(matrix, _MOST_ROWS, seed)
    rows, columns = matrix.shape
    mean = (np.bincount(matrix.indices, matrix.data, columns) / rows).astype(np.float32)
    squares = np.bincount(matrix.indices, matrix.data**2, columns) / rows
    blocks = [matrix[start : start + _BLOCK_ROWS] for start in range(0, rows, _BLOCK_ROWS)]

    def covariance_times(basis: Floats) -> Floats:
        product, centre = np.zeros_like(basis), mean @ basis
        for block in blocks:
            product += block.T @ (block @ basis - centre)
        product /= rows
        return product

    width = min(wanted + _SPARE_COLUMNS, rows, columns)
    # A few components are cheap, and need more passes to part from the many just behind them.
    basis = leading_axes(covariance_times, columns, width, max(_PASSES, 300 // width), seed)
    basis = basis if basis.size else np.eye(columns, 1, dtype=np.float32)
    variances, rotation = np.linalg.eigh((basis.T @ covariance_times(basis)).astype(np.float64))
    kept = min(wanted, max(int((variances > 1e-5 * variances[-1]).sum()), 1))
    components = basis @ rotation[:, ::-1][:, :kept].astype(np.float32)
    return Pca(mean, components, variances[::-1][:kept].clip(min=0), (squares - mean**2).clip(min=0))

"""Subspace iteration, as in "Finding Structure with Randomness", for matrices that are never formed."""

from collections.abc import Callable

import numpy as np

from moodgraph.arrays import Floats


def orthonormal(columns: Floats) -> Floats:
    """A basis of their span, strongest first. The small Gram matrix is far quicker than QR on many rows."""
    wide = columns.astype(np.float64)
    sizes, axes = np.linalg.eigh(wide.T @ wide)
    kept = sizes > 1e-10 * sizes.max(initial=0)
    basis: Floats = columns @ (axes[:, kept] / np.sqrt(sizes[kept]))[:, ::-1].astype(np.float32)
    return basis


def leading_axes(times: Callable[[Floats], Floats], size: int, count: int, passes: int, seed: int) -> Floats:
    """[size, count] that span the strongest directions of the map `times`, or fewer if it has fewer."""
    axes: Floats = np.random.default_rng(seed).standard_normal((size, count), np.float32)
    for _ in range(passes):
        axes = orthonormal(times(axes))
    return axes

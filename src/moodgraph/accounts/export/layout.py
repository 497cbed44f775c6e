"""A force-directed layout in time that grows with the edges, by summing the repulsion on a grid."""

import numpy as np
from scipy import fft

from moodgraph.accounts.data.matrices import Sparse, tally
from moodgraph.arrays import Floats

_STEPS = 80
_GRID = 128
_GRAVITY = 0.1
_SPACING = 30  # in Gephi's units, where a small node is about 4 wide


def _on_grid(places: Floats) -> Sparse:
    """Each account's weight on the four grid points around it. `places` are in cells."""
    corners, offsets = np.divmod(places, 1)
    (left, right), (low, high) = ((1 - offset, offset) for offset in offsets.T)
    points = (corners[:, :1] * _GRID + corners[:, 1:]).astype(np.int32) + np.array([0, 1, _GRID, _GRID + 1])
    weights = np.column_stack([left * low, left * high, right * low, right * high])
    return tally(np.arange(len(places)).repeat(4), points.ravel(), (len(places), _GRID**2), weights.ravel())


def force_layout(links: Sparse) -> Floats:
    """[accounts, 2]. The forces are ForceAtlas2's: links are springs, and accounts repel by their degrees."""
    random, size = np.random.default_rng(0), links.shape[0]
    masses = (links.sum(axis=1) + 0.5)[:, None]
    steps = np.stack(np.meshgrid(*[fft.fftfreq(2 * _GRID, 0.5 / _GRID)] * 2, indexing="ij"))
    push = fft.rfft2(steps / np.maximum((steps**2).sum(axis=0), 1))
    places = random.standard_normal((size, 2), np.float32)
    for step in range(_STEPS):
        cell = float(np.ptp(places)) / (_GRID - 2)
        grid = _on_grid((places - places.min()) / cell)
        density = (grid.T @ (masses / masses.sum())).reshape(_GRID, _GRID)
        field = fft.irfft2(fft.rfft2(density, (2 * _GRID, 2 * _GRID)) * push)[:, :_GRID, :_GRID]
        repulsion = grid @ field.reshape(2, -1).T.astype(np.float32) / cell
        # Where the springs would balance the other forces, if the neighbours stood still.
        balanced = ((links @ places + 0.5 * places) / masses + 0.1 * repulsion) / (1 + _GRAVITY)
        places += (0.9 - 0.5 * step / _STEPS) * (balanced - places)
        # The grid cannot part accounts within one cell, such as those that link to the same hub.
        places += cell * 0.3 * random.standard_normal((size, 2), np.float32)
    spread: Floats = (places - places.mean(axis=0)) / places.std() * _SPACING * size**0.5 / 2
    return spread

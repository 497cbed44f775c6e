"""Find where the mix of classes changes, and leave chance alone."""

import math
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from moodgraph.arrays import Floats, Ints

SMALLEST_SHIFT = 0.05  # in some class's share
MOST_SHIFTS = 5
_FALSE_ALARMS = 0.02  # the chance of marking a shift in a steady series


def _chi_square(tail: float, freedom: int) -> float:
    """The value that is passed with the chance `tail`, by Wilson and Hilferty's approximation."""
    variance = 2 / (9 * freedom)
    return freedom * (1 - variance - NormalDist().inv_cdf(tail) * math.sqrt(variance)) ** 3


def _misfit(counts: Ints) -> Floats:
    """Twice the negative log-likelihood of each row under its own shares."""
    shares = np.maximum(counts, 1) / counts.sum(axis=-1, keepdims=True)
    misfit: Floats = -2 * (counts * np.log(shares)).sum(axis=-1)
    return misfit


def _evidence(counts: Ints) -> Floats:
    """That each row differs from the next: the G statistic."""
    return _misfit(counts[1:] + counts[:-1]) - _misfit(counts[1:]) - _misfit(counts[:-1])


def _restlessness(counts: Ints, freedom: int) -> float:
    """Real periods differ more than independent draws would. This is by how much, between neighbours."""
    if len(counts) < 4:
        return 1.0
    usual = float(np.quantile(_evidence(counts), 0.5, method="lower"))
    # The median of a few steps is often high by chance, or because of the very shifts that are sought.
    by_chance = _chi_square(0.5 - 0.64 / math.sqrt(len(counts) - 1), freedom)  # nine times in ten
    return usual / _chi_square(0.5, freedom) if usual > by_chance else 1.0


def _best_cuts(totals: Ints, price: float) -> list[int]:
    """The cuts, ends included, of the partition with the least misfit plus `price` for each part."""
    cost, previous = np.zeros(len(totals)), np.zeros(len(totals), int)
    for end in range(1, len(totals)):
        choices = cost[:end] + _misfit(totals[end] - totals[:end]) + price
        previous[end], cost[end] = choices.argmin(), choices.min()
    cuts = [len(totals) - 1]
    while cuts[0]:
        cuts.insert(0, int(previous[cuts[0]]))
    return cuts


def find_shifts(counts: Ints) -> list[tuple[int, Ints, Ints]]:
    """From [periods, classes]: the first period of each new level, with the counts before and after."""
    occupied = np.flatnonzero(counts.sum(axis=1))
    counts, freedom = counts[occupied], int((counts.sum(axis=0) > 0).sum()) - 1
    if len(counts) < 2 or not freedom:
        return []
    totals = np.vstack([np.zeros_like(counts[:1]), counts.cumsum(axis=0)])
    cuts = _best_cuts(
        totals, _chi_square(_FALSE_ALARMS / len(counts), freedom) * _restlessness(counts, freedom)
    )
    while True:
        parts = np.diff(totals[cuts], axis=0)
        levels = parts / parts.sum(axis=1, keepdims=True)
        sizes = abs(np.diff(levels, axis=0)).max(axis=1)
        if len(sizes) and sizes.min() < SMALLEST_SHIFT:
            del cuts[sizes.argmin() + 1]
        elif len(sizes) > MOST_SHIFTS:
            del cuts[_evidence(parts).argmin() + 1]
        else:
            return [(int(occupied[cut]), *pair) for cut, pair in zip(cuts[1:], pairwise(parts), strict=False)]

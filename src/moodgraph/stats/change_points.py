"""Find where the mix of classes changes, and leave chance alone."""

import math
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from moodgraph.arrays import Floats, Ints

SMALLEST_SHIFT = 0.05  # in some class's share
MOST_SHIFTS = 5
FALSE_ALARMS = 0.015  # the chance of marking a shift in a steady series


def _chi_square(tail: float, freedom: int) -> float:
    """The value that is passed with the chance `tail`, by Wilson and Hilferty's approximation."""
    variance = 2 / (9 * freedom)
    return freedom * (1 - variance - NormalDist().inv_cdf(tail) * math.sqrt(variance)) ** 3


def _misfit(counts: Floats) -> Floats:
    """Twice the negative log-likelihood of each row under its own proportions."""
    proportions = np.maximum(counts, 1e-9) / counts.sum(axis=-1, keepdims=True)
    misfit: Floats = -2 * (counts * np.log(proportions)).sum(axis=-1)
    return misfit


def _evidence(counts: Floats) -> Floats:
    """That each row differs from the next: the G statistic."""
    return _misfit(counts[1:] + counts[:-1]) - _misfit(counts[1:]) - _misfit(counts[:-1])


def _independent_counts(counts: Floats, freedom: int) -> Floats:
    """Posts of one period are more alike than independent draws, so a period is worth less than its size.

    The likeness is the least at which neighbouring periods no longer usually differ by more than chance.
    """
    if len(counts) < 4:
        return counts

    def usual_step(counts: Floats) -> float:
        return float(np.quantile(_evidence(counts), 0.5, method="lower"))

    # The median of a few steps is often high by chance, or because of the very shifts that are sought.
    doubt = 0.64 / math.sqrt(len(counts) - 1)  # nine times in ten
    if usual_step(counts) <= _chi_square(0.5 - doubt, freedom):
        return counts
    for likeness in np.geomspace(1e-7, 1, 80):
        worth: Floats = counts / (1 + (counts.sum(axis=1, keepdims=True) - 1) * likeness)
        if usual_step(worth) <= _chi_square(0.5 + doubt / 6, freedom):
            break
    return worth


def _best_cuts(totals: Floats, price: float) -> list[int]:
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
    totals, worth = (
        np.vstack([np.zeros_like(each[:1]), each.cumsum(axis=0)])
        for each in (counts, _independent_counts(counts.astype(float), freedom))
    )
    cuts = _best_cuts(worth, _chi_square(FALSE_ALARMS / len(counts), freedom))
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

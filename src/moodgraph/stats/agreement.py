"""How far coders agree beyond chance, for nominal labels. Items and classes are numbers here."""

from typing import NamedTuple

import numpy as np

from moodgraph.arrays import Floats, Ints
from moodgraph.stats.intervals import proportion_interval, variance_gain


class Agreement(NamedTuple):
    """`value` and its ends are None where every label is the same, so that chance would agree as well."""

    items: int
    agreement: float  # before any allowance for chance
    value: float | None
    low: float | None
    high: float | None


def _beyond_chance(weights: Floats, observed: Floats, by_chance: Floats, expected: float) -> Agreement:
    """1 - observed / expected disagreement. `by_chance` is each item's mean part in the expected one."""
    weights = weights / weights.sum()
    rate, size = float(weights @ observed), 1 / (weights @ weights)
    if expected < 1e-12:
        return Agreement(len(weights), 1 - rate, None, None, None)
    # An item with a rare label raises both kinds of disagreement, so their ratio is steadier than either.
    influence = observed - rate - 2 * rate / expected * (by_chance - weights @ by_chance)
    gain = variance_gain(rate, size, rate * (1 - rate), weights @ influence**2)
    _, least, most = proportion_interval(rate, size * gain)
    value, low, high = (max(1 - float(end) / expected, -1.0) for end in (rate, most, least))
    return Agreement(len(weights), 1 - rate, value, low, high)


def krippendorff_alpha(counts: Ints) -> Agreement:
    """From [items, classes]: how many coders gave each label. Some item must have two."""
    counts = counts[counts.sum(axis=1) > 1]
    coders, totals = counts.sum(axis=1), counts.sum(axis=0)
    observed = 1 - (counts * (counts - 1)).sum(axis=1) / (coders * (coders - 1))
    by_chance = counts @ (totals.sum() - totals) / (coders * (totals.sum() - 1))
    return _beyond_chance(coders.astype(float), observed, by_chance, float(coders @ by_chance / coders.sum()))


def cohen_kappa(first: Ints, second: Ints) -> Agreement:
    """From two coders' classes for the same items."""
    classes = max(first.max(), second.max()) + 1
    ours, theirs = (np.bincount(each, minlength=classes) / len(each) for each in (first, second))
    by_chance = 1 - (theirs[first] + ours[second]) / 2
    return _beyond_chance(np.ones(len(first)), (first != second) * 1.0, by_chance, float(by_chance.mean()))

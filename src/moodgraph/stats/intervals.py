"""Intervals for proportions, and for their means and differences."""

import math
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from moodgraph.arrays import Floats

Z = 1.959964  # for 95%
# A sample that shows fewer errors than this may have been lucky, so it is treated as if it showed this many.
_FEWEST_ERRORS = 2 * Z**2


class Estimate(NamedTuple):
    value: Floats
    low: Floats
    high: Floats

    def columns(self, name: str) -> dict[str, Floats]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def ratio(part: ArrayLike, whole: ArrayLike, otherwise: ArrayLike = 0.0) -> Floats:
    """`otherwise` stands where `whole` is not positive."""
    is_defined = np.greater(whole, 0)
    found: Floats = np.where(is_defined, np.divide(part, np.where(is_defined, whole, 1)), otherwise)
    return found


def _lower_end(proportion: Floats, size: Floats, z: float) -> Floats:
    # Wilson's interval alone covers a rare class only 84% of the time. Half a draw of continuity correction
    # mends that. From ten draws on it fades towards 1, where the lower end is sound without it.
    fading = np.maximum((1 - proportion).round(12) ** np.minimum(size / 60, 2) ** 2, 1 - size / 10)
    proportion = np.maximum(proportion - fading / (2 * size), 0)
    pull = z**2 / size
    reach = np.sqrt(pull * proportion * (1 - proportion) + pull**2 / 4)
    end: Floats = np.maximum((proportion + pull / 2 - reach) / (1 + pull), 0).round(12)
    return end


def proportion_interval(proportion: ArrayLike, size: ArrayLike, z: float = Z) -> Estimate:
    """The interval of a proportion of `size` independent draws: Wilson's, with a continuity correction.

    `size` need not be whole. With a size of 0 the interval runs from 0 to 1.
    """
    seen, draws = np.clip(np.asarray(proportion, float), 0, 1), np.maximum(np.asarray(size, float), 1e-15)
    return Estimate(seen, _lower_end(seen, draws, z), 1 - _lower_end(1 - seen, draws, z))


def variance_gain(
    proportion: ArrayLike, size: ArrayLike, plain: ArrayLike, reduced: ArrayLike, usual: ArrayLike = 1.0
) -> Floats:
    """By how much `size` may be multiplied, where an estimate has a `reduced` variance in place of `plain`.

    A sample too small to show its errors gains no more than is `usual`.
    """
    spread = np.multiply(size, proportion) * np.subtract(1, proportion)
    most = np.maximum(spread / _FEWEST_ERRORS, np.maximum(usual, 1))
    return np.where(np.greater(plain, 0), ratio(plain, np.maximum(reduced, np.divide(plain, most))), 1.0)


def mean_interval(parts: Estimate, inflation: float = 1.0) -> list[float]:
    """The ends for the mean of several estimates, whose dependence multiplies its variance by `inflation`.

    This and `difference_interval` recover each part's variance from its own interval (MOVER).
    """
    mean, scale = parts.value.mean(), math.sqrt(inflation) / len(parts.value)
    below, above = (scale * np.linalg.norm(end - parts.value) for end in (parts.low, parts.high))
    return [max(float(mean - below), 0.0), min(float(mean + above), 1.0)]


def difference_interval(first: Estimate, second: Estimate) -> Estimate:
    """`first` less `second`, for independent estimates."""
    gap = first.value - second.value
    below = np.hypot(first.value - first.low, second.high - second.value)
    above = np.hypot(first.high - first.value, second.value - second.low)
    return Estimate(gap, gap - below, gap + above)


def two_sided_z(risk: float) -> float:
    return -NormalDist().inv_cdf(risk / 2)


@cache
def all_pairs_z(groups: int, risk: float = 0.05) -> float:
    """The z at which the differences of all pairs of groups hold together, by Tukey's studentised range."""
    grid = np.linspace(-10, 10, 4001)
    below = np.array([NormalDist().cdf(point) for point in grid])
    density = np.exp(-(grid**2) / 2) / math.sqrt(2 * math.pi)
    low, high = 0.0, 15.0
    for _ in range(30):
        width = (low + high) / 2
        inside = (below - np.interp(grid - width, grid, below)) ** (max(groups, 2) - 1)
        holds = max(groups, 2) * np.trapezoid(density * inside, grid) >= 1 - risk
        low, high = (low, width) if holds else (width, high)
    return high / math.sqrt(2)

"""Each label's proportion within groups of posts, corrected by a random sample of labels where there is one.

The correction is prediction-powered inference ("Prediction-Powered Inference", Angelopoulos et al. 2023): the
mean prediction over a group's posts, plus the mean error on those of them that have labels. The probabilities
are first fitted to the whole sample, as in "PPI++", so a model that is biased or useless costs next to
nothing. Variances come from leaving out one cluster of posts, such as an author's, at a time.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from moodgraph.arrays import Flags, Floats, Ints
from moodgraph.stats.intervals import (
    Estimate,
    Z,
    difference_interval,
    proportion_interval,
    ratio,
    variance_gain,
)

_RIDGE = 0.5  # steadies the fit on a small sample; negligible on a few hundred posts
_STEADY_LABELS = 30  # with fewer, a group's own mean error is mostly chance, so only a part of it is applied


class Labelled(NamedTuple):
    """A random sample of the posts. A skipped post was drawn but given no label, so it could have any."""

    rows: Ints
    outcomes: Floats  # [sample, labels]: the part of a post's coders who gave each label
    weights: Floats  # inverse to the chance of being drawn
    skipped: Flags


@dataclass(frozen=True)
class Proportions:
    """Arrays of [groups, labels]. `least` and `most` differ by the skipped posts; each has its size."""

    value: Floats
    least: tuple[Floats, Floats]
    most: tuple[Floats, Floats]

    def _bounds(self, z: float, groups: Any) -> list[Estimate]:
        return [proportion_interval(seen[groups], size[groups], z) for seen, size in (self.least, self.most)]

    def interval(self) -> Estimate:
        least, most = self._bounds(Z, slice(None))
        return Estimate(self.value, np.minimum(least.low, self.value), np.maximum(most.high, self.value))

    def differences(self, first: Ints, second: Ints, z: float) -> Estimate:
        """[pairs, labels]: each group of `first` less its group of `second`."""
        (least, most), (other_least, other_most) = self._bounds(z, first), self._bounds(z, second)
        low, high = difference_interval(least, other_most).low, difference_interval(most, other_least).high
        gap = self.value[first] - self.value[second]
        return Estimate(gap, np.minimum(low, gap), np.maximum(high, gap))


def _sums(numbers: Ints, values: Any, count: int) -> Floats:
    return np.column_stack([np.bincount(numbers, column, count) for column in values.T])


class _Members:
    """Weighted members of groups. A cell holds one cluster's members in one group."""

    def __init__(self, cells: Ints, cell_groups: Ints, size: int, weights: Floats) -> None:
        self._cells, self._cell_groups, self._size = cells, cell_groups, size
        self._groups = cell_groups[cells]
        self.counts = np.bincount(self._groups, minlength=size)
        self._weights = weights / np.bincount(self._groups, weights, size)[self._groups]
        self._cell_weights = np.bincount(cells, self._weights, len(cell_groups))

    def mean(self, values: Any) -> Floats:
        return _sums(self._groups, values * self._weights[:, None], self._size)

    def influence(self, values: Any) -> Floats:
        """[cells, labels]: how far the group's mean moves without the cell, scaled for `variance`."""
        deviations = (values - self.mean(values)[self._groups]) * self._weights[:, None]
        clusters = np.bincount(self._cell_groups, self._cell_weights > 0, self._size)[self._cell_groups]
        scale = ratio(ratio(clusters - 1, clusters), 1 - self._cell_weights)
        return _sums(self._cells, deviations, len(scale)) * scale[:, None]

    def variance(self, influence: Floats) -> Floats:
        return _sums(self._cell_groups, influence**2, self._size).round(20)

    def effective_size(self, mean: Floats, variance: Floats, likeness: Floats) -> Floats:
        """How many independent posts the members are worth, after Korn and Graubard.

        A few clusters can agree by chance, so they are never worth more than at the usual `likeness` within
        one.
        """
        posts = ratio(1, np.bincount(self._groups, self._weights**2, self._size))[:, None]
        clusters = ratio(1, np.bincount(self._cell_groups, self._cell_weights**2, self._size))[:, None]
        size = ratio(mean * (1 - mean), variance, clusters)
        # Few clusters tell their own variance badly, which Student's t would allow for.
        cautious = size / (1 + ratio(2.5, clusters - 1)) ** 2
        usual = ratio(posts, 1 + (ratio(posts, clusters) - 1) * likeness)
        return np.minimum(usual, np.maximum(cautious, np.minimum(size, clusters)))


class _Fit(NamedTuple):
    outcomes: Floats
    fitted: Floats  # for all the posts
    errors: Floats
    held_out_errors: Floats  # as if the fit had been made without that post
    gain: Floats  # in variance over the labels alone, on the whole sample


@dataclass(frozen=True)
class Estimator:
    """`predictions` is [posts, labels]: flags to count or, with a `sample`, probabilities to correct."""

    predictions: Any
    clusters: Ints | None = None
    sample: Labelled | None = None
    one_of: bool = True

    @cached_property
    def fit(self) -> _Fit:
        """The linear map from probabilities that best predicts the sample's labels."""
        assert self.sample is not None
        rows, outcomes, weights, skipped = self.sample
        if skipped.any():
            outcomes = np.hstack([outcomes, outcomes + skipped[:, None]])
        weights = weights / weights.mean()
        centre, level = (weights @ each / len(rows) for each in (self.predictions[rows], outcomes))
        centred = self.predictions[rows] - centre
        weighted = centred * weights[:, None]
        solver = np.linalg.solve(weighted.T @ centred + _RIDGE * np.eye(len(centre)), weighted.T)
        slopes, leverage = solver @ outcomes, (centred * solver.T).sum(axis=1)
        fitted = self.predictions @ slopes + (level - centre @ slopes)
        errors = outcomes - fitted[rows]
        held_out = errors / (1 - leverage)[:, None]
        plain, reduced = (weights @ each**2 for each in (outcomes - level, held_out))
        return _Fit(outcomes, fitted, errors, held_out, variance_gain(level, len(rows), plain, reduced))

    @cached_property
    def _likeness(self) -> Floats:
        """For each label, the correlation between two predictions in one cluster."""
        if self.clusters is None:
            return np.zeros(1)
        deviations, sizes = self.predictions - self.predictions.mean(axis=0), np.bincount(self.clusters)
        sums, squares = (_sums(self.clusters, each, len(sizes)) for each in (deviations, deviations**2))
        products = ((sums**2 - squares) / np.maximum(sizes, 1)[:, None]).sum(axis=0)
        return ratio(products, np.maximum(sizes - 1, 0).sum() * deviations.var(axis=0)).clip(0, 1)

    def overall(self) -> Proportions:
        everyone = np.arange(len(self.predictions))
        return self.within(everyone, np.zeros_like(everyone), 1)

    def within(self, posts: Ints, groups: Ints, size: int) -> Proportions:
        """Post `posts[i]` is in group `groups[i]`; a post may be in several. An empty group gets NaN."""
        cells, cell_groups = np.arange(len(posts)), groups.astype(np.int64)
        if self.clusters is not None:
            pairs, cells = np.unique(self.clusters[posts] * np.int64(size) + cell_groups, return_inverse=True)
            cell_groups = pairs % size
        everyone = _Members(cells, cell_groups, size, np.ones(len(posts)))
        empty = np.where(everyone.counts, 0, np.nan)[:, None]
        if self.sample is None:
            flags = self.predictions[posts]
            mean = everyone.mean(flags).round(12)
            counted = (
                mean,
                everyone.effective_size(mean, everyone.variance(everyone.influence(flags)), self._likeness),
            )
            return Proportions(mean + empty, counted, counted)

        places = np.full(len(self.predictions), -1)
        places[self.sample.rows] = np.arange(len(self.sample.rows))
        drawn = places[posts] >= 0
        rows, fitted = places[posts][drawn], self.fit.fitted[posts]
        labelled = _Members(cells[drawn], cell_groups, size, self.sample.weights[rows])
        seen = labelled.mean(self.fit.outcomes[rows]).round(12)
        alone = labelled.variance(labelled.influence(self.fit.outcomes[rows]))
        helped = labelled.variance(
            everyone.influence(fitted) + labelled.influence(self.fit.held_out_errors[rows])
        )
        sizes = labelled.effective_size(seen, alone, self._likeness.mean())
        sizes = sizes * variance_gain(seen, sizes, alone, helped, self.fit.gain)

        predicted, error = everyone.mean(fitted), labelled.mean(self.fit.errors[rows])
        trust = ratio(labelled.counts, np.minimum(everyone.counts, _STEADY_LABELS)).clip(0, 1)[:, None]
        steadied, unbiased = (predicted + trust * error).clip(0, 1), predicted + error
        labels = self.sample.outcomes.shape[1]
        least, most = slice(labels), slice(-labels, None)
        answered = 1 - (steadied[:, most] - steadied[:, least]).clip(0, 1)
        whole = steadied[:, least].sum(axis=1, keepdims=True) if self.one_of else answered
        value = ratio(steadied[:, least], whole, self.one_of / labels).clip(0, 1) + empty
        return Proportions(value, *((unbiased[:, part], sizes[:, part]) for part in (least, most)))


def labels_alone(sample: Labelled, clusters: Ints | None = None, one_of: bool = True) -> Estimator:
    """The estimator without a model. Its posts are the sample's own."""
    own = sample._replace(rows=np.arange(len(sample.rows)))
    return Estimator(
        np.zeros((len(own.rows), 1)), None if clusters is None else clusters[sample.rows], own, one_of
    )

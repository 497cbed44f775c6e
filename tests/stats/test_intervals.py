import numpy as np
import pytest
from scipy import stats

from moodgraph.stats.intervals import all_pairs_z, proportion_interval


def test_all_right_or_none_is_not_certainty():
    _, low, high = proportion_interval([1, 0, 0], [10, 10, 0])
    assert [*low, *high] == pytest.approx([0.7225, 0, 0, 1, 0.2775, 1], abs=1e-4)


@pytest.mark.parametrize("size", [1, 3, 7, 10, 11, 17, 30, 100, 300])
def test_every_proportion_is_covered(size):
    hits, truths = np.arange(size + 1)[:, None], np.linspace(0.0005, 0.9995, 2000)
    _, low, high = proportion_interval(hits / size, size)
    coverage = (stats.binom.pmf(hits, size, truths) * ((low <= truths) & (truths <= high))).sum(axis=0)
    assert coverage.min() >= 0.93


@pytest.mark.parametrize(("groups", "risk"), [(2, 0.05), (6, 0.05), (100, 0.001)])
def test_the_range_is_tukeys(groups, risk):
    expected = stats.studentized_range.ppf(1 - risk, groups, np.inf) / 2**0.5
    assert all_pairs_z(groups, risk) == pytest.approx(expected, abs=1e-3)

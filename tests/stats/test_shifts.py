import numpy as np
import pytest

from moodgraph.stats.change_points import MOST_SHIFTS, find_shifts

CALM, ANGRY = [0.3, 0.4, 0.3], [0.5, 0.3, 0.2]


def starts(levels, posts=300, seed=0):
    return [shift[0] for shift in find_shifts(np.random.default_rng(seed).multinomial(posts, levels))]


def test_a_step_and_a_one_day_spike_are_found():
    assert starts([CALM] * 12 + [ANGRY] * 18) == [12]
    assert starts([CALM] * 20 + [[0.7, 0.2, 0.1]] + [CALM] * 20) == [20, 21]


def test_a_short_series_does_not_take_its_shifts_for_noise():
    counts = np.array([[0, 3, 5], [1, 2, 6], [9, 1, 2], [6, 2, 0], [1, 2, 6], [1, 2, 5]])
    assert [shift[0] for shift in find_shifts(counts)] == [2, 4]


def test_empty_periods_keep_their_places():
    counts = np.array([[90, 10], [0, 0], [0, 0], [10, 90]])
    [(start, before, after)] = find_shifts(counts)
    assert (start, before.tolist(), after.tolist()) == (3, [90, 10], [10, 90])


@pytest.mark.parametrize(
    ("posts", "unevenness", "steadiness"), [(5, 0, 1e9), (300, 1, 1e9), (5000, 0, 100), (1000, 1, 100)]
)
def test_steady_series_rarely_get_a_shift(posts, unevenness, steadiness):
    """In the last two, the days differ far more than sampling explains, but around one level."""
    random = np.random.default_rng(0)
    levels = random.dirichlet(np.array(CALM) * steadiness, (200, 30))
    volumes = (posts * np.exp(unevenness * random.normal(size=(200, 30)))).astype(int)
    assert np.mean([bool(find_shifts(series)) for series in random.multinomial(volumes, levels)]) <= 0.05


def test_a_certain_but_slight_change_is_no_shift():
    assert starts([[0.5, 0.5]] * 10 + [[0.52, 0.48]] * 10, posts=1_000_000) == []


def test_only_the_clearest_are_kept():
    assert 0 < len(starts(([CALM] * 5 + [ANGRY] * 5) * 8, posts=2000)) <= MOST_SHIFTS


def test_one_class_or_one_period_has_none():
    assert find_shifts(np.array([[5, 0], [9, 0]])) == find_shifts(np.array([[5, 3]])) == []

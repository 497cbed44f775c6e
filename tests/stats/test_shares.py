import numpy as np
import pytest

from moodgraph.arrays import softmax
from moodgraph.stats.intervals import all_pairs_z, proportion_interval
from moodgraph.stats.prediction_powered import Estimator, Labelled


def population(size, skill, rates=(0.6, 0.25, 0.15), seed=0):
    """True classes as flags, and the probabilities of a model that is biased towards the last class."""
    random = np.random.default_rng(seed)
    truth = np.eye(len(rates))[random.choice(len(rates), size, p=rates)]
    return truth, softmax(skill * truth + random.normal(size=truth.shape) + np.linspace(0, 1, len(rates)))


def labelled(truth, rows, weights=None, skipped=None):
    skipped = np.zeros(len(rows), bool) if skipped is None else skipped
    return Labelled(
        rows, truth[rows] * ~skipped[:, None], np.ones(len(rows)) if weights is None else weights, skipped
    )


def covers(found, truth):
    return (found.low <= truth) & (truth <= found.high)


def test_agrees_with_ppi_python():
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    truth, probabilities = population(100_000, 1.5)
    posts, groups = np.arange(len(truth)), np.arange(len(truth)) % 2
    estimator = Estimator(probabilities, sample=labelled(truth, posts[:2000]))
    ours = estimator.within(posts, groups, 2).interval()
    for group, label in np.ndindex(2, 3):
        labels, fitted = truth[group:2000:2, label], estimator.fit.fitted[group::2, label]
        value, *ends = (part[group, label] for part in ours)
        assert value == pytest.approx(ppi_mean_pointestimate(labels, fitted[:1000], fitted, lam=1), abs=1e-9)
        theirs = ppi_mean_ci(labels, fitted[:1000], fitted, alpha=0.05, lam=1)
        assert ends == pytest.approx(np.ravel(theirs), abs=0.002)
        # Against its own tuning, on the class's probability alone.
        own = probabilities[group::2, label]
        low, high = np.ravel(ppi_mean_ci(labels, own[:1000], own, alpha=0.05))
        assert low < value < high
        assert ends[1] - ends[0] < (high - low) * 1.03


@pytest.mark.parametrize(
    ("skill", "rates", "size", "widest"),
    [
        (1.5, (0.6, 0.25, 0.15), 300, 0.9),
        (0, (0.6, 0.25, 0.15), 300, 1.02),
        (5, (0.6, 0.25, 0.15), 300, 0.6),
        (1.5, (0.9, 0.09, 0.01), 300, 1.02),
        (1.5, (0.6, 0.25, 0.15), 30, 1.02),
        (0, (0.6, 0.25, 0.15), 10, 1.1),
        (1.5, (0.1,) * 10, 100, 1.02),
    ],
)
def test_intervals_cover_the_truth(skill, rates, size, widest):
    covered, widths = [], []
    for seed in range(400):
        truth, probabilities = population(max(5 * size, 300), skill, rates, seed)
        found = Estimator(probabilities, None, labelled(truth, np.arange(size))).overall().interval()
        alone = proportion_interval(truth[None, :size].mean(axis=1), size)
        covered.append(covers(found, np.array(rates)))
        widths.append([each.high - each.low for each in (found, alone)])
    assert np.mean(covered, axis=0).min() >= 0.93
    assert np.divide(*np.mean(widths, axis=0)).max() < widest


def test_a_stratified_sample_covers_each_group_the_whole_and_the_differences():
    sizes, rates = np.array([1500, 300, 200]), np.array([(0.7, 0.2, 0.1), (0.3, 0.3, 0.4), (0.5, 0.4, 0.1)])
    groups, first, second = np.repeat(np.arange(3), sizes), *np.triu_indices(3, 1)
    rows = (np.cumsum(sizes)[:, None] - np.arange(1, 61)).ravel()
    each, whole, together = [], [], []
    for seed in range(300):
        parts = [population(sizes[group], 2 - group, rates[group], (seed, group)) for group in range(3)]
        truth, probabilities = map(np.vstack, zip(*parts, strict=True))
        estimator = Estimator(probabilities, sample=labelled(truth, rows, sizes[groups[rows]] / 60))
        found = estimator.within(np.arange(len(truth)), groups, 3)
        each.append(covers(found.interval(), rates))
        whole.append(covers(estimator.overall().interval(), sizes @ rates / sizes.sum()))
        gaps = found.differences(first, second, all_pairs_z(3))
        together.append(covers(gaps, rates[first] - rates[second]).all(axis=0))
    assert min(np.mean(found, axis=0).min() for found in (each, whole, together)) >= 0.93


@pytest.mark.parametrize("posts", [[40] * 5, [20] * 30, [300] + [1] * 300], ids=["few", "many", "one loud"])
@pytest.mark.parametrize("checked", [0, 100])
def test_an_accounts_many_posts_are_not_many_opinions(posts, checked):
    random, authors, covered = np.random.default_rng(0), np.repeat(np.arange(len(posts)), posts), []
    for _ in range(300):
        truth = np.eye(2)[(random.random(len(authors)) < random.beta(0.6, 1.4, len(posts))[authors]) * 1]
        sample = labelled(truth, random.choice(len(truth), checked, replace=False)) if checked else None
        found = [Estimator(truth, clusters, sample).overall().interval() for clusters in (authors, None)]
        covered.append([covers(each, 0.3)[0, 1] for each in found])
    clustered, naive = np.mean(covered, axis=0)
    assert clustered >= 0.93 > naive


def test_counted_shares_have_the_plain_interval():
    found = Estimator(np.eye(2)[[0] * 7 + [1] * 3]).overall().interval()
    assert np.ravel(found) == pytest.approx(np.ravel(proportion_interval([0.7, 0.3], 10)))


def test_skipped_posts_could_have_any_label():
    truth, probabilities = population(5000, 2)
    sample = labelled(truth, np.arange(300), skipped=truth[:300, 1] == 1)
    found = Estimator(probabilities, sample=sample).overall().interval()
    assert covers(found, truth.mean(axis=0)).all()
    assert found.value.sum() == pytest.approx(1)


def test_a_class_that_the_sample_lacks_keeps_an_interval():
    truth, probabilities = population(5000, 2)
    found = Estimator(probabilities, sample=labelled(truth, np.flatnonzero(1 - truth[:, 2])[:100])).overall()
    assert [part[0, 2] for part in found.interval()] == pytest.approx([0, 0, 0.037], abs=0.001)


def test_groups_without_labels_or_posts():
    truth, probabilities = population(2000, 3)
    posts = np.arange(2000)
    found = (
        Estimator(probabilities, sample=labelled(truth, posts[:200]))
        .within(posts, posts // 1000, 3)
        .interval()
    )
    assert found.value[1] == pytest.approx(truth[1000:].mean(axis=0), abs=0.05)
    assert [*found.low[1], *found.high[1]] == pytest.approx([0] * 3 + [1] * 3)
    assert np.isnan(np.array(found)[:, 2]).all()

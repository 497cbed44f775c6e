import numpy as np
import pytest

from moodgraph.arrays import softmax
from moodgraph.stats.prediction_powered import corrected_shares, label_weights, labelled_shares, wilson


def population(size, skill, rates=(0.6, 0.25, 0.15), seed=0):
    """True classes, and the probabilities of a model that is biased towards the last class."""
    random = np.random.default_rng(seed)
    truth = random.choice(len(rates), size, p=rates)
    noise = random.normal(size=(size, len(rates)))
    return truth, softmax(skill * np.eye(len(rates))[truth] + noise + np.linspace(0, 1, len(rates)))


def trials(truth, probabilities, size, count=500):
    """Each class's coverage, and the width of its intervals against that from the labels alone."""
    random, classes = np.random.default_rng(1), probabilities.shape[1]
    actual, overall = np.bincount(truth, minlength=classes) / len(truth), probabilities.mean(axis=0)
    covered, widths, plain = [], [], []
    for _ in range(count):
        rows = random.choice(len(truth), size, replace=False)
        ours = corrected_shares(truth[rows], probabilities[rows], overall, len(truth))
        alone = labelled_shares(truth[rows], classes, len(truth))
        covered.append((ours.low <= actual) & (actual <= ours.high))
        widths.append(ours.high - ours.low)
        plain.append(alone.high - alone.low)
    return np.mean(covered, axis=0), np.mean(widths, axis=0) / np.mean(plain, axis=0)


def test_wilson_has_the_textbook_values():
    found = wilson(np.array([0.0, 0.5]), 10)
    assert found.low == pytest.approx([0, 0.2366], abs=1e-4)
    assert found.high == pytest.approx([0.2775, 0.7634], abs=1e-4)


def test_agrees_with_ppi_python():
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    truth, everyone = population(200_000, 1.5)
    truth, sampled = truth[:1000], everyone[:1000]
    ours = corrected_shares(truth, sampled, everyone.mean(axis=0), len(everyone))
    weights = label_weights(truth, sampled)
    for number in range(3):
        labels = (truth == number).astype(float)
        weighted = labels, sampled @ weights[:, number], everyone @ weights[:, number]
        assert ours.share[number] == pytest.approx(ppi_mean_pointestimate(*weighted, lam=1), abs=1e-9)
        ends = np.ravel(ppi_mean_ci(*weighted, alpha=0.05, lam=1))
        assert [ours.low[number], ours.high[number]] == pytest.approx(ends, abs=0.0015)
        # Against its own tuning, on the class's probability alone.
        low, high = np.ravel(ppi_mean_ci(labels, sampled[:, number], everyone[:, number], alpha=0.05))
        assert low < ours.share[number] < high
        assert ours.high[number] - ours.low[number] < (high - low) * 1.02


@pytest.mark.parametrize(
    ("skill", "rates", "size", "widest"),
    [
        (1.5, (0.6, 0.25, 0.15), 300, 0.85),
        (0, (0.6, 0.25, 0.15), 300, 1.02),
        (5, (0.6, 0.25, 0.15), 300, 0.5),
        (1.5, (0.9, 0.09, 0.01), 300, 1.02),
        (1.5, (0.6, 0.25, 0.15), 30, 1.02),
        (1.5, (0.1,) * 10, 100, 1.02),
    ],
    ids=["fair model", "useless model", "near-perfect model", "rare class", "small sample", "ten classes"],
)
def test_intervals_cover_the_truth(skill, rates, size, widest):
    coverage, width = trials(*population(10_000, skill, rates), size)
    assert coverage.min() >= 0.92
    assert width.max() < widest


def test_a_class_that_the_sample_lacks_keeps_an_interval():
    truth, probabilities = population(5000, 2)
    rows = np.flatnonzero(truth < 2)[:100]
    found = corrected_shares(truth[rows], probabilities[rows], probabilities.mean(axis=0), 5000)
    assert found.share.sum() == pytest.approx(1)
    assert (found.share[2], found.high[2]) == pytest.approx((0, 0.036), abs=0.001)


def test_labelling_every_post_leaves_no_doubt():
    truth, probabilities = population(50, 1)
    for ends in corrected_shares(truth, probabilities, probabilities.mean(axis=0), 50):
        assert ends == pytest.approx(np.bincount(truth) / 50)

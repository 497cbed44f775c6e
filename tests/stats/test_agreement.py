import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from moodgraph.stats.agreement import cohen_kappa, krippendorff_alpha


def coded(items, coders, rates, care, random):
    """[coders, items]. A careless coder draws a label by chance, so the true agreement is `care` squared."""
    truth, guesses = (random.choice(len(rates), shape, p=rates) for shape in (items, (coders, items)))
    return np.where(random.random((coders, items)) < care, truth, guesses)


def counts(labels):
    return (labels[:, :, None] == np.arange(3)).sum(axis=0)


def test_agreement_equals_the_reference_packages():
    random = np.random.default_rng(0)
    labels = coded(200, 4, (0.6, 0.3, 0.1), 0.8, random)
    assert cohen_kappa(*labels[:2]).value == pytest.approx(cohen_kappa_score(*labels[:2]))
    gaps = np.where(random.random(labels.shape) < 0.4, np.nan, labels)
    expected = krippendorff.alpha(gaps, level_of_measurement="nominal")
    assert krippendorff_alpha(counts(gaps)).value == pytest.approx(expected)


@pytest.mark.parametrize("items", [10, 30, 300])
@pytest.mark.parametrize(("rates", "care"), [((0.6, 0.25, 0.15), 0.8), ((0.9, 0.1), 0.6), ((0.5, 0.5), 0.97)])
def test_intervals_cover_the_truth(items, rates, care):
    random = np.random.default_rng(0)
    studies = [coded(items, 3, rates, care, random) for _ in range(400)]
    for measure in lambda labels: cohen_kappa(*labels[:2]), lambda labels: krippendorff_alpha(counts(labels)):
        found = [each for each in map(measure, studies) if each.value is not None]
        assert np.mean([each.low <= care**2 <= each.high for each in found]) >= 0.93


def test_one_label_throughout_shows_nothing():
    assert cohen_kappa(np.zeros(5, int), np.zeros(5, int)) == (5, 1, None, None, None)

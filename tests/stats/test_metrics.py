import numpy as np
import pytest
from sklearn import metrics

from moodgraph.stats.metrics import (
    HEADLINE,
    calibration_in_words,
    intervals,
    measure,
    measure_any_of,
    overall,
)


def test_figures_equal_scikit_learns():
    random = np.random.default_rng(0)
    truth = random.choice(3, 2000, p=[0.7, 0.2, 0.1])
    shares = random.dirichlet([1, 1, 1], 2000) * 0.7 + np.eye(3)[truth] * 0.3
    figures, predicted = measure(truth, shares, ["a", "b", "c"]), shares.argmax(axis=1)
    assert figures["accuracy"] == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert figures["macro_recall"] == pytest.approx(metrics.recall_score(truth, predicted, average="macro"))
    assert figures["macro_f1"] == pytest.approx(metrics.f1_score(truth, predicted, average="macro"))
    assert figures["confusion"] == metrics.confusion_matrix(truth, predicted).tolist()
    precision = metrics.precision_score(truth, predicted, average=None)
    assert [row["precision"] for row in figures["per_class"].values()] == pytest.approx(precision)

    accuracy = figures["accuracy"]
    margin = 1.96 * (accuracy * (1 - accuracy) / 2000) ** 0.5
    assert figures["intervals"]["accuracy"] == pytest.approx(
        [accuracy - margin, accuracy + margin], abs=0.003
    )


def test_calibration_error_by_hand():
    shares = np.array([[0.9, 0.1]] * 2 + [[0.38, 0.62]] * 2)
    figures = measure(np.array([0, 1, 1, 1]), shares, ["a", "b"])
    assert figures["calibration_error"] == pytest.approx((0.4 + 0.38) / 2)


@pytest.mark.parametrize("size", [10, 30, 300])
@pytest.mark.parametrize(
    ("rates", "skill"), [((0.5, 0.5), 0.9), ((0.63, 0.21, 0.16), 0.6), ((0.8, 0.2), 0.4), ((0.2,) * 5, 0.97)]
)
def test_headline_intervals_cover_the_truth(rates, skill, size):
    cells = np.array(rates)[:, None] * (skill * np.eye(len(rates)) + (1 - skill) / len(rates))
    samples = np.random.default_rng(0).multinomial(size, cells.ravel(), 400).reshape(-1, *cells.shape)
    found, truth = list(map(intervals, samples)), overall(cells)
    for name in HEADLINE:
        assert np.mean([ends[name][0] <= truth[name] <= ends[name][1] for ends in found]) >= 0.93


def test_errors_of_two_classes_do_not_cancel():
    truth = np.repeat([0, 1], [700, 300])
    figures = measure(truth, np.tile([0.5, 0.5], (1000, 1)), ["a", "b"])
    assert [row["error"] for row in figures["calibration"].values()] == pytest.approx([0.2, 0.2])
    assert "20 points too low for a" in calibration_in_words(figures)
    assert "agrees" in calibration_in_words(measure(truth, np.tile([0.69, 0.31], (1000, 1)), ["a", "b"]))


def label_sets(size, random):
    """Labels that occur together, and predictions that err on several labels of a post at once."""
    truth = random.random((size, 3)) < random.random((size, 1)) * [0.9, 0.6, 0.4]
    return truth, truth ^ (random.random((size, 3)) < random.random((size, 1)) ** 3 * 0.6)


def test_several_labels_to_a_post_equal_scikit_learns():
    truth, predicted = label_sets(500, np.random.default_rng(0))
    figures = measure_any_of(truth, predicted, ["a", "b", "c"])
    assert figures["accuracy"] == pytest.approx(metrics.accuracy_score(truth, predicted))
    for mean in "micro", "macro":
        assert figures[f"{mean}_f1"] == pytest.approx(metrics.f1_score(truth, predicted, average=mean))


@pytest.mark.parametrize("size", [10, 30, 300])
def test_intervals_of_several_labels_cover_the_truth(size):
    random, names = np.random.default_rng(0), ["a", "b", "c"]
    truth = measure_any_of(*label_sets(100_000, random), names)
    found = [measure_any_of(*label_sets(size, random), names)["intervals"] for _ in range(400)]
    for name in *HEADLINE, "micro_f1":
        assert np.mean([ends[name][0] <= truth[name] <= ends[name][1] for ends in found]) >= 0.93

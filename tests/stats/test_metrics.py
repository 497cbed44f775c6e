import numpy as np
import pytest
from sklearn import metrics

from moodgraph.stats.metrics import measure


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

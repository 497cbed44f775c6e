import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

from moodgraph.arrays import softmax
from moodgraph.training.data.prepare import prepare
from moodgraph.training.forward import network_logits
from moodgraph.training.options import TrainOptions
from moodgraph.training.train import finish, fit_method


@pytest.mark.parametrize("two_classes", [True, False])
def test_the_saved_model_equals_scikit_learns(toy, two_classes):
    texts, labels = toy(90)
    job = prepare(
        texts, [label == labels[0] for label in labels] if two_classes else labels, TrainOptions("logistic")
    )
    fitted, new = fit_method(job), pl.Series(toy(20, seed=1)[0])
    oracle = LogisticRegression(class_weight="balanced", tol=1e-7)
    oracle.fit(fitted.features.encode(job.train.texts).sparse(), job.train.classes)
    expected = oracle.predict_proba(fitted.features.encode(new).sparse())
    assert softmax(finish(fitted, job).logits(new)) == pytest.approx(expected, abs=5e-3)


@pytest.mark.parametrize("method", ["svm", "mlp"])
def test_two_classes_come_out_the_right_way_round(toy, method):
    texts, labels = toy(120)
    job = prepare(texts, [label == labels[0] for label in labels], TrainOptions(method))
    fitted = fit_method(job)
    logits = network_logits(fitted.network, fitted.features.encode(job.train.texts))
    assert np.mean(logits.argmax(axis=1) == job.train.classes) > 0.9

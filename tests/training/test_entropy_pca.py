import json

import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA

import moodgraph
from moodgraph.training.data.prepare import prepare
from moodgraph.training.methods import pca
from moodgraph.training.options import TrainOptions
from moodgraph.training.train import fit_method


@pytest.fixture(scope="module")
def matrix():
    random = np.random.default_rng(0)
    cells = random.random((400, 300)) * (random.random((400, 300)) < 0.3)
    return sparse.csr_matrix(cells / np.arange(1, 301) ** 0.5, dtype=np.float32)


def test_pca_equals_the_exact_one(matrix, monkeypatch):
    monkeypatch.setattr(pca, "_BLOCK_ROWS", 150)
    ours, exact = pca.fit_pca(matrix, 8, 0), PCA(8, svd_solver="full").fit(matrix.toarray())
    assert ours.explained() == pytest.approx(exact.explained_variance_ratio_, rel=1e-3)
    assert abs(ours.project(matrix)) == pytest.approx(abs(exact.transform(matrix.toarray())), abs=1e-3)


def test_pca_keeps_no_more_components_than_the_rows_span(matrix):
    found = pca.fit_pca(sparse.vstack([matrix[:5]] * 4, "csr"), 50, 0)
    assert len(found.variances) == 4
    assert found.explained().sum() == pytest.approx(1, abs=1e-4)


def test_labels_and_balancer_never_reach_the_components(toy):
    texts, labels = toy(90)
    skewed = [labels[0]] * 60 + labels[60:]
    options, held = TrainOptions("entropy-pca", epochs=1), toy(12, seed=1)
    first, second = (
        fit_method(prepare(texts, given, options, validation=held)).network.first.state_dict()
        for given in (labels, skewed)
    )
    assert all(first[name].equal(second[name]) for name in first)


def test_the_balancer_raises_a_rare_class_recall():
    random = np.random.default_rng(0)
    rare = np.arange(600) < 40
    words = np.where(random.random(600) < np.where(rare, 0.9, 0.2), "maybe", "never")
    texts = [f"{word} {'abcdefghijklmnopqrstuvwxyz'[n % 26]}{n}" for n, word in enumerate(words)]

    def calls_it_rare(balance):
        model = moodgraph.train(texts, rare, "entropy-pca", balance=balance, epochs=4)
        return model.labels[model.logits(["maybe"]).argmax()] == "True"

    assert calls_it_rare(True) and not calls_it_rare(False)


def test_the_papers_settings_give_the_papers_network(toy):
    texts, labels = toy(90)
    two = [label == labels[0] for label in labels]
    fitted = fit_method(
        prepare(texts, two, TrainOptions("entropy-pca", epochs=1, settings={"paper": "true"}))
    )
    assert sum(p.numel() for p in fitted.network.parameters() if p.requires_grad) == 16_362
    assert (fitted.settings["ngrams"], fitted.settings["batch_size"], fitted.settings["dropout"]) == (
        1,
        128,
        0.2,
    )


def test_details_show_that_pca_removes_correlation(toy):
    details = json.loads(json.dumps(moodgraph.train(*toy(90), "entropy-pca", epochs=1).manifest.details))
    shares = details["explained_variance"]
    assert shares == sorted(shares, reverse=True) and 0 < sum(shares) < 1.001
    assert len(details["correlations_before"]["names"]) == 12
    assert abs(details["correlations_before"]["matrix"] - np.eye(12)).max() > 0.1
    assert details["correlations_after"]["matrix"] == pytest.approx(np.eye(12), abs=1e-3)


@pytest.mark.parametrize("method", ["entropy-pca", "logistic", "svm", "mlp"])
def test_posts_with_no_word_in_common_still_train(method):
    model = moodgraph.train(["aa", "bb", "cc", "dd"], ["x", "x", "y", "y"], method)
    assert model.probabilities(["ee", "aa"]).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("name", ["components", "terms", "min_count"])
def test_a_setting_of_zero_is_refused(toy, name):
    with pytest.raises(moodgraph.InputError, match=f"`{name}` cannot be 0"):
        moodgraph.train(*toy(30), "entropy-pca", settings={name: 0})

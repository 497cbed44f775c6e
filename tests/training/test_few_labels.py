"""The linear probe, and figures that come from posts which chose nothing."""

import numpy as np
import polars as pl
import pytest
from sklearn.kernel_ridge import KernelRidge

import moodgraph
from moodgraph.stats import ridge
from moodgraph.training.data.prepare import prepare
from moodgraph.training.export import restore_network
from moodgraph.training.forward import network_logits
from moodgraph.training.methods import auto, probe
from moodgraph.training.options import TrainOptions


@pytest.fixture
def tiny_accurate(every_candidate, tasks_folder, monkeypatch):
    monkeypatch.setattr(auto, "TARGET_MODEL", tasks_folder)


def accuracy(model, texts, labels):
    return (model.score(texts)["prediction"] == pl.Series(labels)).mean()


def test_held_out_answers_equal_those_of_fitting_again(monkeypatch):
    monkeypatch.setattr(ridge, "_PENALTIES", [2.0])
    random = np.random.default_rng(0)
    points, targets, weights = random.normal(size=(12, 5)), random.normal(size=(12, 2)), random.random(12) + 1
    fold, rows = np.arange(12) % 4 == 0, np.arange(12)
    found = ridge.fit_ridge([points @ points.T], [[1]], targets, weights, [fold])

    def again(kept):
        return KernelRidge(alpha=2).fit(points[kept], targets[kept], weights[kept]).predict(points)

    np.testing.assert_allclose(points @ points.T @ found.coefficients[0], again(rows))
    np.testing.assert_allclose(found.held_out[0], [again(rows != row)[row] for row in rows])
    np.testing.assert_allclose(found.held_out[1], [again((rows != row) & ~fold)[row] for row in rows])


def test_a_folds_labels_do_not_reach_its_answers():
    random = np.random.default_rng(0)
    kernels = [(points := random.normal(size=(30, 4))) @ points.T for _ in range(2)]
    targets, fold = random.normal(size=(30, 2)), np.arange(30) < 15
    first, second = (
        ridge.fit_ridge(kernels, [(1, 0), (0, 1)], given, np.ones(30), [fold]).held_out[1]
        for given in (targets, np.where(fold[:, None], 9 * kernels[0][:, :2], targets))
    )
    np.testing.assert_allclose(first, second, atol=1e-9)


@pytest.mark.usefixtures("tiny_accurate")
def test_few_labels_are_all_learned_by_a_probe(cli, toy, tmp_path):
    pl.DataFrame(toy(90), schema=["text", "label"]).write_csv(tmp_path / "posts.csv")
    (tmp_path / "more.txt").write_text("\n".join(f"{text} quay" for text in toy(30, seed=3)[0]))
    options = "--unlabelled", tmp_path / "more.txt", "--page", tmp_path / "page.html"
    run = cli("train", tmp_path / "posts.csv", "-o", tmp_path / "model", *options)
    assert "10-fold nested cross-validation on 90 posts" in run.err
    assert "95% interval" in (tmp_path / "model/README.md").read_text("utf-8")
    model, (texts, labels) = moodgraph.load(tmp_path / "model"), toy(60, seed=1)
    assert (model.manifest.method, model.manifest.data.counts) == ("probe", (30, 30, 30))
    assert "quay" in model.features.terms.terms.words
    assert accuracy(model, texts, labels) > 0.9
    texts = pl.Series([*texts[:9], "oppose the new road plan today. " * 60, "zzyzx 😍"])
    singly = np.concatenate([model.probabilities([text]) for text in texts])
    np.testing.assert_allclose(model.probabilities(texts), singly, atol=1e-5)
    restored = network_logits(restore_network(model), model.features.encode(texts))
    np.testing.assert_allclose(restored, model.logits(texts), atol=0.2)
    assert model.explain("support the plan")["prediction"] == "pro"
    assert moodgraph.train(*toy(30), start=tmp_path / "model", epochs=1).manifest.method == "encoder"


@pytest.mark.usefixtures("tiny_accurate")
def test_copies_of_random_labels_do_not_flatter_the_figures(toy):
    texts, labels = toy(120)
    noise = np.random.default_rng(0).permutation(labels).tolist()
    metrics = moodgraph.train(texts + [text.upper() for text in texts], noise * 2).manifest.metrics
    assert metrics["accuracy"] < 0.45


@pytest.mark.usefixtures("tiny_accurate")
def test_a_probe_learns_several_labels_and_other_languages(tasks_model):
    words = {"bueno": ["si"], "malo": ["no"], "bueno y malo": ["no", "si"]}
    texts = [f"el servicio de hoy es muy {word} y no quiero {n}" for n in range(14) for word in words]
    model = moodgraph.train(texts, [*words.values()] * 14, multi_label=True)
    assert model.files["tokenizer.json"] == tasks_model.files["multilingual.tokenizer.json"]
    assert model.score(texts[:3])["prediction"].to_list() == ["si", "no", "no;si"]
    assert model.manifest.metrics["micro_f1"] > 0.9


@pytest.mark.usefixtures("tiny_accurate")
def test_more_labels_or_tuning_options_bring_the_tuned_encoder(toy):
    tried = moodgraph.train(*toy(30), epochs=1).manifest.details["candidates"]
    assert list(tried) == ["logistic", "tuned accurate"]


@pytest.mark.usefixtures("every_candidate")
def test_the_bundled_encoder_serves_a_probe(toy):
    model = moodgraph.train(*toy(45), validation=toy(18, seed=1))
    assert (model.manifest.method, model.manifest.data.tested) == ("probe", 9)
    assert accuracy(model, *toy(30, seed=2)) > 0.9


def test_tuning_starts_from_a_fitted_layer(tasks_model):
    things = "acme", "bolt", "cora", "dune", "the bus", "the app"
    texts = [f"i {verb} {thing}" for thing in things for verb in ("love", "hate")]
    job, network = prepare(texts, ["a", "b"] * 6, TrainOptions()), restore_network(tasks_model)
    layer = probe.first_layer(network, tasks_model.features, job)
    network.logits.weight.data, network.logits.bias.data = layer.values()
    found = network_logits(network, tasks_model.features.encode(pl.Series(texts)))
    assert found.argmax(axis=1).tolist() == [0, 1] * 6


def test_the_test_posts_are_apart_from_all_others(toy):
    texts, labels = toy(100)
    job = prepare(texts, labels, TrainOptions(), unlabelled=[*texts, "another"], with_test=True)
    test = set(job.test.texts)
    assert (len(test), len(job.train) + len(job.validation)) == (9, 91)
    assert test.isdisjoint([*job.train.texts, *job.validation.texts, *job.unlabelled])
    model = moodgraph.train(texts, labels, "logistic")
    assert model.manifest.metrics["posts"] == model.manifest.data.tested == 9
    assert sum(model.manifest.data.counts) == len(job.train)


def test_two_posts_of_a_class_still_train_and_the_figures_say_so(cli, tmp_path):
    (tmp_path / "posts.csv").write_text("text,label\ngood day,a\ngood one,a\nbad day,b\nbad one,b\n")
    run = cli("train", tmp_path / "posts.csv", "-o", tmp_path / "model", "--method", "logistic")
    assert "none could be spared" in run.err

import numpy as np
import polars as pl
import pytest
import torch

import moodgraph
from moodgraph.errors import InputError
from moodgraph.training.data.prepare import prepare
from moodgraph.training.embeddings import start_vectors
from moodgraph.training.methods.multiview_settings import MultiViewSettings
from moodgraph.training.options import TrainOptions
from moodgraph.training.train import fit_method

TEXTS = ["support the plan", "oppose #vote", "it is", "lunch"]


def accuracy(model, texts, labels):
    return (model.score(texts)["prediction"] == pl.Series(labels)).mean()


@pytest.fixture(scope="module")
def folder(toy, tmp_path_factory):
    path = tmp_path_factory.mktemp("pair") / "model"
    moodgraph.train(*toy(90), "cnn+dgcnn", epochs=3).save(path)
    return path


@pytest.mark.parametrize("vectors", ["fasttext", "she"])
@pytest.mark.parametrize("expansion", ["ne", "sne", "relevant"])
def test_expansion_needs_no_retraining(folder, expansion, vectors):
    model = moodgraph.load(folder, preprocessing={"expansion": expansion, "expansion_vectors": vectors})
    expanded = model.logits(TEXTS)
    assert not np.allclose(expanded, moodgraph.load(folder).logits(TEXTS))
    np.testing.assert_allclose(expanded, np.concatenate([model.logits([text]) for text in TEXTS]), atol=1e-5)
    assert model.score(["", None, "support " * 400])["prediction"].null_count() == 2
    assert model.score([]).is_empty()


def test_the_command_line_expands(cli, folder):
    score = "score", "--text", TEXTS[0], "--model", folder
    expanded = cli(*score, "--set", "expansion=ne", "--set", "expansion_nodes=3")
    assert expanded.status == 0 and expanded.out != cli(*score).out


@pytest.mark.parametrize(
    "change",
    [{"expansion": "all"}, {"expansion_vectors": "glove"}, {"expansion_nodes": "-1"}, {"parser": "x"}],
)
def test_a_wrong_change_is_named(folder, change):
    with pytest.raises(InputError, match=next(iter(change))):
        moodgraph.load(folder, preprocessing=change)


@pytest.mark.parametrize(
    ("method", "settings", "cause"),
    [
        ("dgcnn", {"graph": "tree"}, "co-occurrence, dependency"),
        ("dgcnn", {"expansion": "all"}, "sne"),
        ("bert", {"heads": 0}, "heads"),
        ("cnn", {"width": 10**9}, "width"),
        ("cnn", {"expansion": "ne"}, "no graph view"),
    ],
)
def test_a_wrong_setting_is_named(toy, method, settings, cause):
    with pytest.raises(InputError, match=cause):
        moodgraph.train(*toy(30), method, settings=settings)


@pytest.mark.parametrize("settings", [{"expansion": "relevant"}, {"vectors": "she"}, {"graph": "dependency"}])
def test_other_graphs_and_vectors_learn_and_are_saved(toy, tmp_path, settings):
    if "graph" in settings:
        pytest.importorskip("en_core_web_sm", reason="needs spaCy and its English pipeline")
    model = moodgraph.train(*toy(120), "dgcnn", settings=settings, epochs=15)
    model.save(tmp_path / "model")
    assert accuracy(model, *toy(60, seed=1)) >= 0.9
    assert np.array_equal(moodgraph.load(tmp_path / "model").logits(TEXTS), model.logits(TEXTS))


def test_an_ensemble_keeps_each_view_as_it_is_alone(toy):
    def weights(method):
        job = prepare(*toy(60), TrainOptions(method, fusion="ensemble", epochs=2))
        return fit_method(job).network.state_dict()

    ensemble = weights("cnn+dgcnn")
    for view, table in zip(["cnn", "dgcnn"], ensemble["words.table.weight"].chunk(2, dim=1), strict=True):
        alone = weights(view)
        assert torch.equal(alone["words.table.weight"], table)
        assert all(torch.equal(alone[name], ensemble[name]) for name in alone if name.startswith("views."))


def test_a_resumed_ensemble_is_the_same_and_does_not_learn_its_vectors_again(toy, tmp_path, monkeypatch):
    options = {"fusion": "ensemble", "epochs": 2, "checkpoints": tmp_path, "resume": True}
    first = moodgraph.train(*toy(60), "cnn+dgcnn", **options)
    next(tmp_path.glob("*.fusion.*")).unlink()
    monkeypatch.delattr(start_vectors, "fasttext_vectors")
    assert moodgraph.train(*toy(60), "cnn+dgcnn", **options).files == first.files


def test_unlabelled_posts_join_the_vocabulary_and_validation_posts_do_not(toy):
    held = ["secret support", "secret oppose", "secret lunch"], ["pro", "anti", "none"]
    model = moodgraph.train(*toy(30), "cnn", validation=held, unlabelled=["applaud it"] * 9, epochs=1)
    assert {"applaud", "secret"} & set(model.features.vocabulary.words) == {"applaud"}


@pytest.mark.parametrize("method", ["cnn+dgcnn", "t+mln"])
@pytest.mark.parametrize("texts", [["one", "two", "three", "four"], ["the", "the a", "a the the", "a a"]])
def test_posts_with_no_repeated_word_or_no_node_still_train(method, texts):
    model = moodgraph.train(texts, ["x", "y"] * 2, method, epochs=1, settings={"min_count": 2})
    assert np.isfinite(model.logits(TEXTS)).all()


def test_defaults_regularise_less_only_on_large_data():
    assert MultiViewSettings.for_size(10) == MultiViewSettings.for_size(30_000) == MultiViewSettings()
    assert [MultiViewSettings.for_size(posts).dropout for posts in (170_000, 10**6, 10**8)] == [0.2, 0.1, 0.1]

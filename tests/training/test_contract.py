"""What every method that can be saved must do."""

import copy
import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import torch

import moodgraph
from moodgraph.training.data.prepare import prepare
from moodgraph.training.export import restore_network
from moodgraph.training.forward import network_inputs, network_logits
from moodgraph.training.methods.names import SAVED_METHODS
from moodgraph.training.options import TrainOptions
from moodgraph.training.train import finish, fit_method

PRETRAINED = {"encoder": True, "learning_rate": 3e-3, "epochs": 10}
CASES = {method: {"method": method} for method in SAVED_METHODS} | {
    "vgcn-bert": {"method": "vgcn-bert", **PRETRAINED},
    "ensemble": {"method": "cnn+dgcnn", "fusion": "ensemble"},
    "encoder": {"method": "auto", **PRETRAINED},
    "encoder+dgcnn": {"method": "bert+dgcnn", **PRETRAINED},
    "tuned": {"method": "auto", "start": "fast"},
}
AWKWARD = ["support", "it is", "#vote #bridge @a @b", "zzyzx 😍", "oppose the new road plan today. " * 60]


@pytest.fixture(scope="module", params=CASES)
def options(request, tiny_encoder):
    case = CASES[request.param]
    return case | {"encoder": tiny_encoder} if "encoder" in case else case


@pytest.fixture(scope="module")
def run(options, toy):
    job = prepare(*toy(150), TrainOptions(**options))
    fitted = fit_method(job)
    unrounded = copy.deepcopy(fitted.network)
    texts = pl.Series(toy(20, seed=1)[0] + AWKWARD)
    return SimpleNamespace(model=finish(fitted, job), network=unrounded, rounded=fitted.network, texts=texts)


def accuracy(model, texts, labels):
    return (model.score(texts)["prediction"] == pl.Series(labels)).mean()


def test_learns_a_toy_set(run, toy):
    assert accuracy(run.model, *toy(90, seed=2)) >= 0.9


def test_shuffled_labels_score_at_chance(options, toy):
    texts, labels = toy(450)
    shuffled = np.random.default_rng(0).permutation(labels).tolist()
    model = moodgraph.train(
        texts[:90],
        shuffled[:90],
        **options | ({} if options["method"] in ("logistic", "svm") else {"epochs": 3}),
    )
    assert abs(accuracy(model, texts[90:], shuffled[90:]) - 1 / 3) < 0.09


def test_every_parameter_gets_a_gradient(run):
    network = run.network.requires_grad_().eval()
    network.zero_grad()
    logits = network(network_inputs(network, run.model.features.encode(run.texts), np.arange(24)))[0]
    torch.nn.functional.cross_entropy(logits, torch.arange(24) % 3).backward()
    # A softmax over attention scores ignores a bias that all keys share.
    dead = [name for name, p in network.named_parameters() if p.grad is None or not p.grad.to_dense().any()]
    assert [name for name in dead if "key.bias" not in name] == []


def test_padding_changes_nothing(run):
    encoded = run.model.features.encode(run.texts)
    with torch.no_grad():
        padded = run.network.eval()(network_inputs(run.network, encoded, np.arange(len(run.texts))))[0]
    alone = [
        network_logits(run.network, run.model.features.encode(run.texts[row : row + 1])) for row in range(25)
    ]
    np.testing.assert_allclose(padded, np.concatenate(alone), atol=1e-3)

    singly = np.concatenate([run.model.probabilities([text]) for text in run.texts])
    np.testing.assert_allclose(run.model.probabilities(run.texts), singly, atol=1e-5)


def test_exported_equals_trained(run):
    exported = run.model.logits(run.texts)
    rounded = [
        network_logits(run.rounded, run.model.features.encode(pl.Series([text]))) for text in run.texts
    ]
    # In an int8 encoder, float noise can tip an activation to the next level.
    slack = 0.02 if run.model.features.kind in ("encoder", "vgcn") else 1e-3
    np.testing.assert_allclose(exported, np.concatenate(rounded), atol=slack)
    trained = network_logits(run.network, run.model.features.encode(run.texts))
    assert np.abs(exported - trained).mean() < 0.03 * np.abs(trained).mean()


def test_the_folder_gives_back_the_model_and_its_network(run, tmp_path):
    run.model.save(tmp_path / "model")
    loaded = moodgraph.load(tmp_path / "model")
    scored = loaded.score([*run.texts, ""])
    assert loaded.labels == ["anti", "none", "pro"]
    assert scored.equals(run.model.score([*run.texts, ""]))
    largest = np.array(loaded.labels)[scored[:-1].select("^p_.*$").to_numpy().argmax(axis=1)]
    assert scored["prediction"].to_list() == [*largest, None]
    assert np.isfinite(loaded.vectors(run.texts)).all()
    assert json.loads((tmp_path / "model" / "model.json").read_bytes())["format_version"] == 2

    restored = network_logits(restore_network(loaded), loaded.features.encode(run.texts))
    assert np.abs(restored - loaded.logits(run.texts)).mean() < 0.03 * np.abs(restored).mean()


def test_scores_and_explains_without_the_training_packages(run, tmp_path):
    run.model.save(tmp_path / "model")
    script = """
import sys, moodgraph
sys.modules.update(dict.fromkeys(["torch", "sklearn", "scipy", "gensim", "onnx", "transformers"]))
model = moodgraph.load(sys.argv[1])
model.explain("support the plan")
print(model.score("support the plan")["p_pro"][0])
"""
    result = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "model"], capture_output=True, text=True
    )
    assert (result.stdout, result.stderr) == (f"{run.model.score('support the plan')['p_pro'][0]}\n", "")

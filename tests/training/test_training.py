"""Training is safe by default."""

import numpy as np
import polars as pl
import pytest
import torch

import moodgraph
from moodgraph import InputError
from moodgraph.arrays import softmax
from moodgraph.training import loop
from moodgraph.training.calibration import calibrate_any_of, calibrate_one_of
from moodgraph.training.data.prepare import prepare
from moodgraph.training.data.split import fold_numbers, held_out
from moodgraph.training.job import balancing_weights
from moodgraph.training.options import TrainOptions
from moodgraph.training.train import fit_method

QUICK = {"method": "cnn+dgcnn", "epochs": 4, "settings": {"vectors": "random", "buckets": 512}}


@pytest.fixture
def posts(toy, tmp_path):
    path = tmp_path / "posts.csv"
    pl.DataFrame(toy(90), schema=["text", "label"]).write_csv(path)
    return path


def stop_at_check(number, monkeypatch):
    checks, validate = [], loop.validate

    def failing(*arguments):
        checks.append(1)
        if len(checks) == number:
            raise KeyboardInterrupt
        return validate(*arguments)

    monkeypatch.setattr(loop, "validate", failing)
    return checks


def test_splits_are_stratified_and_keep_duplicates_together():
    originals = [f"post {first}{second}" for first in "abcdefghij" for second in "abcdefghij"]
    texts = pl.Series(originals + [f"RT @a: {text.upper()}!" for text in originals])
    classes = np.tile(np.arange(100) < 10, 2).astype(int)
    marked, folds = (
        held_out(texts, classes, ["a", "b"], 0.1, 0),
        fold_numbers(texts, classes, ["a", "b"], 5, 0),
    )
    assert np.bincount(classes[marked]).tolist() == [18, 2]
    assert np.bincount(folds[classes == 1]).tolist() == [4] * 5
    assert (marked[:100] == marked[100:]).all()
    assert (folds[:100] == folds[100:]).all()


def test_balancing_weights_by_hand():
    assert balancing_weights(np.array([0, 0, 0, 1])) == pytest.approx([4 / 6] * 3 + [2])


def test_calibration_recovers_a_known_temperature_and_orders_the_priors():
    random = np.random.default_rng(0)
    true_logits = random.normal(size=(20_000, 2)) + np.array([2, 0])
    classes = (random.random(20_000) < softmax(true_logits)[:, 1]).astype(int)
    fits = {p: calibrate_one_of(3 * true_logits, classes, p) for p in ("observed", "macro-f1", "uniform")}
    assert fits["observed"].temperature == pytest.approx(3, rel=0.05)
    assert fits["observed"].bias == pytest.approx([0, 0], abs=0.05)
    assert fits["observed"].bias[1] + 0.1 < fits["macro-f1"].bias[1] < fits["uniform"].bias[1] - 0.1


def test_any_of_calibration_recovers_each_slope_and_skips_unknown_labels():
    random = np.random.default_rng(0)
    true_logits = random.normal(size=(20_000, 2)) * 2 + [0, -3]
    labels = (random.logistic(size=true_logits.shape) < true_logits).astype(float)
    labels[::2, 0] = np.nan
    found = calibrate_any_of(true_logits * [2, 0.5] + [0, 1], labels)
    assert found.slopes == pytest.approx([0.5, 2], rel=0.06)
    assert found.bias == pytest.approx([0, -2], abs=0.1)
    # The best threshold of a calibrated probability is half the best F1, which is lower for a rare label.
    assert 0.2 < found.thresholds[1] < found.thresholds[0] < 0.5


def test_the_seed_decides_the_model_and_leaves_the_callers_random_numbers(toy):
    state = torch.get_rng_state()
    first, again, other = (moodgraph.train(*toy(60), seed=seed, **QUICK) for seed in (1, 1, 2))
    assert first.files == again.files != other.files
    assert torch.equal(state, torch.get_rng_state())


def test_training_stops_early_and_keeps_the_best_weights(toy):
    texts, labels = toy(90)
    noise = np.random.default_rng(0).permutation(labels)
    model = moodgraph.train(texts, noise, **QUICK | {"epochs": 60})
    losses = [check["validation_loss"] for check in model.manifest.history]
    assert len(losses) < 60
    assert np.argmin(losses) < len(losses) - 1


def test_one_long_post_does_not_pad_its_batch(toy, monkeypatch):
    texts, labels = toy(60)
    sizes, inputs = [], loop.network_inputs

    def measuring(*arguments):
        sizes.append((batch := inputs(*arguments))["token_words"].numel())
        return batch

    monkeypatch.setattr(loop, "network_inputs", measuring)
    long = ([*texts, "a b " * 7000], [*labels, "pro"])
    moodgraph.train(*long, validation=toy(9, seed=1), **QUICK | {"epochs": 1})
    assert 14_000 <= sum(sizes) < 15_000


def test_a_resumed_run_equals_an_unbroken_one(toy, tmp_path, monkeypatch):
    unbroken = moodgraph.train(*toy(60), **QUICK)
    checks = stop_at_check(3, monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        moodgraph.train(*toy(60), checkpoints=tmp_path, **QUICK)
    with pytest.raises(InputError, match="other posts or options"):
        moodgraph.train(*toy(63), checkpoints=tmp_path, resume=True, **QUICK)
    assert moodgraph.train(*toy(60), checkpoints=tmp_path, resume=True, **QUICK).files == unbroken.files
    assert len(checks) == 5


def test_a_stopped_command_keeps_the_old_model_and_resumes(cli, posts, monkeypatch):
    folder = posts.with_name("model")
    command = "train", posts, "-o", folder, "--method", "cnn", "--epochs", "3"
    assert "left" in cli(*command).err
    old = moodgraph.load(folder).files
    stop_at_check(2, monkeypatch)
    assert cli(*command, "--seed", "1").status == 130
    assert moodgraph.load(folder).files == old
    assert "Resuming" in cli(*command, "--seed", "1", "--resume").err
    assert moodgraph.load(folder).files != old
    assert sorted(path.name for path in posts.parent.iterdir()) == ["model", "posts.csv"]


def test_auto_says_what_it_chose(cli, posts):
    run = cli("train", posts, "-o", posts.with_name("model"), "--page", posts.with_name("page.html"))
    details = moodgraph.load(posts.with_name("model")).manifest.details
    best = min(details["candidates"], key=lambda name: details["candidates"][name]["validation_loss"])
    assert {"tuned fast", "logistic"} <= set(details["candidates"])
    assert f"Chose {best}" in run.err
    assert posts.with_name("page.html").stat().st_size > 1000


def test_frozen_layers_stay_as_they_were(toy, tiny_encoder):
    def encoder_weights(frozen, seed):
        options = TrainOptions("bert", tiny_encoder, epochs=1, seed=seed, settings={"frozen_layers": frozen})
        view = fit_method(prepare(*toy(30), options)).network.views["encoder"]
        return torch.cat([weight.flatten() for weight in view.parameters()])

    assert torch.equal(encoder_weights(1, 0), encoder_weights(1, 1))
    assert not torch.equal(encoder_weights(0, 0), encoder_weights(0, 1))


def test_the_even_prior_ignores_class_rates_and_spares_the_middle_class():
    random = np.random.default_rng(0)

    def calls(counts, prior):
        def logits(classes):
            return -0.5 * ((classes + random.normal(size=len(classes)))[:, None] - np.arange(3)) ** 2

        classes = np.repeat(np.arange(3), counts)
        found = calibrate_one_of(logits(classes), classes, prior)
        fresh = logits(np.arange(30_000) % 3) / found.temperature + found.bias
        return np.bincount(fresh.argmax(axis=1)) / 30_000

    even = calls([8000, 8000, 8000], "even")
    np.testing.assert_allclose(calls([3000, 6000, 20_000], "even"), even, atol=0.03)
    assert even[1] > calls([8000, 8000, 8000], "uniform")[1] + 0.02


def test_untidy_labels_are_one_class_and_blank_rows_are_left_out(toy):
    texts, labels = toy(60)
    model = moodgraph.train([*texts, "", "a post"], [" PRO ", *labels[1:], "pro", None], **QUICK)
    assert model.labels == ["anti", "none", "pro"]
    data = model.manifest.data
    assert (sum(data.counts), data.validation, data.tested) == (48, 6, 6)


@pytest.mark.parametrize(
    ("labels", "options", "cause"),
    [
        (["a", "A", "a ", "a"], {}, "at least two classes"),
        (["a", "a", "a", "b"], {}, r"Too few distinct posts.*'b' \(1\)"),
        (["a", "b"], {}, "4 texts but 2 labels"),
        (["a", "a", "b", "b"], {"method": "cnnn"}, "no method 'cnnn'"),
        (["a", "a", "b", "b"], {"method": "cnn", "settings": {"dropout": "2"}}, "`dropout` cannot be"),
        (["a", "a", "b", "b"], {"method": "cnn", "settings": {"colour": "red"}}, "no setting 'colour'"),
        (["a", "a", "b", "b"], {"encoder": "my-encodre"}, "no folder 'my-encodre'"),
    ],
)
def test_clear_refusals(labels, options, cause):
    with pytest.raises(InputError, match=cause):
        moodgraph.train(["one", "two", "three", "four"], labels, **options)


def test_a_users_model_refuses_only_scripts_that_it_never_saw(toy):
    texts, labels = toy(60)
    model = moodgraph.train([*texts, "очень хорошо"], [*labels, "pro"], start="fast", epochs=1)
    notes = model.score(["совсем плохо", "wat een prachtige zonsondergang vanavond", "ცხოვრება მშვენიერია"])[
        "note"
    ]
    assert notes.to_list() == [None, None, "in a language that the model does not know"]


@pytest.mark.parametrize(("settings", "kept"), [({}, True), ({"new_words": 0}, False)])
def test_tuning_adds_the_posts_own_words_unless_told_not_to(toy, settings, kept):
    texts, labels = toy(60)
    texts = [f"{text} quillhaven" for text in texts]
    model = moodgraph.train(texts, labels, start="fast", epochs=1, settings=settings)
    assert ("quillhaven" in model.features.vocabulary.rows) == kept


@pytest.mark.parametrize(("start", "cause"), [("fast", "It has: new_words"), ("accurate", "has no settings")])
def test_tuning_refuses_settings_that_it_would_not_use(toy, start, cause):
    with pytest.raises(InputError, match=cause):
        moodgraph.train(*toy(60), start=start, settings={"filters": 8})


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_training_on_a_gpu(toy):
    model = moodgraph.train(*toy(150), "cnn+dgcnn", device="cuda")
    assert model.manifest.metrics["accuracy"] > 0.8

import itertools
import json

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest
from sklearn.metrics import f1_score

import moodgraph
from moodgraph.training.comparison import running as comparison
from moodgraph.training.comparison.entries import read_entries
from moodgraph.training.comparison.figures import find_slices, paired_test
from moodgraph.training.comparison.running import compare
from moodgraph.training.data.prepare import prepare
from moodgraph.training.options import TrainOptions
from moodgraph.training.train import finish, fit_method


@pytest.fixture
def jobs(monkeypatch):
    """Every job that is trained."""
    seen, train = [], comparison._train
    monkeypatch.setattr(comparison, "_train", lambda job: seen.append(job) or train(job))
    return seen


def seen_texts(job):
    return {*job.train.texts, *job.validation.texts}


def test_the_test_of_accuracy_is_mcnemars():
    truth = np.zeros(200, int)
    first, second = np.repeat([0, 1, 0, 1], [30, 18, 100, 52]), np.repeat([1, 0, 0, 1], [30, 18, 100, 52])
    found = paired_test(truth, first, second, 2)["accuracy"]
    assert found["difference"] == pytest.approx(12 / 200)
    assert found["p"] == pytest.approx(binomtest(30, 48).pvalue, abs=0.01)


def test_the_test_of_macro_f1_equals_trying_every_swap():
    truth, first, second = np.array([[0, 0, 1, 1, 2, 2, 2], [0, 0, 1, 2, 2, 2, 0], [1, 2, 0, 1, 1, 2, 1]])

    def gap(swapped):
        ours, theirs = np.where(swapped, second, first), np.where(swapped, first, second)
        return f1_score(truth, ours, average="macro") - f1_score(truth, theirs, average="macro")

    gaps = np.array([gap(swapped) for swapped in itertools.product([False, True], repeat=7)])
    found = paired_test(truth, first, second, 3)["macro_f1"]
    assert found["difference"] == pytest.approx(gaps[0])
    assert found["p"] == pytest.approx(np.mean(abs(gaps) >= abs(gaps[0]) - 1e-9), abs=0.015)
    assert paired_test(truth, first, first, 3)["macro_f1"] == {"difference": 0, "p": 1}


def test_slices():
    texts = pl.Series(
        ["so good", "one two three four #five", "ask @anna about it today", "me@example.org is # 1 now"]
    )
    slices = find_slices(texts, {"city": pl.Series(["Oslo", " Oslo", None, "Rome"])})
    assert {name: np.flatnonzero(marked).tolist() for name, marked in slices.items()} == {
        "short posts": [0],
        "posts with tags": [1, 2],
        "city = Oslo": [0, 1],
        "city is blank": [2],
        "city = Rome": [3],
    }
    many = find_slices(pl.Series(["a b c d e"] * 50), {"id": pl.Series(map(str, range(50)))})
    assert len(many) == 21 and many["id: other values"].sum() == 30


def test_a_method_carries_its_own_options():
    entries = read_entries(" CNN , cnn:epochs=3:balance=False:dropout=0.5,", TrainOptions(seed=4))
    assert list(entries.values()) == [
        TrainOptions("cnn", seed=4),
        TrainOptions("cnn", seed=4, epochs=3, balance=False, settings={"dropout": "0.5"}),
    ]


def test_folds_test_every_post_once_and_keep_duplicates_together(toy, jobs, monkeypatch):
    monkeypatch.setattr(TrainOptions, "reads_unlabelled", True)  # so that the quickest method will do
    texts, labels = toy(60)
    texts, labels = (
        [*texts, *(f"RT @ann {text.upper()}!" for text in texts), ""],
        [*labels * 2, "x"],
    )
    halves = ["first"] * 60 + ["second"] * 61
    results = compare(texts, labels, "logistic", folds=3, slices={"half": halves}, unlabelled=texts)
    assert (results["tested_posts"], results["training_posts"], results["folds"]) == (120, 80, 3)
    assert results["methods"]["logistic"]["slices"]["half = second"]["posts"] == 60
    assert "Left out 1 rows" in results["notes"][0]
    for original, copy in zip(texts[:60], texts[60:], strict=False):
        assert sum(original in seen_texts(job) for job in jobs) == 2
        assert all((original in seen_texts(job)) == (copy in seen_texts(job)) for job in jobs)
    assert all(set(job.unlabelled) == set(job.train.texts) for job in jobs)


def test_a_test_set_gives_the_figures_of_train_and_evaluate(toy):
    (texts, labels), (new, truth) = toy(60), toy(45, seed=1)
    truth = [label.upper() for label in [*truth[:30], *truth[:29:-1][1:], truth[0]]]
    results = compare([*texts, new[0]], [*labels, labels[0]], ["logistic"], test=(new, truth))
    job = prepare(texts, labels, TrainOptions("logistic"))  # as `train` does, but with no test set of its own
    expected = moodgraph.evaluate(new, truth, finish(fit_method(job), job))
    found = results["methods"]["logistic"]["metrics"]
    assert all(found[name] == expected[name] for name in ("confusion", "per_class", "intervals"))
    assert found["calibration_error"] == pytest.approx(expected["calibration_error"], abs=1e-5)
    assert results["notes"] == ["Left out 1 training posts that repeat a test post."]


def test_unsaved_baselines_learn_and_say_what_they_are(toy):
    methods = ["random-forest:trees=20", "boosting:trees=20", "knn", "logistic:terms=1:letters=0"]
    new, truth = toy(60, seed=1)
    results = compare(*toy(120), methods, test=([*new, "привет"], [*truth, truth[0]]))
    *unsaved, poor = json.loads(json.dumps(results, allow_nan=False))["methods"].values()
    assert all(entry["metrics"]["accuracy"] > 0.8 and not entry["can_be_saved"] for entry in unsaved)
    assert "comparison only" in results["notes"][-1]
    assert results["methods"][results["best"]]["against_best"] is None
    test = poor["against_best"]["macro_f1"]
    assert (
        test["difference"] < -0.2 and test["adjusted_p"] == pytest.approx(6 * test["p"]) and test["p"] < 0.01
    )


def test_the_sweep_trains_on_growing_shares_and_tests_on_the_rest(toy, jobs):
    runs = compare(*toy(90), "knn", sweep=True)["sweep"]
    assert [run["training_share"] for run in runs] == [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
    for run in runs:
        assert run["training_posts"] == pytest.approx(90 * run["training_share"], abs=3)
        assert run["tested_posts"] == 90 - run["training_posts"]
    assert all(seen_texts(small) < seen_texts(large) for small, large in itertools.pairwise(jobs))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"methods": "logistic,forest"}, "no method 'forest'"),
        ({"methods": " , "}, "no method to compare"),
        ({"methods": "cnn:epochs=many"}, "`epochs` cannot be 'many'"),
        ({"methods": "knn:fast"}, "Cannot read 'fast'"),
        ({"folds": 1}, "2 or more"),
        ({"folds": 25}, "Too few distinct posts"),
        ({"folds": 3, "sweep": True}, "exclude each other"),
        ({"test": ([""], ["a"])}, "No test post"),
        ({"test": (["fine"], ["strange"])}, "'strange'"),
        ({"slices": {"city": ["Oslo"]}}, "one per tested post"),
    ],
)
def test_faults_are_named_before_any_training(toy, jobs, options, cause):
    with pytest.raises(moodgraph.InputError, match=cause):
        compare(*toy(30), **options)
    assert not jobs


def test_testing_on_the_training_posts_is_refused(toy):
    with pytest.raises(moodgraph.InputError, match="repeat every training post"):
        compare(*toy(30), test=toy(30))


def test_slow_baselines_refuse_too_many_posts(toy, monkeypatch):
    monkeypatch.setattr(comparison, "MOST_POSTS", 20)
    with pytest.raises(moodgraph.InputError, match="knn takes at most 20 posts"):
        compare(*toy(30), "logistic,knn")

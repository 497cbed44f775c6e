"""Training from tables, on targets and on several labels; and what it refuses."""

import json
import random

import numpy as np
import pandas as pd
import polars as pl
import pytest

import moodgraph
from moodgraph import InputError
from moodgraph.training.data.given import Reader
from moodgraph.training.data.prepare import prepare
from moodgraph.training.data.split import held_out
from moodgraph.training.options import TrainOptions

SMALL = {"vectors": "random", "buckets": 512}


def test_a_table_or_file_trains_as_its_columns_do(toy, tmp_path):
    texts, labels = toy(60)
    table = pd.DataFrame({"body": [*texts, "not this one"], "code": [*labels, "pro"], "wave": [1] * 60 + [2]})
    table.to_csv(path := tmp_path / "posts.csv", index=False)
    expected = moodgraph.train(texts, labels, "logistic").files
    for given in table, path:
        options = {"text_column": "body", "label_column": "code", "where": "wave=1"}
        assert moodgraph.train(given, method="logistic", **options).files == expected


def test_a_comparison_takes_a_table_and_prints_as_one(toy):
    table = pl.DataFrame(toy(60), schema=["text", "label"]).with_columns(half=pl.int_range(60) // 30)
    results = moodgraph.compare(table, methods="logistic", folds=2, slices=["half"])
    assert results["tested_posts"] == 60
    assert "60 posts in 2 folds" in repr(results)
    assert results.to_frame()["posts"].to_list()[0] == 60
    assert results.to_frame().filter(pl.col("slice").str.contains("half"))["posts"].to_list() == [30, 30]


def test_validation_posts_leave_the_training_and_unlabelled_ones(toy):
    texts, labels = toy(60)
    held = [f"RT @a: {text.upper()}!" for text in texts[:9]], labels[:9]
    job = prepare(texts, labels, TrainOptions(), validation=held, unlabelled=[*texts[:9], "another post"])
    assert job.train.texts.to_list() == texts[9:]
    assert job.unlabelled.to_list() == ["another post"]


def test_a_model_knows_its_training_posts_without_holding_them(toy, tmp_path):
    texts, labels = toy(60)
    moodgraph.train(texts, labels, "logistic").save(tmp_path)
    model = moodgraph.load(tmp_path)
    assert model.trained_on([text.upper() + "!" for text in texts]).all()
    assert not model.trained_on(["a new post", "", None]).any()
    assert len(model.files["training_posts.bin"]) <= 16 + 4 * 60


def test_each_coder_of_a_post_weighs_the_same(toy):
    texts, labels = toy(30)
    table = pl.DataFrame({"text": texts, "label_a": labels, "label_b": ["anti", *labels[1:10], *[None] * 20]})
    given = Reader.and_options({})[0].examples(table)
    rows = pl.DataFrame({"text": given.texts, "label": given.labels, "weight": given.weights})
    assert rows.filter(text=texts[0]).drop("text").rows() == [("pro", 0.5), ("anti", 0.5)]
    assert rows["weight"].sum() == 30


def test_row_order_does_not_settle_two_labels_for_one_post():
    texts = pl.Series(["twice", "twice", *(f"post {word}" for word in "abcdefghijkl")])
    splits = [
        held_out(texts, np.array([*two, *[0] * 9, *[1] * 3]), ["a", "b"], 0.3, 0) for two in ([0, 1], [1, 0])
    ]
    assert splits[0].tolist() == splits[1].tolist()


def test_marks_such_as_na_are_reported_and_teach_nothing(toy):
    texts, labels = toy(30)
    with pytest.warns(UserWarning, match="'n/a'"):
        job = prepare([*texts, "one", "two"], [*labels, "n/a", "n/a"], TrainOptions())
    assert job.labels == ["anti", "none", "pro"]


@pytest.fixture(scope="module")
def several():
    chance, words = random.Random(0), {"anger": "furious", "fear": "scared", "joy": "happy"}
    held = [[label for label in words if chance.random() < 0.4] for _ in range(300)]
    filler = ["plan", "town", "today", "road", "week", "bus", "rain", "shop"]
    texts = [" ".join([*map(words.get, labels), *chance.sample(filler, 3)]) for labels in held]
    return pl.DataFrame({"text": texts, "label": [";".join(labels) for labels in held]})


@pytest.mark.parametrize(
    "options", [{"method": "logistic"}, {"method": "cnn", "settings": SMALL, "epochs": 8}]
)
def test_several_labels_to_a_post(several, options):
    model = moodgraph.train(several, multi_label=True, **options)
    scored = model.score(["scared and furious today", "happy bus", "town road plan", None])
    assert scored.columns == ["text", "prediction", "confidence", "p_anger", "p_fear", "p_joy", "note"]
    assert scored["prediction"].to_list() == ["anger;fear", "joy", "", None]
    assert model.manifest.metrics["micro_f1"] > 0.9


def test_methods_are_compared_on_several_labels(cli, several, tmp_path):
    several.write_csv(path := tmp_path / "posts.csv")
    options = "--multi-label", "--folds", 2, "--page", tmp_path / "page.html"
    run = cli("compare", path, "--methods", "logistic,svm:terms=1:letters=0", "--json", *options)
    good, poor = json.loads(run.out)["methods"].values()
    assert good["metrics"]["micro_f1"] > 0.9
    test = poor["against_best"]["macro_f1"]
    assert test["difference"] == pytest.approx(poor["metrics"]["macro_f1"] - good["metrics"]["macro_f1"])
    assert test["p"] < 0.01
    assert "knn learns one label" in cli("compare", path, "--methods", "knn", *options).err


def test_listed_labels_need_the_flag(cli, several, tasks_folder, tmp_path):
    several.write_csv(path := tmp_path / "posts.csv")
    refusal = cli("train", path, "-o", tmp_path / "model")
    assert (refusal.status, "Train with --multi-label" in refusal.err) == (2, True)
    run = cli(
        "train", path, "-o", tmp_path / "model", "--multi-label", "--start", tasks_folder, "--epochs", 2
    )
    assert run.status == 0, run.err
    assert moodgraph.score(["i am furious"], tmp_path / "model")["prediction"][0] == "anger"


def test_own_labels_toward_a_target(tasks_folder):
    chance, rows = random.Random(0), []
    for _ in range(150):
        liked, other = chance.sample(["acme", "bolt", "cora", "dune"], 2)
        clauses = [
            f"{liked} is {chance.choice(['great', 'good'])}",
            f"{other} is {chance.choice(['bad', 'awful'])}",
        ]
        text = " but ".join(chance.sample(clauses, 2))
        rows += [(text, liked, "for"), (text, other, "against")]
    table = pl.DataFrame(rows, schema=["text", "target", "stance"], orient="row")
    model = moodgraph.train(table, start=tasks_folder, target_column="target", epochs=3)
    scored = model.score(["i hate acme but dune is lovely"], target=["acme", "dune"])
    assert scored["prediction"].to_list() == ["against", "for"]
    with pytest.raises(InputError, match="Give `target` or `target_column`"):
        model.score(["acme is great"])


def test_a_named_encoder_learns_targets_too(toy, tiny_encoder):
    table = pl.DataFrame(toy(30), schema=["text", "label"]).with_columns(topic=pl.lit("plan"))
    model = moodgraph.train(table, encoder=tiny_encoder, target_column="topic", epochs=1)
    assert model.score(table, target_column="topic")["note"].null_count() == 30


def test_tuning_on_other_languages_takes_the_multilingual_encoder(tasks_model, tasks_folder):
    texts = [
        f"el servicio de hoy es muy {word} y no quiero {n}" for n in range(12) for word in ("bueno", "malo")
    ]
    model = moodgraph.train(texts, ["si", "no"] * 12, start=tasks_folder, epochs=1)
    assert model.files["tokenizer.json"] == tasks_model.files["multilingual.tokenizer.json"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "logistic", "epochs": 3}, "`epochs` has no effect on logistic"),
        ({"method": "cnn", "fusion": "ensemble"}, "`fusion` has no effect"),
        ({"start": "fast", "unlabelled": ["a"]}, "`unlabelled` has no effect on tuning"),
        ({"multi_label": True, "prior": "even"}, "`prior` has no effect with `multi_label`"),
        ({"method": "cnn", "settings": {"heads": 2}}, "heads has no effect on cnn"),
        ({"method": "dgcnn", "settings": {"parser": "x"}}, "parser has no effect"),
        ({"method": "cnn", "settings": {"filters": "2.5"}}, "whole number from 1 up to 2,048"),
        ({"learning_rate": float("nan")}, "a number above 0"),
        ({"prior": "flat"}, "one of even, macro-f1|one of macro-f1"),
        ({"label_column": "code"}, "is for a table or a file"),
        ({"method": "logistic", "target_column": "topic"}, "Only an encoder"),
        ({"colour": "red"}, "no option 'colour'"),
    ],
)
def test_what_would_have_no_effect_is_refused(toy, options, cause):
    with pytest.raises(InputError, match=cause):
        moodgraph.train(*toy(12), **options)

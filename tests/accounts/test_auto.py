import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

import moodgraph
from moodgraph.accounts.methods.auto.ridge import ridge_scores
from moodgraph.accounts.methods.auto.views import View
from moodgraph.accounts.methods.base import Labelled
from moodgraph.stats.metrics import measure


def test_ridge_equals_scikit_learn_in_every_fold():
    random = np.random.default_rng(0)
    links, words = (
        sparse.random_array(shape, density=0.2, format="csr", rng=0) for shape in [(30, 30), (30, 8)]
    )
    known = Labelled(np.arange(20), random.permutation(20) % 3, 3)
    visible = (known.folds(2, 0)[:, None] != np.arange(2)).astype(np.float32)
    shares = np.repeat(known.one_hot()[:, None], 2, axis=1)
    scores = ridge_scores([View(links, words)], known.rows, shares, visible, steps=40)
    features = (links @ words).toarray()
    for fold in range(2):
        part = known.take(np.flatnonzero(visible[:, fold]))
        model = Ridge().fit(features[part.rows], part.one_hot() - 1 / 3, sample_weight=part.weights(1))
        np.testing.assert_allclose(scores[:, fold], model.predict(features), atol=1e-3)


@pytest.mark.parametrize("weak", [{"telling": 0}, {"loyal": 0}])
def test_either_text_or_graph_is_enough(build_town, weak):
    town = build_town(**weak)
    assert town.accuracy(moodgraph.stance(town.posts, town.labels, town.edges)) > 0.9


def test_random_edges_get_little_weight_and_do_no_harm(build_town):
    town = build_town(size=300, labelled=60, telling=0.15, noise=12)
    scored, summary = moodgraph.stance(town.posts, town.labels, town.edges, return_summary=True)
    weights = summary["targets"][0]["relation_weights"]
    assert weights["random"] < 0.25 * weights["follow"]
    assert town.accuracy(scored) > 0.95


def test_accounts_are_linked_through_accounts_without_posts(build_town):
    town = build_town(telling=0)
    edges = town.edges.with_columns(target="hub" + pl.col("target").str.slice(4).cast(int).mod(20).cast(str))
    scored = moodgraph.stance(town.posts, town.labels, edges)
    assert len(scored) == len(town.truth)
    assert town.accuracy(scored) > 0.9


def test_links_to_opponents_are_learned_as_such(build_town):
    town = build_town(telling=0, loyal=1, labelled=60)
    opposite = "user" + pl.col("target").str.slice(4).cast(int).xor(1).cast(str)
    assert (
        town.accuracy(moodgraph.stance(town.posts, town.labels, town.edges.with_columns(target=opposite)))
        > 0.9
    )


def test_no_edges_means_by_text_and_no_posts_means_by_neighbours(town):
    posts = pl.concat(
        [town.posts, pl.DataFrame({"author": ["loner"], "text": ["parking queues traffic costly"]})]
    )
    follows = pl.DataFrame({"source": "lurker", "target": ["user0", "user2", "user50"], "relation": "follow"})
    scored = moodgraph.stance(posts, town.labels, pl.concat([town.edges, follows]), all_accounts=True)
    rows = scored.filter(pl.col("account").is_in(["loner", "lurker"]))
    assert rows["prediction", "posts", "neighbours"].rows() == [("against", 1, 0), ("for", 0, 3)]
    assert rows["confidence"].min() > 0.7


@pytest.mark.parametrize("labelled", [2, 3, 4])
def test_a_label_or_two_for_each_stance_is_enough(build_town, labelled):
    town = build_town(labelled=labelled, telling=0.6)
    assert town.accuracy(moodgraph.stance(town.posts, town.labels, town.edges)) > 0.9


def test_one_label_for_each_stance_gives_no_estimate_and_no_certainty(build_town):
    town = build_town(labelled=2)
    scored, summary = moodgraph.stance(town.posts, town.labels, town.edges, return_summary=True)
    assert summary["targets"][0]["cross_validated"] is None
    assert scored.filter(pl.col("given_label").is_null())["confidence"].max() < 0.75


def test_extreme_weights_are_usable(town):
    edges = town.edges.with_columns(weight=pl.Series(np.resize([1e300, 1e-300, 1], len(town.edges))))
    assert town.accuracy(moodgraph.stance(town.posts, town.labels, edges)) > 0.9


def test_estimate_and_probabilities_are_honest_where_the_task_is_hard(build_town):
    town = build_town(size=1500, labelled=300, telling=0.08, loyal=0.25)
    scored, summary = moodgraph.stance(town.posts, town.labels, town.edges, return_summary=True)
    open_ones = scored.filter(pl.col("given_label").is_null())
    truth = np.array([town.truth[name] == "for" for name in open_ones["account"]], int)
    real = measure(truth, open_ones["p_against", "p_for"].to_numpy(), ["against", "for"])
    assert 0.6 < real["accuracy"] < 0.9
    assert summary["targets"][0]["cross_validated"]["accuracy"] == pytest.approx(real["accuracy"], abs=0.06)
    assert real["calibration_error"] < 0.06


def test_labels_that_mean_nothing_are_not_found_predictable(build_town):
    town = build_town(size=400, labelled=400)
    labels = town.labels.with_columns(pl.col("label").shuffle(seed=0))
    _, summary = moodgraph.stance(town.posts, labels, town.edges, return_summary=True)
    assert summary["targets"][0]["cross_validated"]["accuracy"] < 0.58


def test_real_italian_network(data):
    folder = data / "accounts" / "conref_italy"
    files = (folder / name for name in ("posts.parquet", "labels.csv", "edges.parquet"))
    _, summary = moodgraph.stance(*files, return_summary=True)
    assert summary["targets"][0]["cross_validated"]["macro_f1"] > 0.7

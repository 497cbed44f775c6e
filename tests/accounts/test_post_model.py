import numpy as np
import polars as pl
import pytest

import moodgraph
from moodgraph.accounts.data.dataset import load_dataset
from moodgraph.accounts.methods.auto import post_model
from moodgraph.errors import InputError
from moodgraph.io import Notices

LABELS = {"user0": "for", "user1": "against"}


@pytest.fixture(autouse=True)
def tiny_model(monkeypatch, tasks_model):
    monkeypatch.setattr(post_model, "as_model", lambda name: tasks_model)


def graph_of(texts, posts_each=1):
    posts = [(f"user{place // posts_each}", text) for place, text in enumerate(texts)]
    return load_dataset(posts, LABELS, None, Notices()).graph


def test_the_feeling_toward_a_target_tells_apart_accounts_that_use_other_words_than_the_labelled():
    labelled = ["i love acme", "i hate acme"] * 5
    posts = [(f"user{n}", text) for n, text in enumerate(labelled + ["acme is great", "acme is awful"] * 5)]
    labels = {f"user{n}": ["for", "against"][n % 2] for n in range(10)}
    scored = moodgraph.stance(posts, labels, target="acme").filter(pl.col("given_label").is_null())
    assert scored["prediction"].to_list() == ["for", "against"] * 5


def test_post_vectors_are_used_only_on_request(town):
    plain, read = (
        moodgraph.stance(town.posts, town.labels, town.edges, post_vectors=on) for on in (None, True)
    )
    assert town.accuracy(read) > 0.9
    assert not plain.equals(read)


def test_the_commonest_handle_with_the_targets_name_stands_for_it():
    graph = graph_of(["i love @TeamAcme", "i hate @teamacme", "i hate @acme_critic", "i love bolt"])
    feelings = post_model.model_views(graph, "Acme", False)["feelings"].rows[: graph.subjects]
    assert feelings.any(axis=1).tolist() == [True, True, False, False]
    assert feelings[0, 2] > 0 > feelings[1, 2]


def test_a_target_that_no_post_names_is_refused(town):
    with pytest.raises(InputError, match="No post names the target 'Acme'"):
        moodgraph.stance(town.posts, town.labels, target="Acme")


@pytest.mark.parametrize(("most", "each"), [(100, 4), (25, 2), (3, 1)])
def test_the_posts_that_are_read_are_bounded_and_shared_equally(monkeypatch, most, each):
    monkeypatch.setattr(post_model, "_MOST_POSTS", most)
    graph = graph_of([f"i love acme {number}" for number in range(60)], posts_each=6)
    assert np.bincount(graph.authors[post_model._chosen(graph, np.arange(60))]).tolist() == [each] * 10
    assert ("vectors" in post_model.model_views(graph, "acme", False)) == (most >= 10)
    assert list(post_model.model_views(graph, None, True)) == ["vectors"]

import hashlib
import hmac

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import moodgraph
from moodgraph.accounts.data.dataset import load_dataset
from moodgraph.accounts.data.seeds import parse_seed_tags
from moodgraph.accounts.methods.registry import prepare
from moodgraph.accounts.settings import METHODS, Settings
from moodgraph.errors import InputError
from moodgraph.io import Notices


def quick(posts, labels=None, edges=None, **options):
    return moodgraph.stance(posts, labels, edges, method="text-only", **options)


@pytest.fixture(scope="module")
def scored(town):
    return moodgraph.stance(town.posts, town.labels, town.edges)


def test_the_table_of_accounts(town, scored):
    shares = scored["p_against", "p_for"].to_numpy()
    assert scored.columns == [
        *["account", "target", "prediction", "confidence", "p_against", "p_for"],
        *["given_label", "posts", "neighbours"],
    ]
    assert scored["account"].to_list() == sorted(town.truth)
    np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-5)
    assert scored["prediction"].to_list() == [["against", "for"][best] for best in shares.argmax(axis=1)]
    assert scored.drop_nulls("given_label")["account", "prediction"].rows() == sorted(town.labels.rows())


def test_row_order_and_the_spelling_of_handles_change_nothing(town, scored):
    labels = town.labels.with_columns(account=" @" + pl.col("account").str.to_uppercase())
    edges = town.edges.with_columns(pl.col("source").str.to_titlecase(), target="@" + pl.col("target"))
    assert_frame_equal(moodgraph.stance(town.posts.reverse(), labels.reverse(), edges.reverse()), scored)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_a_clear_split_and_repeats_itself(build_town, method):
    town = build_town(size=80, labelled=38, telling=0.7, loyal=1)
    dataset = town.dataset()
    learner = prepare(method, dataset.graph, Settings())
    first, second = (learner(dataset.targets[0].known).logits for _ in range(2))
    truth = [town.truth[name] == "for" for name in dataset.names]
    assert np.mean(first.argmax(axis=1) == truth) > 0.85
    np.testing.assert_allclose(first, second, atol=1e-5)


def test_pandas_and_mappings_in_and_pandas_out(town):
    posts = pd.DataFrame(town.posts.to_dict(as_series=False))
    posts = posts.assign(created_at=pd.Timestamp("2024-01-31", tz="UTC"), split=posts["text"].str.split())
    found = quick(posts, dict(town.labels.rows()), town.edges.rows())
    expected = quick(town.posts, town.labels, town.edges)
    assert isinstance(found, pd.DataFrame)
    assert found["p_for"].tolist() == expected["p_for"].to_list()
    assert found["neighbours"].tolist() == expected["neighbours"].to_list()


def test_numeric_ids_match_their_digits_and_names_keep_their_case():
    posts = pl.DataFrame({"author": ["1542657904481796105", "7", "BoB"], "text": ["good", "bad", "good"]})
    labels = pd.DataFrame({"account": [1542657904481796105, 7], "label": [1, 0]})
    found = quick(posts, labels, label_map={1: "for", 0: "against"})
    assert found["account", "given_label"].rows() == [
        ("1542657904481796105", "for"),
        ("7", "against"),
        ("BoB", None),
    ]


def test_labels_may_name_by_handle_the_accounts_that_posts_name_by_id(town):
    posts = town.posts.with_columns(pl.col("author").str.slice(4), username="author")
    assert quick(posts, town.labels)["given_label"].count() == len(town.labels)


def test_each_target_has_its_own_rows_and_classes(town):
    other = town.labels.with_columns(
        pl.col("label").replace({"for": "no", "against": "yes"}), target=pl.lit("cars")
    )
    found = quick(town.posts, pl.concat([town.labels.with_columns(target=pl.lit("bikes")), other]))
    bikes, cars = found.partition_by("target")
    assert (bikes["target"][0], len(bikes), bikes["p_yes"].count()) == ("bikes", len(town.truth), 0)
    np.testing.assert_allclose(bikes["p_for"], cars["p_no"], atol=0.05)


def test_an_unmatched_label_is_reported_and_listed_and_a_blank_one_asks_for_a_prediction(town):
    labels = pl.concat([town.labels, pl.DataFrame({"account": ["Ghost", "hub"], "label": ["for", " "]})])
    with pytest.warns(UserWarning, match=r"match no account.*1 \('Ghost'\)"):
        found = moodgraph.stance(
            town.posts, labels, [("user1", "hub"), ("user3", "hub"), *town.edges[:, :2].rows()]
        )
    rows = found.filter(pl.col("posts") == 0)["account", "prediction", "given_label", "neighbours"].rows()
    assert rows == [("Ghost", "for", "for", 0), ("hub", "against", None, 2)]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([("user0", "for"), ("@USER0", "against"), ("user1", "for")], "'user0' has conflicting labels"),
        ([("user0", "for"), ("user1", "For")], "another stance"),
        ([("x", "for"), ("y", "against")], "No label matches"),
        ([("user0", None)], "holds no labels"),
        ([("user0", "for", "bikes"), ("user1", "against", None)], "'user1' has no target"),
        ([(f"user{n}", str(n)) for n in range(40)], "40 different labels"),
        (None, "`labels`, or with `seed_tags`"),
        (5, "Cannot read the labels"),
    ],
)
def test_faulty_labels_are_refused(town, labels, message):
    with pytest.raises(InputError, match=message):
        quick(town.posts, labels)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "gat"}, "`method` cannot be 'gat'"),
        ({"thetta": 1}, "no option 'thetta'"),
        ({"method": "agn-tsa", "theta": float("nan")}, "`theta` cannot be nan"),
        ({"theta": 1}, "`theta` has no effect on auto"),
        ({"method": "svm", "own_text": True}, "`own_text` has no effect on svm"),
        ({"method": "svm", "without": "second-layer"}, "`without` has no effect on svm"),
        ({"method": "text-only", "words": 9}, "`words` has no effect on text-only"),
        ({"method": "svm", "representation": "counts", "word_model": "cbow"}, "no effect on plain counts"),
        ({"method": "agn-tsa", "without": "layer"}, "`without` cannot be 'layer'"),
        ({"method": "agn-tsa", "without": ["directions"], "paper": True}, "not both"),
        ({"method": "graph-only"}, "no edges"),
        ({"method": "svm", "language": "xx"}, "language 'xx'"),
        ({"pseudonymise": "short"}, "short enough to guess"),
    ],
)
def test_faulty_options_are_refused(town, options, message):
    with pytest.raises(InputError, match=message):
        moodgraph.stance(town.posts, town.labels, **options)


@pytest.mark.parametrize("spelling", ["n/a", "?", "NA"])
def test_marks_for_no_label_are_reported_and_teach_nothing(town, spelling):
    labels = pl.concat([town.labels, pl.DataFrame({"account": ["user0", "user99"], "label": spelling})])
    with pytest.warns(UserWarning, match="count as having no label: 2"):
        assert_frame_equal(quick(town.posts, labels), quick(town.posts, town.labels))


def test_spellings_of_a_stance_are_one_stance(town):
    spellings = {"user0": "Favorável.", "user2": "favora\u0301vel", "user1": "against ."}
    tidy = town.labels.with_columns(pl.col("label").replace("for", "favorável"))
    typed = tidy.with_columns(label=pl.col("account").replace_strict(spellings, default=pl.col("label")))
    assert_frame_equal(quick(town.posts, typed), quick(town.posts, tidy))


def test_edges_that_match_no_account_are_reported_and_teach_nothing(town, scored):
    strays = pl.DataFrame({"source": ["11", "12"], "target": ["12", "13"], "relation": ["follow", "like"]})
    with pytest.warns(UserWarning, match="Edges that match no account.*: 2 of"):
        found, summary = moodgraph.stance(
            town.posts, town.labels, pl.concat([town.edges, strays]), return_summary=True
        )
    assert_frame_equal(found, scored)
    assert list(summary["targets"][0]["relation_weights"]) == ["follow"]


def test_a_path_through_several_strangers_is_kept(town):
    found = quick(town.posts, town.labels, [("user0", "hub"), ("hub", "far")], all_accounts=True)
    assert found.filter(pl.col("posts") == 0)["account", "neighbours"].rows() == [("far", 1), ("hub", 2)]


def test_ten_of_ten_right_is_no_certainty(build_town):
    town = build_town(labelled=10, telling=0.9)
    estimate = quick(town.posts, town.labels, return_summary=True)[1]["targets"][0]["cross_validated"]
    assert estimate["accuracy"] == 1
    assert all(0.6 < estimate["intervals"][name][0] < 0.8 for name in ("accuracy", "macro_f1"))


def test_methods_are_cross_validated_on_tables(town):
    posts = pd.DataFrame(town.posts.to_dict(as_series=False))
    found = moodgraph.cross_validate_stance(
        posts, town.labels, town.edges, method=["text-only", "graph-only"], folds=4
    )
    assert list(found.columns) == ["target", "method", "accounts", "accuracy", "precision", "recall", "f1"]
    assert found["method"].tolist() == ["text-only", "graph-only"]
    assert found["f1"].min() > 0.7


def test_a_network_without_any_text_is_enough(town):
    assert (
        town.accuracy(moodgraph.stance(town.posts.with_columns(text=pl.lit("")), town.labels, town.edges))
        > 0.9
    )


def test_seeds_come_from_an_accounts_own_clear_use_of_whole_tags():
    texts = {
        "ann": "#YES please",
        "bo": "#no thanks",
        "both": "#yes or #no",
        "longer": "#yesterday",
        "sharer": "RT @ann: #yes please",
    }
    dataset = load_dataset(
        list(texts.items()), None, None, Notices(), seed_tags=parse_seed_tags(["for=#yes against=no"])
    )
    given = dataset.targets[0].given
    assert (dataset.names.gather(given.rows).to_list(), given.truth.tolist()) == (["ann", "bo"], [1, 0])
    assert {"#yes", "#no", "#yesterday"} & set(dataset.graph.tokens.words) == {"#yesterday"}


def test_seed_tags_label_the_rest_and_are_called_weak(town):
    tags = pl.DataFrame({"author": town.labels["account"], "text": "#" + town.labels["label"]})
    with pytest.warns(UserWarning, match="weak"):
        found = moodgraph.stance(
            pl.concat([town.posts, tags]), edges=town.edges, seed_tags="for=#for against=#against"
        )
    assert town.accuracy(found) > 0.9
    assert found["confidence"].max() < 1


@pytest.mark.parametrize(
    "tags", ["#a", "for=#a", "for=#a against=#A", "for= against=#b", "for=#a against=#b"]
)
def test_faulty_seed_tags_are_refused(town, tags):
    with pytest.raises(InputError, match=r"(?i)seed.tag"):
        quick(town.posts, seed_tags=tags)


def test_options_of_a_labels_table_are_refused_with_seed_tags(town):
    with pytest.raises(InputError, match="`label_map` describes a table"):
        quick(town.posts, seed_tags="for=#a against=#b", label_map={"for": "yes"})


def test_pseudonyms_are_keyed_hashes_in_their_own_order(town):
    key = "a key of more than sixteen letters"
    found = quick(town.posts, town.labels, pseudonymise=key)
    names = {
        name: "a" + hmac.new(key.encode(), name.encode(), hashlib.sha256).hexdigest()[:20]
        for name in town.truth
    }
    expected = quick(town.posts, town.labels).with_columns(pl.col("account").replace(names)).sort("account")
    assert_frame_equal(found, expected)

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodgraph.features.paper.expansion import NeighbourIndex, unit_rows
from moodgraph.features.paper.graph_features import GraphFeatures
from moodgraph.text.vocabulary import Vocabulary

# A word's direction in degrees, and its polarity: 0 none, 1 negative, 2 positive.
WORDS = {
    "good": (0, 2),
    "great": (5, 2),
    "bad": (-12, 1),
    "#win": (15, 2),
    "awful": (-20, 1),
    "poor": (-30, 1),
    "bus": (90, 0),
    "train": (94, 0),
    "far": (200, 0),
}


def features(expansion, nodes, vectors="fasttext"):
    angles, polarity = np.array(list(WORDS.values())).T
    directions = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    rows = np.arange(1, len(WORDS) + 1)
    index = NeighbourIndex(
        rows, unit_rows(directions), unit_rows(directions[::-1]), polarity, 90 * (polarity > 0)
    )
    return GraphFeatures(Vocabulary(list(WORDS)), 16, True, index, None, expansion, vectors, nodes)


def graphs(made, *texts):
    """Each post's nodes, and its edges as pairs of words."""
    encoded = made.encode(pl.Series(texts))
    batch, found = encoded.batch(np.arange(len(texts))), []
    for words, kinds, edges in zip(
        *(batch[name][:, 0] for name in ("node_words", "node_kinds", "edges")), strict=True
    ):
        nodes = [encoded.tokens.words[word] for word in words[: np.count_nonzero(kinds)]]
        found.append((nodes, {(nodes[i], nodes[j]) for i, j in np.argwhere(edges)}))
    return found


def both_ways(*pairs):
    return {*pairs, *(pair[::-1] for pair in pairs)}


def test_ne_joins_the_nearest_words_to_the_posts_own_and_not_to_each_other():
    [(nodes, edges)] = graphs(features("ne", 2), "good unheard")
    assert nodes == ["good", "unheard", "great", "bad"]
    added = [(own, new) for own in nodes[:2] for new in nodes[2:]]
    assert edges == {("good", "unheard")} | both_ways(*added)


def test_words_that_point_away_are_never_added():
    assert graphs(features("ne", 100), "bus")[0][0] == ["bus", "train", "#win", "great"]


def test_sne_keeps_the_largest_polarity_group():
    assert graphs(features("sne", 5), "good")[0][0] == ["good", "bad", "awful", "poor"]


def test_sne_settles_a_tie_by_closeness():
    assert graphs(features("sne", 4), "good")[0][0] == ["good", "great", "#win"]


def test_relevant_follows_the_polarised_word_and_joins_it_alone():
    [(nodes, edges), (plain, _)] = graphs(features("relevant", 5), "bus good", "bus")
    assert nodes == ["bus", "good", "great", "#win"]
    assert edges == {("bus", "good")} | both_ways(("good", "great"), ("good", "#win"))
    assert plain == ["bus"]


def test_she_vectors_have_their_own_neighbours():
    assert graphs(features("ne", 1, "she"), "great")[0][0] == ["great", "bad"]


def test_an_added_hashtag_is_a_hashtag_node():
    batch = features("ne", 3).encode(pl.Series(["good"])).batch(np.array([0]))
    assert batch["node_kinds"].ravel().tolist() == [1, 1, 1, 2]


@pytest.mark.parametrize("expansion", ["ne", "sne", "relevant"])
def test_posts_without_known_words_stay_as_they_are(expansion):
    assert graphs(features(expansion, 5), "unheard", "the") == [(["unheard"], set()), ([], set())]


@given(
    st.lists(
        st.lists(st.sampled_from([*WORDS, "the", "unheard", "@a"]), min_size=1).map(" ".join), min_size=1
    ),
    st.sampled_from(["ne", "sne", "relevant"]),
)
def test_a_posts_graph_does_not_depend_on_its_company(texts, expansion):
    made = features(expansion, 4)
    assert graphs(made, *texts) == [graphs(made, text)[0] for text in texts]


def test_blocks_of_posts_agree():
    made, texts = features("relevant", 4), ["good bus", "the", "awful"]
    assert graphs(made, *texts * 150) == graphs(made, *texts) * 150

"""Graphs worked out by hand from the paper's eight relations."""

from itertools import product

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from moodgraph.features.batching import length_groups, windows
from moodgraph.features.graph import post_graphs
from moodgraph.features.words import WordFeatures
from moodgraph.text.vocabulary import Vocabulary


def graph(text):
    encoded = WordFeatures(Vocabulary([]), 8, graph=True).encode(pl.Series([text]))
    batch = {name: array[0, 0] for name, array in encoded.batch(np.array([0])).items()}
    nodes = [encoded.tokens.words[word] for word in batch["node_words"][batch["node_kinds"] > 0]]
    return nodes, sorted(f"{nodes[i]}>{nodes[j]}" for i, j in zip(*batch["edges"].nonzero(), strict=True))


def test_keywords_form_a_directed_chain_without_stop_words_but_with_negators():
    assert graph("The soup is not warm, 😞 http://example.org") == (
        ["soup", "not", "warm", "😞"],
        ["not>warm", "soup>not", "warm>😞"],
    )


def test_a_repeated_word_is_one_node():
    assert graph("rain sun rain rain wind") == (
        ["rain", "sun", "wind"],
        ["rain>sun", "rain>wind", "sun>rain"],
    )


def test_hashtag_relations():
    nodes, edges = graph("late #bus #rain again")
    assert nodes == ["late", "#bus", "#rain", "again"]
    kk, kh, hk, hh = (
        ["late>again"],
        ["late>#bus", "late>#rain"],
        ["#rain>again"],
        ["#bus>#rain", "#rain>#bus"],
    )
    assert edges == sorted(kk + kh + hk + hh)


def test_mention_relations():
    nodes, edges = graph("@ann thanks @bo lovely #cake")
    assert nodes == ["@user", "thanks", "@user", "lovely", "#cake"]
    kk, km, kh = ["thanks>lovely"], ["thanks>@user"], ["lovely>#cake"]
    mk, mm, hm = ["@user>thanks", "@user>lovely"], ["@user>@user"] * 2, ["@user>#cake", "#cake>@user"] * 2
    assert edges == sorted(kk + km + kh + mk + mm + hm)


def test_a_model_keeps_the_stop_words_that_it_was_trained_with():
    features = WordFeatures(Vocabulary([]), 8, graph=True)
    saved = features.files()
    again = WordFeatures.restore(features.settings(), saved)
    older = WordFeatures.restore(features.settings(), {"vocabulary.txt": saved["vocabulary.txt"]})
    assert again.kinds_of(["the", "porque", "sopa"]).tolist() == [0, 0, 1]
    assert older.kinds_of(["the", "porque", "sopa"]).tolist() == [0, 1, 1]


def test_a_post_of_stop_words_has_an_empty_graph():
    assert graph("it is.") == ([], [])


@given(st.lists(st.lists(st.integers(0, 7), min_size=6, max_size=6), min_size=1, max_size=4))
def test_graphs_in_a_batch_follow_the_rules_one_token_at_a_time(lines):
    kind_of = np.array([0, 0, 1, 1, 1, 2, 2, 3], np.int8)
    found = post_graphs(np.array(lines), kind_of[lines])
    for line, words, kinds, edges in zip(lines, *found, strict=True):
        nodes, expected, previous, keyword = [], set(), None, None
        for word in filter(kind_of.__getitem__, line):
            nodes += [word] * (word == 7 or word not in nodes)
            node = len(nodes) - 1 if word == 7 else nodes.index(word)
            expected |= {(previous, node), (keyword, node)}
            previous, keyword = node, node if kind_of[word] == 1 else keyword
        expected |= set(product(np.flatnonzero(kind_of[nodes] > 1), repeat=2))
        assert words[kinds > 0].tolist() == nodes
        assert set(zip(*edges.nonzero(), strict=True)) == {(a, b) for a, b in expected if a not in (None, b)}


def test_windows_cover_every_token_once():
    positions, mask = windows(np.array([0, 3]), np.array([3, 10]), 4)
    assert positions[1][mask[1]].tolist() == list(range(3, 13))
    assert positions[0][mask[0]].tolist() == [0, 1, 2] * 3


def test_a_long_post_does_not_pad_the_short_ones():
    sizes = np.array([5] * 50 + [5000] + [5] * 49)
    groups = list(length_groups(sizes, 2048))
    assert sorted(np.concatenate(groups)) == list(range(100))
    assert sum(len(group) * sizes[group].max() for group in groups) == sizes.sum()


def test_groups_without_padding_hold_posts_of_one_size():
    sizes = np.array([4, 5, 4, 4, 9, 5])
    assert [sizes[group].tolist() for group in length_groups(sizes, 10, most_padding=0)] == [
        [4, 4],
        [4],
        [5, 5],
        [9],
    ]

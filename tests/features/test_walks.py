import numpy as np
import polars as pl
import pytest

from moodgraph.features.graph import post_graphs
from moodgraph.features.paper.trigrams import Trigrams
from moodgraph.features.paper.walk_features import WalkFeatures, count_trigrams
from moodgraph.features.paper.walks import centrality, random_walks, transitions
from moodgraph.text.vocabulary import Vocabulary

CORPUS = ["cold tea late bus wet shoes long day"] * 3 + ["#tag late bus @a wet shoes cold tea"] * 2


def graph(words, kinds):
    return post_graphs(np.array([words]), np.array([kinds], np.int8))


def walks_of(*texts):
    vocabulary = Vocabulary(CORPUS[0].split())
    features = WalkFeatures(vocabulary, 16, False, count_trigrams(pl.Series(CORPUS), vocabulary))
    encoded = features.encode(pl.Series(texts))
    batch, words = encoded.batch(np.arange(len(texts))), np.array(encoded.tokens.words)
    return [
        [" ".join(words[walk[mask]]) for walk, mask in zip(walks, masks, strict=True)]
        for walks, masks in zip(batch["walk_words"][:, 0], batch["walk_mask"][:, 0], strict=True)
    ]


def test_a_layer_with_more_edges_holds_the_walker_more():
    # Keywords 0 → 1 → 2, and 1 → tag → 2: the keywords' smoothed share of inner edges is 3/4.
    moves = transitions(graph([0, 1, 9, 2], [1, 1, 2, 1]))[0]
    assert moves[1].tolist() == pytest.approx([0, 0, 0.25, 0.75])
    assert moves.sum(axis=1).tolist() == pytest.approx([1, 1, 1, 0])


def test_the_hub_is_most_central():
    star = graph([1, 0, 2, 0, 3, 0], [1] * 6)
    scores = centrality(star, transitions(star))[0]
    assert scores.argmax() == 1 and scores.sum() == pytest.approx(1)


def test_walks_follow_edges_and_never_step_straight_back():
    made = graph([0, 7, 1, 8, 2, 0, 9], [1, 2, 1, 3, 1, 1, 2])
    walks = [walk[walk >= 0] for walk in random_walks(made, np.array([5], np.uint64))[0]]
    assert [walk[0] for walk in walks] == np.arange(6).repeat(5).tolist()
    assert all(made.edges[0, walk[:-1], walk[1:]].all() and (walk[2:] != walk[:-2]).all() for walk in walks)
    assert len({tuple(walk) for walk in walks[:5]}) > 1


def test_steps_are_drawn_by_edges_and_centrality():
    made = post_graphs(np.tile([0, 1, 9, 2], (2000, 1)), np.tile(np.int8([1, 1, 2, 1]), (2000, 1)))
    seeds = np.random.default_rng(0).integers(1 << 40, size=2000, dtype=np.uint64)
    moves = transitions(made)
    odds = 0.7 * moves[0, 1, 2:] + 0.3 * centrality(made, moves)[0, 2:]
    assert (random_walks(made, seeds)[:, 5:10, 1] == 2).mean() == pytest.approx(
        odds[0] / odds.sum(), abs=0.015
    )


def test_a_seen_order_is_likelier_and_an_unseen_word_costs_most():
    model = Trigrams.count(np.tile([4, 5, 6], 10), np.tile([0, 1, 2], 10))
    seen, swapped, unseen = (
        model.log_likelihoods(np.array(line), np.arange(3)).sum()
        for line in ([4, 5, 6], [4, 6, 5], [4, 9, 5])
    )
    assert 0 > seen > swapped > unseen > -np.inf


def test_a_chain_gives_its_different_long_endings():
    assert sorted(walks_of("the cold tea, late bus, wet shoes, long day")[0]) == [
        "cold tea late bus wet shoes long day",
        "late bus wet shoes long day",
        "tea late bus wet shoes long day",
    ]


def test_the_text_stands_in_for_missing_walks():
    assert walks_of("a late bus") == [["a late bus"] * 3]


def test_a_post_takes_the_same_walks_in_any_company():
    text = "#a cold tea @b late #c bus wet cold shoes #d day"
    assert walks_of("wet " * 300, "", text, "#e #f day")[2] == walks_of(text)[0]

import sys

import numpy as np
import pytest

from moodgraph.errors import InputError
from moodgraph.features.paper.dependency import head_offsets, load_parser, tree_graphs
from moodgraph.text.tokens import Tokens


def test_a_tree_keeps_stop_words_and_drops_heads_outside_its_window():
    words, kinds = np.array([[7, 8, 9, 5, 0]]), np.array([[0, 1, 2, 1, 0]], np.int8)
    graph = tree_graphs(words, kinds, np.array([[1, 0, -1, 1, -3]]), np.arange(5)[None] < 4)
    assert graph.kinds.tolist() == [[1, 1, 2, 1, 0]]
    assert np.argwhere(graph.edges[0]).tolist() == [[0, 1], [1, 0], [1, 2], [2, 1]]


def test_tokens_point_to_their_heads():
    pytest.importorskip("en_core_web_sm", reason="needs spaCy and its English pipeline")
    tokens = Tokens.from_lists([["she", "loves", "the", "film"], [], ["wow"]])
    assert head_offsets(tokens, "en_core_web_sm").tolist() == [1, 0, 1, -2, 0]


def test_a_missing_pipeline_is_named():
    pytest.importorskip("spacy", reason="needs spaCy")
    with pytest.raises(InputError, match="no_such_pipeline"):
        load_parser("no_such_pipeline")


def test_without_spacy_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(InputError, match=r"\[parse\]"):
        load_parser("another_pipeline")

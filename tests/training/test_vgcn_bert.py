import math

import numpy as np
import pytest
import torch

from moodgraph.nets.vgcn import VgcnView
from moodgraph.training.methods.vocabulary_graph import strongest_edges, vocabulary_graph

POSTS = [[0, 1, 4], [0, 1, 4], [0, 1, 1, 4], [2, 3, 4], [2, 3, 4], [2, 4], [0, 3, 4]]


@pytest.fixture
def graph():
    return vocabulary_graph(np.concatenate(POSTS), np.array([len(post) for post in POSTS]), 5)


def test_edges_are_npmi_above_the_threshold(graph):
    def npmi(both, first, second, windows=8):
        return math.log(both * windows / (first * second)) / -math.log(both / windows)

    expected = np.eye(5)
    expected[0, 1] = expected[1, 0] = npmi(3, 4, 3)
    expected[2, 3] = expected[3, 2] = npmi(2, 3, 3)
    assert npmi(4, 4, 7) < 0.2  # piece 4 goes with everything, and so with nothing
    scale = expected.sum(axis=1) ** -0.5
    np.testing.assert_allclose(graph.toarray(), scale[:, None] * expected * scale)


def test_the_heaviest_edges_are_kept(graph):
    neighbours, weights = strongest_edges(graph, 1)
    assert neighbours.ravel().tolist() == [0, 1, 2, 3, 4]
    np.testing.assert_allclose(weights.ravel(), graph.diagonal(), rtol=1e-6)


def test_gathered_rows_equal_the_papers_full_product(graph):
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    view = VgcnView({"model_type": "bert", "vocab_size": 5, **sizes}, nodes=5, degree=3, tokens=2)
    view.neighbours, view.shares = map(torch.tensor, strongest_edges(graph, 3))
    pieces, embeddings = torch.tensor([[3, 0, 3]]), torch.randn(1, 3, 8)
    slots = torch.zeros(5, 8).index_add(0, pieces[0], embeddings[0])
    full = slots.T @ torch.tensor(graph.toarray()).float() @ view.table.weight @ view.project.weight.T
    torch.testing.assert_close(view.graph_tokens(pieces, embeddings)[0], full.T)

"""Random walks on post graphs, biased by MultiRank centrality, for T+MLN."""

import numpy as np
from numpy.typing import NDArray

from moodgraph.arrays import Flags, Floats, Ints
from moodgraph.features.graph import Graphs, Kind

STEPS = 30
WALKS_PER_NODE = 5
_FOLLOW = 0.7  # the weight of the edges, against that of centrality
_ROUNDS = 20  # 0.7²⁰ is under a thousandth; a fixed number keeps a graph's result apart from its batch


def _shares(weights: Floats) -> Floats:
    shares: Floats = weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-30)
    return shares


def _layers(graphs: Graphs) -> tuple[Floats, Flags]:
    """[graphs, nodes, layers], 1 for a node's own; and which edges stay within a layer."""
    member = graphs.kinds[..., None] == np.array([Kind.KEYWORD, Kind.HASHTAG, Kind.MENTION])
    return member.astype(np.float64), graphs.kinds[:, :, None] == graphs.kinds[:, None]


def transitions(graphs: Graphs) -> Floats:
    """An edge weighs δ within its layer and (1 − δ) / (L − 1) across; δ is its layer's share of edges."""
    member, inner = _layers(graphs)
    inner_edges: Floats = (graphs.edges & inner).sum(axis=2)[:, None] @ member
    # Smoothed, or a layer that holds all the inner edges could never be left.
    delta = member @ _shares(inner_edges + member.max(axis=1, keepdims=True)).transpose(0, 2, 1)
    others = np.maximum(member.any(axis=1).sum(axis=1) - 1, 1)[:, None, None]
    return _shares(np.where(inner, delta, (1 - delta) / others) * graphs.edges)


def centrality(graphs: Graphs, moves: Floats) -> Floats:
    """MultiRank: each node's score times its layer's. A graph's values sum to 1."""
    member, inner = _layers(graphs)
    crossing = graphs.edges & ~inner
    by_layer = _shares(member.transpose(0, 2, 1) * (1 + crossing.sum(axis=1) + crossing.sum(axis=2))[:, None])
    nodes = even = _shares(member.sum(axis=2))
    layer_of_node = even
    for _ in range(_ROUNDS):
        arriving = ((nodes * layer_of_node)[:, None] @ moves)[:, 0]
        nodes = _shares(_FOLLOW * _shares(arriving) + (1 - _FOLLOW) * even)
        layers = _shares((by_layer @ nodes[..., None] ** 0.4)[..., 0])
        layer_of_node = (member @ layers[..., None])[..., 0]
    return _shares(nodes * layer_of_node)


def _uniform(counters: NDArray[np.uint64]) -> Floats:
    """SplitMix64, as numbers from 0 to under 1."""
    mixed = counters * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed >> np.uint64(11)) / 2.0**53


def random_walks(graphs: Graphs, seeds: NDArray[np.uint64]) -> Ints:
    """[graphs, nodes × `WALKS_PER_NODE`, `STEPS`] nodes, then -1. A walk never steps straight back."""
    moves = transitions(graphs)
    odds = _FOLLOW * moves + (1 - _FOLLOW) * centrality(graphs, moves)[:, None] * graphs.edges
    walks = np.full((len(seeds), graphs.kinds.shape[1] * WALKS_PER_NODE, STEPS), -1, np.int16)
    graph, walk = (graphs.kinds > 0).repeat(WALKS_PER_NODE, axis=1).nonzero()
    here = before = walk // WALKS_PER_NODE
    for step in range(STEPS):
        walks[graph, walk, step] = here
        ahead = odds[graph, here]
        ahead[np.arange(len(here)), before] = 0
        bounds = ahead.cumsum(axis=1)
        draws = _uniform(seeds[graph] + (walk * STEPS + step).astype(np.uint64)) * bounds[:, -1]
        live = bounds[:, -1] > 0
        graph, walk, before, here = (
            graph[live],
            walk[live],
            here[live],
            (bounds <= draws[:, None]).sum(1)[live],
        )
        if not len(graph):
            break
    return walks

"""VGCN-BERT's graph over the vocabulary, by normalised pointwise mutual information."""

import numpy as np
from scipy import sparse

from moodgraph.arrays import Floats, Ints

_WINDOW = 20
_THRESHOLD = 0.2
_LEAST_WINDOWS = 2  # one meeting of two rare pieces would give the strongest edge of all


def vocabulary_graph(ids: Ints, lengths: Ints, nodes: int) -> sparse.csr_array:
    """D^-½ A D^-½, where A has a unit diagonal and NPMI above the threshold. Windows do not overlap."""
    places = np.arange(len(ids)) - np.repeat(lengths.cumsum() - lengths, lengths)
    window = (places % _WINDOW == 0).cumsum() - 1
    occurs = sparse.csr_array((np.ones(len(ids), bool), (window, ids)), (window[-1] + 1, nodes)).astype(
        np.int32
    )
    together, total = (occurs.T @ occurs).tocoo(), occurs.shape[0] + 1  # +1 keeps every share under 1
    joint, alone = together.data / total, together.diagonal() / total
    npmi = np.log(joint / (alone[together.row] * alone[together.col])) / -np.log(joint)
    kept = (npmi > _THRESHOLD) & (together.data >= _LEAST_WINDOWS) & (together.row != together.col)
    graph = sparse.csr_array((npmi[kept], (together.row[kept], together.col[kept])), (nodes, nodes))
    graph += sparse.eye_array(nodes)
    scale = sparse.diags_array(graph.sum(axis=1) ** -0.5)
    return (scale @ graph @ scale).tocsr()


def strongest_edges(graph: sparse.csr_array, degree: int) -> tuple[Ints, Floats]:
    """[nodes, degree] twice: each node's heaviest neighbours, and their weights, then zeros."""
    edges = graph.tocoo()
    order = np.lexsort((-edges.data, edges.row))
    rank = np.arange(len(order)) - graph.indptr[edges.row[order]]
    kept, shape = order[rank < degree], (graph.shape[0], degree)
    neighbours, weights = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
    slots = edges.row[kept], rank[rank < degree]
    neighbours[slots], weights[slots] = edges.col[kept], edges.data[kept]
    return neighbours, weights

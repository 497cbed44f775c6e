"""Passing scores along edges, and finding out which relations are worth passing them along."""

import numpy as np

from moodgraph.accounts.data.matrices import Sparse, divide_rows, with_values
from moodgraph.arrays import Floats

_STEPS = 6
_CARRIED = 0.8


def neighbour_mean(links: Sparse, scores: Floats, voters: Floats | None = None) -> Floats:
    """The mean over the neighbours that are `voters`, drawn towards 0 where those are few."""
    votes = links @ (np.ones(len(scores), np.float32) if voters is None else voters)
    total: Floats = links @ scores.reshape(len(scores), -1)
    total /= votes[:, None] + 0.5
    return total.reshape(scores.shape)


def propagate_labels(links: Sparse, labels: Floats) -> Floats:
    """Label spreading (Zhou et al., "Learning with Local and Global Consistency"), as directions."""
    root = np.sqrt(links.sum(axis=1) + 1)
    steps = divide_rows(with_values(links, links.data / root[links.indices]), root / _CARRIED)
    spread = start = labels.reshape(len(labels), -1)
    for _ in range(_STEPS):
        spread = steps @ spread
        spread += start
    reached = spread.reshape(labels.shape)
    directions: Floats = reached / (np.abs(reached).sum(axis=2, keepdims=True) + 1e-3)
    return directions


def _agreement(own: Floats, others: Floats) -> tuple[float, float]:
    """The cosine between accounts' scores and what reaches them, and the size that chance gives it."""
    both = own.any(axis=1) & (np.abs(others) > 1e-4).any(axis=1)
    if both.sum() < 2:
        return 0.0, 1.0
    products = (own[both] * others[both]).sum(axis=1, dtype=np.float64)
    size = float(np.linalg.norm(own[both]) * np.linalg.norm(others[both]))
    return float(products.sum()) / size, float(np.linalg.norm(products)) / size


def weigh_relations(relations: dict[str, Sparse], scores: Floats) -> dict[str, float]:
    """Weights up to 1: how well the scores of accounts agree over one hop or two, beyond chance.

    A relation that too few scored accounts have to judge it by keeps the benefit of the doubt.
    """
    merit = {}
    for name, edges in relations.items():
        links = edges + edges.T
        damping = 1 / np.sqrt(np.maximum(links.sum(axis=1), 1))[:, None]
        near = links @ scores * damping
        echo = with_values(links, links.data**2) @ damping * scores
        far = (links @ near - echo) * damping
        agreement, doubt = max(_agreement(scores, near), _agreement(scores, far))
        merit[name] = max(agreement, 0) + min(doubt, 0.3) / 2
    best = max(merit.values(), default=1.0)
    return {name: value / best for name, value in merit.items()}

"""How much a term says about a post, from its spread over the training posts. Labels play no part."""

from collections.abc import Callable, Sequence

import numpy as np

from moodgraph.arrays import Floats
from moodgraph.features.term_counts import TermMatrix

Weighting = Callable[[Sequence[TermMatrix], int], Floats]


def _totals(counts: Sequence[TermMatrix], terms: int, of: Callable[[Floats], Floats]) -> Floats:
    totals: Floats = np.zeros(terms)
    for chunk in counts:
        totals += np.bincount(chunk.terms, of(chunk.values), terms)
    return totals


def entropy_weights(counts: Sequence[TermMatrix], terms: int) -> Floats:
    """1 + Σ p·log p / log(N + 1), where p is a post's share of the term's uses and N the number of posts."""
    posts = sum(len(chunk.lengths) for chunk in counts)
    uses = _totals(counts, terms, lambda count: count)
    negative_entropy = _totals(counts, terms, lambda count: count * np.log(count)) / uses - np.log(uses)
    weights: Floats = 1 + negative_entropy / np.log(posts + 1)
    return weights


def idf_weights(counts: Sequence[TermMatrix], terms: int) -> Floats:
    """1 + log((N + 1) / (n + 1)), for a term in n of N posts."""
    posts = sum(len(chunk.lengths) for chunk in counts)
    weights: Floats = 1 + np.log((posts + 1) / (_totals(counts, terms, np.ones_like) + 1))
    return weights

"""Ways of describing an account by a row of numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from moodgraph.accounts.data.graph import AccountGraph
from moodgraph.accounts.data.matrices import Sparse, divide_rows, side_by_side, tf_idf, with_self
from moodgraph.arrays import Floats, Ints
from moodgraph.stats.subspace import leading_axes, orthonormal

_COMPONENTS = 24
_SPARE_COMPONENTS = 8
_PASSES = 3
_ACCOUNTS_FOR_TOPICS = 30_000
_SKETCH = 32


@dataclass(frozen=True)
class View:
    """A matrix with a row for each account. With `behind` it is `rows @ behind`, never multiplied out."""

    rows: Any
    behind: Sparse | None = None

    @property
    def width(self) -> int:
        return int((self.rows if self.behind is None else self.behind).shape[1])

    def take(self, accounts: Ints) -> "View":
        rows = self.rows[accounts]
        if self.behind is None:
            return View(rows)
        reached = np.flatnonzero(np.bincount(rows.indices, minlength=rows.shape[1]))
        return View(rows[:, reached], self.behind[reached])

    def times(self, weights: Floats) -> Floats:
        product: Floats = self.rows @ (weights if self.behind is None else self.behind @ weights)
        return product

    def transposed_times(self, values: Floats) -> Floats:
        product: Floats = self.rows.T @ values
        return product if self.behind is None else self.behind.T @ product


def _noise(rows: int, columns: int, seed: int) -> Floats:
    return np.random.default_rng(seed).standard_normal((rows, columns), np.float32)


def main_components(view: View, seed: int, sample: int | None = None) -> View:
    """Each account's direction in a randomised truncated SVD, whose axes may come from a `sample` of rows."""
    fitted, size = view, view.rows.shape[0]
    if sample is not None and size > sample:
        filled = np.flatnonzero(np.diff(view.rows.indptr))
        fitted = view.take(np.sort(np.random.default_rng(seed).permutation(filled)[:sample]))
    axes = leading_axes(
        lambda axes: fitted.transposed_times(orthonormal(fitted.times(axes))),
        view.width,
        _COMPONENTS + _SPARE_COMPONENTS,
        _PASSES,
        seed,
    )
    places = view.times(np.ascontiguousarray(axes[:, :_COMPONENTS]))
    return View(places / np.maximum(np.linalg.norm(places, axis=1, keepdims=True), 1e-9))


def text_views(graph: AccountGraph, seed: int) -> dict[str, View]:
    words = View(tf_idf(graph.words))
    tags = np.flatnonzero([word.startswith("#") for word in graph.tokens.words])
    return {
        "words": words,
        "phrases": View(tf_idf(side_by_side([graph.words, graph.word_pairs()]))),
        "hashtags": View(tf_idf(graph.words[:, tags])),
        "topics": main_components(words, seed, _ACCOUNTS_FOR_TOPICS),
    }


def graph_views(links: Sparse, relations: list[Sparse], words: Sparse, seed: int) -> dict[str, View]:
    """Two accounts that link to a third share a column, so these reach through accounts without posts."""
    neighbours = View(tf_idf(with_self(links)))
    lengths = np.linalg.norm(links @ (words @ _noise(words.shape[1], _SKETCH, seed)), axis=1) / _SKETCH**0.5
    heard = View(divide_rows(links, lengths), words)
    directed = [with_self(edges) for edges in relations] + [edges.T.tocsr() for edges in relations]
    return {
        "neighbours": neighbours,
        "ties": View(tf_idf(side_by_side(directed))),
        "community": main_components(neighbours, seed),
        "neighbours' words": heard,
        "neighbours' topics": main_components(heard, seed, _ACCOUNTS_FOR_TOPICS),
    }

"""Clusters of vectors that point the same way."""

import numpy as np

from moodgraph.arrays import Floats

_NEIGHBOURS, _POSTS_PER_NEIGHBOUR = 15, 4
_SMOOTHING_ROUNDS, _STARTS, _MOST_ROUNDS = 2, 10, 40
_DIRECTIONS = 40
_BLOCK = 500  # rows of similarities at a time


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return scaled


def main_directions(vectors: Floats) -> Floats:
    """Centred vectors, along their first principal components."""
    vectors = unit(np.nan_to_num(vectors))
    vectors = unit(vectors - vectors.mean(axis=0))
    reduced: Floats = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -_DIRECTIONS:]
    return reduced


def _smoothed(vectors: Floats, neighbours: int) -> Floats:
    """Each vector averaged with its nearest, which keeps their subject and drops a post's own wording."""
    nearest = np.vstack(
        [
            np.argpartition(-vectors[start : start + _BLOCK] @ vectors.T, neighbours - 1)[
                :, :neighbours
            ].copy()
            for start in range(0, len(vectors), _BLOCK)
        ]
    )
    # A post that is near to everything counts for less.
    weights = ((neighbours + np.bincount(nearest.ravel(), minlength=len(vectors))) ** -0.5).astype(np.float32)
    for _ in range(_SMOOTHING_ROUNDS):
        weighted = vectors * weights[:, None]
        sums = np.zeros_like(weighted)
        for column in nearest.T:
            sums += weighted[column]
            np.add.at(sums, column, weighted)
        vectors = unit(sums)
    return vectors


def _k_means(vectors: Floats, count: int, random: np.random.Generator) -> Floats:
    """The centres, from a start whose points are drawn to be far apart ("k-means++")."""
    centres = vectors[[random.integers(len(vectors))]]
    while len(centres) < count:
        distances = np.maximum(1 - (vectors @ centres.T).max(axis=1), 1e-9).astype(np.float64)
        centres = np.vstack([centres, vectors[random.choice(len(vectors), p=distances / distances.sum())]])
    for _ in range(_MOST_ROUNDS):
        members = np.eye(count, dtype=vectors.dtype)[(vectors @ centres.T).argmax(axis=1)]
        former, centres = centres, unit(members.T @ vectors)
        if np.array_equal(former, centres):
            break
    return centres


def cluster_similarities(vectors: Floats, count: int, seed: int = 0) -> Floats:
    """[vectors, count]: the cosine between each vector and each cluster's centre."""
    vectors = unit(vectors.astype(np.float32))
    neighbours = min(_NEIGHBOURS, max(len(vectors) // (count * _POSTS_PER_NEIGHBOUR), 1))
    vectors, random = (
        _smoothed(unit(vectors - vectors.mean(axis=0)), neighbours),
        np.random.default_rng(seed),
    )
    tries = (vectors @ _k_means(vectors, count, random).T for _ in range(_STARTS))
    return max(tries, key=lambda similarities: float(similarities.max(axis=1).sum()))

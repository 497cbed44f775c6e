"""Node expansion: add to a post's graph the words that are nearest to its own."""

import io
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from moodgraph.arrays import Floats, Ints
from moodgraph.features.graph import Graphs

EXPANSIONS = ("none", "ne", "sne", "relevant")
SPACES = ("fasttext", "she")
MOST_NODES = 100
MOST_WORDS = 1 << 14
UNPOLARISED = 0  # the polarity of words that lean to no class
_LENGTH = 127
_BLOCK = 128  # posts that are compared with the index at once


def unit_rows(vectors: Floats) -> NDArray[np.int8]:
    """Rows of one length in whole numbers. Their products are exact, so no batch can change a ranking."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    rounded: NDArray[np.int8] = np.rint(vectors * (_LENGTH / np.maximum(lengths, 1e-9))).astype(np.int8)
    return rounded


class Additions(NamedTuple):
    """[posts, nodes] twice: the words to add, then -1; and the one word that each joins, or -1 for all."""

    words: Ints
    anchors: Ints


@dataclass(frozen=True)
class NeighbourIndex:
    """The words that expansion knows, with an entry for each."""

    rows: Ints  # in the vocabulary
    fasttext: Ints  # unit rows
    she: Ints
    polarity: Ints  # SHE's group
    strength: Ints  # SHE's percentage that the word is polarised

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        for field in fields(self):
            np.save(buffer, getattr(self, field.name))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        buffer = io.BytesIO(content)
        return cls(*(np.load(buffer) for _ in fields(cls)))

    def expand(
        self, posts: Ints, entries: Ints, count: int, method: str, space: str, nodes: int
    ) -> Additions:
        """Entries for `count` posts, whose known words are `entries`; `posts`, rising, says whose."""
        vectors = getattr(self, space).astype(np.float32)
        nodes = min(nodes, len(vectors))
        added = Additions(*np.full((2, count, nodes), -1, np.int32))
        if method == "relevant":
            polarised = self.polarity[entries] != UNPOLARISED
            posts, entries = posts[polarised], entries[polarised]
        present, starts = np.unique(posts, return_index=True)
        bounds = np.append(starts, len(posts))
        for first in range(0, len(present), _BLOCK):
            block = present[first : first + _BLOCK]
            span = slice(bounds[first], bounds[first + len(block)])
            own = _Own(np.searchsorted(block, posts[span]), entries[span], len(block))
            if method == "relevant":
                added.words[block], added.anchors[block] = self._relevant(own, vectors, nodes)
                continue
            words, closeness = _nearest(own.total(vectors[own.entries]), vectors, own, nodes)
            added.words[block] = self._largest_group(words, closeness) if method == "sne" else words
        return added

    def _largest_group(self, words: Ints, closeness: Ints) -> Ints:
        """Keep each post's commonest polarity; of equally common ones, the closest."""
        groups = self.polarity[words]
        alike = (groups[:, :, None] == groups[:, None]) & (words >= 0)[:, None]
        weight = (alike * ((1 << 32) + closeness[:, None].astype(np.int64))).sum(axis=2)
        largest = np.take_along_axis(groups, weight.argmax(axis=1)[:, None], axis=1)
        return np.where(groups == largest, words, -1)

    def _relevant(self, own: "_Own", vectors: Floats, nodes: int) -> Additions:
        """Words near the post's polarised words, each joined to the nearest of those that leans its way."""
        strengths = self.strength[own.entries].astype(np.float32)
        words, _ = _nearest(own.total(vectors[own.entries] * strengths[:, None]), vectors, own, nodes)
        candidates = words[own.posts]
        closeness = np.einsum("td,tnd->tn", vectors[own.entries], vectors[candidates]).astype(np.int64)
        agrees = (self.polarity[candidates] == self.polarity[own.entries][:, None]) & (closeness > 0)
        best = np.zeros(words.shape, np.int64)
        np.maximum.at(best, own.posts, agrees * (closeness * MOST_WORDS + own.entries[:, None]))
        kept = (best > 0) & (words >= 0)
        # At most two for each polarised word, so that the post's own words keep their say.
        kept &= kept.cumsum(axis=1) <= 2 * np.bincount(own.posts)[:, None]
        return Additions(np.where(kept, words, -1), np.where(kept, best % MOST_WORDS, -1))


class _Own(NamedTuple):
    """The words of a block of posts, each of which has some."""

    posts: Ints
    entries: Ints
    size: int

    def total(self, vectors: Floats) -> Floats:
        starts = np.searchsorted(self.posts, np.arange(self.size))
        return np.add.reduceat(vectors, starts, dtype=np.float64)


def _nearest(queries: Floats, vectors: Floats, own: _Own, nodes: int) -> tuple[Ints, Ints]:
    """The entries nearest by cosine that a post lacks, nearest first, and their products with its query."""
    keys = (unit_rows(queries).astype(np.float32) @ vectors.T).astype(np.int32)
    # One number holds the product and the entry, so a tie goes to the commoner word.
    keys *= -MOST_WORDS
    keys += np.arange(len(vectors), dtype=np.int32)
    keys[own.posts, own.entries] = 0
    keys.partition(nodes - 1, axis=1)
    best = np.sort(keys[:, :nodes], axis=1)
    return np.where(best < 0, best % MOST_WORDS, -1), -(best // MOST_WORDS)


def with_additions(graphs: Graphs, added: Additions, kinds: Ints) -> Graphs:
    """Put each graph's added words after its own nodes, joined both ways to those but not to each other."""
    own = graphs.kinds > 0
    anchors = added.anchors[..., None]
    links = (
        own[:, None] & (added.words >= 0)[..., None] & ((anchors < 0) | (anchors == graphs.words[:, None]))
    )
    joined = links.any(axis=2)
    places = own.sum(axis=1, keepdims=True) + joined.cumsum(axis=1) - 1
    extra = max(int(places.max()) + 1 - own.shape[1], 0)

    def widened(array: NDArray[Any]) -> NDArray[Any]:
        return np.pad(array, [(0, 0)] + [(0, extra)] * (array.ndim - 1))

    wider = Graphs(*map(widened, graphs))
    slots = joined.nonzero()[0], places[joined]
    wider.words[slots], wider.kinds[slots] = added.words[joined], kinds[added.words[joined]]
    graph, addition, node = links.nonzero()
    place = places[graph, addition]
    wider.edges[graph, place, node] = wider.edges[graph, node, place] = True
    return wider

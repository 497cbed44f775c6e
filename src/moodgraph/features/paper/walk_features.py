"""Posts as their words and the three likeliest walks on their graphs, for T+MLN."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from moodgraph.arrays import Batch, Flags, Ints, run_sums, runs
from moodgraph.features.batching import length_groups
from moodgraph.features.graph import Kind, graph_stop_words, kinds_of, post_graphs
from moodgraph.features.paper.trigrams import Trigrams
from moodgraph.features.paper.walks import STEPS, random_walks
from moodgraph.features.words import WINDOW, EncodedWords, WordFeatures
from moodgraph.text.tokens import Tokens, split
from moodgraph.text.vocabulary import Vocabulary

WALKS = 3
_SHORTEST = 6
_TRIGRAM_FILE = "trigrams.bin"


def _numbers(tokens: Tokens, kinds: Ints, vocabulary: Vocabulary) -> Ints:
    """Each word's number in the trigram model: tags and unknown words are just their kind."""
    rows = vocabulary.rows_of(tokens.words).astype(np.int64)
    return np.where((kinds == Kind.KEYWORD) & (rows > 0), rows + max(Kind), kinds)


def count_trigrams(texts: pl.Series, vocabulary: Vocabulary) -> Trigrams:
    """Over the tokens that are nodes, since walks hold no others."""
    tokens = vocabulary.read(split(texts))
    kinds = kinds_of(tokens.words, graph_stop_words())
    is_node = kinds[tokens.ids] > 0
    lengths = run_sums(is_node, tokens.lengths)
    places = runs(np.zeros_like(lengths), lengths)
    return Trigrams.count(_numbers(tokens, kinds, vocabulary)[tokens.ids[is_node]], places)


def _likeliest(walks: Ints, numbers: Ints, trigrams: Trigrams) -> Ints:
    """[posts, `WALKS`, `STEPS`]: the different long walks with the best likelihood per word, then -1."""
    post, walk, place = ((walks >= 0) & (walks[..., _SHORTEST - 1 : _SHORTEST] >= 0)).nonzero()
    logs = np.zeros(walks.shape)
    logs[post, walk, place] = trigrams.log_likelihoods(numbers[walks[post, walk, place]], place)
    lengths = (walks >= 0).sum(axis=2)
    scores = np.where(lengths >= _SHORTEST, logs.sum(axis=2) / np.maximum(lengths, 1), -np.inf)
    posts, chosen = np.arange(len(walks)), []
    for _ in range(WALKS):
        best = scores.argmax(axis=1)
        chosen.append(np.where(np.isfinite(scores[posts, best])[:, None], walks[posts, best], -1))
        scores[(walks == chosen[-1][:, None]).all(axis=2)] = -np.inf
    return np.stack(chosen, axis=1)


class EncodedWalks(EncodedWords):
    """Batches add `walk_words` and `walk_mask`, [posts, windows, `WALKS`, steps].

    Walks come from a post's first `WINDOW` tokens. The text itself stands in for a walk that is missing.
    """

    def __init__(self, typed: Tokens, features: "WalkFeatures") -> None:
        super().__init__(typed, tokens := features.vocabulary.read(typed), features)
        kinds = features.kinds_of(tokens.words)
        numbers = _numbers(tokens, kinds, features.vocabulary)
        hashes = np.array([zlib.crc32(word.encode()) for word in tokens.words], np.uint64)
        self._walks = np.full((len(self.sizes), WALKS, STEPS), -1, np.int32)
        readable = np.flatnonzero(self.sizes)
        for group in length_groups(np.minimum(self.sizes[readable], WINDOW), 4096):
            words, mask = self._openings(rows := readable[group])
            graphs = post_graphs(words, kinds[words] * mask)
            # The seed is the text's own, so a post takes the same walks in any company.
            nodes = random_walks(graphs, (hashes[words] * mask).sum(axis=1))
            walks = np.where(nodes >= 0, graphs.words[np.arange(len(rows))[:, None, None], nodes], -1)
            best = _likeliest(walks, numbers, features.trigrams)
            text = np.pad(np.where(mask, words, -1), [(0, 0), (0, STEPS)], constant_values=-1)[:, :STEPS]
            self._walks[rows] = np.where(best[..., :1] >= 0, best, text[:, None])

    def _openings(self, rows: Ints) -> tuple[Ints, Flags]:
        place = np.arange(min(self.sizes[rows].max(), WINDOW))
        mask = place < self.sizes[rows, None]
        return self.tokens.ids[(self._starts[rows, None] + place) * mask], mask

    def batch(self, rows: Ints) -> Batch:
        batch, walks = super().batch(rows), self._walks[rows]
        steps = max((walks >= 0).sum(axis=2).max(), 1)
        walks = walks[:, None, :, :steps].repeat(batch["token_mask"].shape[1], axis=1)
        return batch | {"walk_words": np.maximum(walks, 0), "walk_mask": walks >= 0}


@dataclass(frozen=True)
class WalkFeatures(WordFeatures):
    kind: ClassVar[str] = "walks"

    trigrams: Trigrams

    def encode(self, texts: pl.Series) -> EncodedWalks:
        return EncodedWalks(split(texts), self)

    def files(self) -> dict[str, bytes]:
        return super().files() | {_TRIGRAM_FILE: self.trigrams.to_bytes()}

    @classmethod
    def restore(cls, settings: Mapping[str, Any], files: Mapping[str, bytes], **more: Any) -> Self:
        return super().restore(settings, files, trigrams=Trigrams.from_bytes(files[_TRIGRAM_FILE]))

"""Posts as word sequences and graphs, for the multi-view networks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from moodgraph.arrays import Batch, Flags, Ints
from moodgraph.features.batching import windows
from moodgraph.features.graph import Graphs, kind_of, post_graphs
from moodgraph.text.subwords import WordList
from moodgraph.text.tokens import Tokens, split
from moodgraph.text.vocabulary import Vocabulary

WINDOW = 128  # tokens; keeps graphs and attention linear in a long post's length


class EncodedWords:
    """Batches hold `token_words` and `token_mask`, [posts, windows, tokens]; with graphs also `node_words`
    and `node_kinds`, [posts, windows, nodes], and `edges`, [posts, windows, nodes, nodes]."""

    def __init__(self, tokens: Tokens, features: "WordFeatures") -> None:
        self.tokens = tokens
        self.sizes = tokens.lengths
        self.word_list = WordList(tokens.words, features.vocabulary, features.buckets)
        self._starts = tokens.lengths.cumsum() - tokens.lengths
        self._kinds = np.fromiter(map(kind_of, tokens.words), np.int8) if features.graph else None

    def batch(self, rows: Ints) -> Batch:
        positions, mask = windows(self._starts[rows], self.sizes[rows], WINDOW)
        words = self.tokens.ids[positions]
        batch: Batch = {"token_words": words, "token_mask": mask}
        if self._kinds is not None:
            graphs = self._graphs(rows, positions, words, mask)
            for name, array in zip(("node_words", "node_kinds", "edges"), graphs, strict=True):
                batch[name] = array.reshape(words.shape[:2] + array.shape[1:])
        return batch

    def _graphs(self, rows: Ints, positions: Ints, words: Ints, mask: Flags) -> Graphs:
        """One graph for each window."""
        return post_graphs(*self._lines(words, mask))

    def _lines(self, words: Ints, mask: Flags) -> tuple[Ints, Ints]:
        """Words and their kinds, with a line for each window."""
        assert self._kinds is not None
        shape = -1, words.shape[2]
        return words.reshape(shape), (self._kinds[words] * mask).reshape(shape)


@dataclass(frozen=True)
class WordFeatures:
    kind: ClassVar[str] = "words"

    vocabulary: Vocabulary
    buckets: int
    graph: bool

    @property
    def table_rows(self) -> int:
        return 1 + len(self.vocabulary.words) + self.buckets

    def encode(self, texts: pl.Series) -> EncodedWords:
        return EncodedWords(split(texts).respell(self.vocabulary.read), self)

    def settings(self) -> dict[str, Any]:
        return {"buckets": self.buckets, "graph": self.graph}

    def files(self) -> dict[str, bytes]:
        return {"vocabulary.txt": "\n".join(self.vocabulary.words).encode()}

    @classmethod
    def restore(cls, settings: Mapping[str, Any], files: Mapping[str, bytes]) -> Self:
        return cls(Vocabulary(files["vocabulary.txt"].decode().split()), **settings)

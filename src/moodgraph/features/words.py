"""Posts as word sequences and graphs, for the multi-view networks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, Self

import polars as pl

from moodgraph.arrays import Batch, Flags, Ints
from moodgraph.features.batching import windows
from moodgraph.features.graph import Graphs, graph_stop_words, kinds_of, post_graphs
from moodgraph.text.cache import WordCache
from moodgraph.text.subwords import WordList
from moodgraph.text.tokens import Tokens, Words, split
from moodgraph.text.vocabulary import Vocabulary

WINDOW = 128  # tokens; keeps graphs and attention linear in a long post's length
_STOP_WORD_FILE = "stop_words.txt"


class EncodedWords:
    """Batches hold `token_words` and `token_mask`, [posts, windows, tokens]; with graphs also `node_words`
    and `node_kinds`, [posts, windows, nodes], and `edges`, [posts, windows, nodes, nodes]."""

    def __init__(self, typed: Tokens, tokens: Tokens, features: "WordFeatures") -> None:
        self.typed, self.tokens = typed, tokens
        self.sizes = tokens.lengths
        self.word_list = WordList(tokens.column, features.vocabulary, features.buckets)
        self._starts = tokens.lengths.cumsum() - tokens.lengths
        self._kinds = features.kinds_of(tokens.column) if features.graph else None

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
    stop_words: frozenset[str] = field(default_factory=graph_stop_words, kw_only=True)
    _kinds: WordCache = field(
        default_factory=partial(WordCache, 6_000_000), init=False, repr=False, compare=False
    )

    @property
    def table_rows(self) -> int:
        return 1 + len(self.vocabulary.words) + self.buckets

    def kinds_of(self, words: Words) -> Ints:
        """What each of some distinct words is in the post graph."""
        return self._kinds.of(words, partial(kinds_of, left_out=self.stop_words))

    def encode(self, texts: pl.Series) -> EncodedWords:
        typed = split(texts)
        return EncodedWords(typed, self.vocabulary.read(typed), self)

    def settings(self) -> dict[str, Any]:
        return {"buckets": self.buckets, "graph": self.graph}

    def files(self) -> dict[str, bytes]:
        lists = {"vocabulary.txt": self.vocabulary.words, _STOP_WORD_FILE: sorted(self.stop_words)}
        return {name: "\n".join(words).encode() for name, words in lists.items()}

    @classmethod
    def restore(cls, settings: Mapping[str, Any], files: Mapping[str, bytes], **more: Any) -> Self:
        listed = files.get(_STOP_WORD_FILE)  # format version 1 has none
        stop_words = graph_stop_words("en") if listed is None else frozenset(listed.decode().split())
        vocabulary = Vocabulary(files["vocabulary.txt"].decode().split())
        return cls(vocabulary, stop_words=stop_words, **settings, **more)

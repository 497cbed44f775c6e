"""Word features whose graph can be expanded, or be a dependency tree."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from moodgraph.arrays import Flags, Ints
from moodgraph.errors import InputError
from moodgraph.features.graph import Graphs
from moodgraph.features.paper import dependency
from moodgraph.features.paper.expansion import (
    EXPANSIONS,
    MOST_NODES,
    SPACES,
    Additions,
    NeighbourIndex,
    with_additions,
)
from moodgraph.features.words import EncodedWords, WordFeatures
from moodgraph.text.tokens import Tokens, split

_INDEX_FILE = "neighbours.bin"


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"The setting {name} cannot be {value!r}. Choose from {', '.join(choices)}.")


def check_expansion(expansion: object, vectors: object, nodes: object) -> None:
    check_choice("expansion", expansion, EXPANSIONS)
    check_choice("expansion_vectors", vectors, SPACES)
    if str(nodes) not in map(str, range(1, MOST_NODES + 1)):
        raise InputError(f"The setting expansion_nodes cannot be {nodes!r}. Give 1 to {MOST_NODES}.")


def _additions(tokens: Tokens, features: "GraphFeatures") -> tuple[Tokens, Additions]:
    """The tokens with the added words in their list of words, and the additions as positions in it."""
    index, vocabulary = features.index, features.vocabulary
    assert index
    entry_of_row = np.full(len(vocabulary.words) + 1, -1, np.int32)
    entry_of_row[index.rows] = np.arange(len(index.rows))
    entry_of_word = entry_of_row[vocabulary.rows_of(tokens.words)]
    entries = entry_of_word[tokens.ids]
    added = index.expand(
        tokens.posts()[entries >= 0],
        entries[entries >= 0],
        len(tokens.lengths),
        features.expansion,
        features.expansion_vectors,
        features.expansion_nodes,
    )
    # One longer than the index, so that -1 maps to itself.
    word_of_entry = np.full(len(index.rows) + 1, -1, np.int32)
    word_of_entry[entry_of_word[entry_of_word >= 0]] = np.flatnonzero(entry_of_word >= 0)
    new = np.unique(added.words[(added.words >= 0) & (word_of_entry[added.words] < 0)])
    word_of_entry[new] = len(tokens.words) + np.arange(len(new))
    words = tokens.words + [vocabulary.words[row - 1] for row in index.rows[new]]
    return Tokens(words, tokens.ids, tokens.lengths), Additions(*(word_of_entry[part] for part in added))


class EncodedGraphs(EncodedWords):
    def __init__(self, typed: Tokens, features: "GraphFeatures") -> None:
        tokens = features.vocabulary.read(typed)
        self._offsets = dependency.head_offsets(tokens, features.parser) if features.parser else None
        self._added = None
        if features.expansion != "none":
            tokens, self._added = _additions(tokens, features)
        super().__init__(typed, tokens, features)

    def _graphs(self, rows: Ints, positions: Ints, words: Ints, mask: Flags) -> Graphs:
        assert self._kinds is not None
        if self._offsets is None:
            graphs = super()._graphs(rows, positions, words, mask)
        else:
            lines, kinds = self._lines(words, mask)
            offsets = self._offsets[positions].reshape(lines.shape)
            graphs = dependency.tree_graphs(lines, kinds, offsets, mask.reshape(lines.shape))
        if self._added is not None:
            added = Additions(*(part[rows].repeat(mask.shape[1], axis=0) for part in self._added))
            graphs = with_additions(graphs, added, self._kinds)
        return graphs


@dataclass(frozen=True)
class GraphFeatures(WordFeatures):
    kind: ClassVar[str] = "graphs"
    adjustable: ClassVar[tuple[str, ...]] = ("expansion", "expansion_vectors", "expansion_nodes")

    index: NeighbourIndex | None = None
    parser: str | None = None  # spaCy's pipeline, for dependency trees
    expansion: str = "none"
    expansion_vectors: str = "fasttext"
    expansion_nodes: int = 20

    def encode(self, texts: pl.Series) -> EncodedGraphs:
        return EncodedGraphs(split(texts), self)

    def settings(self) -> dict[str, Any]:
        return super().settings() | {name: getattr(self, name) for name in ("parser", *self.adjustable)}

    def files(self) -> dict[str, bytes]:
        return super().files() | ({_INDEX_FILE: self.index.to_bytes()} if self.index else {})

    @classmethod
    def restore(cls, settings: Mapping[str, Any], files: Mapping[str, bytes], **more: Any) -> Self:
        check_expansion(*(settings[name] for name in cls.adjustable))
        index = NeighbourIndex.from_bytes(files[_INDEX_FILE]) if _INDEX_FILE in files else None
        if index is None and settings["expansion"] != "none":
            raise InputError("This model has no vectors for expansion. Train it with --set vectors=fasttext.")
        if settings["parser"]:
            dependency.load_parser(settings["parser"])
        numbers = {"expansion_nodes": int(settings["expansion_nodes"])}
        return super().restore({**settings, **numbers}, files, index=index)

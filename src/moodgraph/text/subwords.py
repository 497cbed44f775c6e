"""The table rows that make up a word's vector: the word's own, and those of its character n-grams."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from moodgraph.arrays import Ints
from moodgraph.text.vocabulary import Vocabulary

WORD_SLOTS = 4  # a word's own row; for a hashtag, also those of its first words
_GRAM_SIZES = (3, 5)
_WIDTH = 14  # characters of a word, with its two end marks
_FNV_PRIME = np.uint32(16777619)


def spoken(word: str) -> str:
    """A word as letters: an emoji's name, so that a rare one is read like its relatives."""
    if len(word) == 1 and unicodedata.category(word) == "So":
        return unicodedata.name(word).lower()
    return word.lstrip("#:") or word


def _marked(word: str) -> str:
    marked = f"<{spoken(word)}>"
    # Both ends of a long word say more than its middle.
    return marked if len(marked) <= _WIDTH else marked[: _WIDTH - 6] + marked[-6:]


def _hashed_grams(words: Sequence[str], buckets: int) -> Ints:
    """1 to `buckets` for each n-gram, and 0 past the word's end. Stable across machines and versions."""
    kept = [f"<{word}>" if word.isalnum() and len(word) <= _WIDTH - 2 else _marked(word) for word in words]
    codes = np.array(kept, dtype=f"U{_WIDTH}").view(np.uint32).reshape(len(kept), _WIDTH)
    hashes, grams = codes * _FNV_PRIME, []
    for size in range(2, max(_GRAM_SIZES) + 1):
        last = codes[:, size - 1 :]
        hashes = (hashes[:, :-1] ^ last) * _FNV_PRIME
        if size in _GRAM_SIZES:
            grams.append(np.where(last > 0, (hashes ^ (hashes >> 15)) % buckets + 1, 0))
    return np.concatenate(grams, axis=1).astype(np.int32)


@dataclass(frozen=True)
class WordList:
    """The distinct words of some posts."""

    words: list[str]
    vocabulary: Vocabulary
    buckets: int

    def pieces_of(self, words: Sequence[str]) -> Ints:
        return pieces(words, self.vocabulary, self.buckets)

    @cached_property
    def pieces(self) -> Ints:
        return self.pieces_of(self.words)


def pieces(words: Sequence[str], vocabulary: Vocabulary, buckets: int) -> Ints:
    """One line per word: `WORD_SLOTS` vocabulary rows, then n-gram rows. 0 marks an empty slot."""
    row = vocabulary.rows.get
    whole = np.zeros((len(words), WORD_SLOTS), np.int32)
    whole[:, 0] = np.fromiter(map(row, words, repeat(0)), np.int32, len(words))
    for line, word in [entry for entry in enumerate(words) if entry[1][0] == "#"]:
        if word[1:2] == ":":
            whole[line, 0] = row(word[2:], 0)
        elif len(word) > 1:
            for slot, part in enumerate(vocabulary.segment_hashtag(word[1:])[: WORD_SLOTS - 1], 1):
                whole[line, slot] = row(part, 0)
    grams = _hashed_grams(words, buckets)
    return np.concatenate([whole, np.where(grams > 0, grams + len(vocabulary.words), 0)], axis=1)

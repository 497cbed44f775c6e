"""The table rows that make up a word's vector: the word's own, and those of its character n-grams."""

import unicodedata
from collections.abc import Sequence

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


def _hashed_grams(words: Sequence[str], buckets: int) -> Ints:
    """1 to `buckets` for each n-gram, and 0 past the word's end. Stable across machines and versions."""
    marked = [f"<{word}>" for word in map(spoken, words)]
    # Both ends of a long word say more than its middle.
    kept = [word if len(word) <= _WIDTH else word[: _WIDTH - 6] + word[-6:] for word in marked]
    codes = np.array(kept, dtype=f"U{_WIDTH}").view(np.uint32).reshape(len(kept), _WIDTH)
    hashes, grams = codes * _FNV_PRIME, []
    for size in range(2, max(_GRAM_SIZES) + 1):
        last = codes[:, size - 1 :]
        hashes = (hashes[:, :-1] ^ last) * _FNV_PRIME
        if size in _GRAM_SIZES:
            grams.append(np.where(last > 0, (hashes ^ (hashes >> 15)) % buckets + 1, 0))
    return np.concatenate(grams, axis=1).astype(np.int32)


def pieces(words: Sequence[str], vocabulary: Vocabulary, buckets: int) -> Ints:
    """One line per word: `WORD_SLOTS` vocabulary rows, then n-gram rows. 0 marks an empty slot."""
    row = vocabulary.rows.get
    whole = np.zeros((len(words), WORD_SLOTS), np.int32)
    whole[:, 0] = [row(word[2:] if word[:2] == "#:" else word, 0) for word in words]
    for line, word in enumerate(words):
        if word[0] == "#" and word[1:2] not in ":":
            parts = vocabulary.unjoin(word[1:])[: WORD_SLOTS - 1]
            whole[line, 1 : len(parts) + 1] = [row(part, 0) for part in parts]
    grams = _hashed_grams(words, buckets)
    return np.concatenate([whole, np.where(grams > 0, grams + len(vocabulary.words), 0)], axis=1)

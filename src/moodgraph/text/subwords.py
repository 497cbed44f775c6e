"""The table rows that make up a word's vector: the word's own, and those of its character n-grams."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import compress, repeat

import numpy as np
import polars as pl

from moodgraph.arrays import Ints, runs
from moodgraph.text.letters import Letters, code_points, text_of
from moodgraph.text.tokens import Words, as_column, words_of
from moodgraph.text.vocabulary import Vocabulary

WORD_SLOTS = 4  # a word's own row; for a hashtag, also those of its first words
_GRAM_SIZES = (3, 5)
_WIDTH = 14  # characters of a word, with its two end marks
_TAIL = 6  # of those, from the end of a longer word; both ends say more than its middle
_FNV_PRIME = np.uint32(16777619)
_EMOJI_BLOCKS = range(0x1F000, 0x1FC00)


@cache
def _older_symbols() -> frozenset[str]:
    """Those of Unicode 14, which every supported Python knows. Unicode never changes a character's name."""
    every = text_of(np.r_[0xA0:0x3400, 0x4DC0:0x4E00, 0xA490:0xAB00, 0xFD40:0x12000, 0x1CF00:0x1FC00])
    return frozenset("".join(pl.Series([every]).str.extract_all(r"[\p{So}&&\p{Age=14.0}]+")[0].to_list()))


def _symbol_name(symbol: str) -> str:
    if symbol in _older_symbols():
        return unicodedata.name(symbol).lower()
    if ord(symbol) not in _EMOJI_BLOCKS:
        return symbol
    from emoji import demojize

    return demojize(symbol, delimiters=("", "")).replace("_", " ")


def spoken(word: str) -> str:
    """A word as letters: an emoji's name, so that a rare one is read like its relatives."""
    return _symbol_name(word) if len(word) == 1 and not word.isascii() else word.lstrip("#:") or word


def _marked(words: Sequence[str]) -> Ints:
    """[`_WIDTH`, words]: the code points of each word as it is spoken, between < and >, then zeros."""
    said = list(map(str.lstrip, words, repeat("#:")))
    sizes = np.fromiter(map(len, said), np.int32, len(said))
    for place in (sizes <= 1).nonzero()[0].tolist():
        said[place] = spoken(words[place])
        sizes[place] = len(said[place])
    sizes += 2
    column = np.arange(_WIDTH, dtype=np.int32)[:, None]
    places = sizes.cumsum(dtype=np.int32) - sizes + column
    places[-_TAIL:] += np.maximum(sizes - _WIDTH, 0)
    codes: Ints = code_points(f"<{'><'.join(said)}>").take(places, mode="clip") * (column < sizes)
    return codes


def _gram_rows(words: Sequence[str], first: int, buckets: int) -> list[Ints]:
    """One of `buckets` rows from `first` for each n-gram, and 0 past the word's end. Stable for ever."""
    codes = _marked(words)
    hashes, grams = codes * _FNV_PRIME, []
    for size in range(2, max(_GRAM_SIZES) + 1):
        last = codes[size - 1 :]
        hashes = (hashes[:-1] ^ last) * _FNV_PRIME
        if size in _GRAM_SIZES:
            mixed = hashes ^ (hashes >> 15)
            grams.append((mixed - mixed // buckets * buckets + first) * (last > 0))  # quicker than %
    return grams


def _word_rows(words: Sequence[str], vocabulary: Vocabulary) -> Ints:
    """[`WORD_SLOTS`, words]."""
    rows = np.zeros((WORD_SLOTS, len(words)), np.int32)
    letters = Letters.of(words)
    rows[0] = vocabulary.index.rows(letters.bare_hashes())
    if (is_tag := letters.hashtags()).any():
        joined = list(map(str.removeprefix, compress(words, is_tag.tolist()), repeat("#")))
        parts, counts = words_of(vocabulary.segment_hashtags(joined))
        slots = runs(np.ones_like(counts), counts)
        kept = slots < WORD_SLOTS
        rows[slots[kept], is_tag.nonzero()[0].repeat(counts)[kept]] = vocabulary.rows_of(parts)[kept]
    return rows


def pieces(words: Sequence[str], vocabulary: Vocabulary, buckets: int) -> Ints:
    """One line per word: `WORD_SLOTS` vocabulary rows, then n-gram rows. 0 marks an empty slot."""
    slots = [_word_rows(words, vocabulary), *_gram_rows(words, len(vocabulary.words) + 1, buckets)]
    return np.ascontiguousarray(np.concatenate(slots, dtype=np.int32, casting="unsafe").T)


@dataclass(frozen=True)
class WordList:
    """The distinct words of some posts."""

    words: Words
    vocabulary: Vocabulary
    buckets: int

    def pieces_of(self, words: Sequence[str]) -> Ints:
        return pieces(words, self.vocabulary, self.buckets)

    @cached_property
    def pieces(self) -> Ints:
        return self.pieces_of(as_column(self.words).to_list())

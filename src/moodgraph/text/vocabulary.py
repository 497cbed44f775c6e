"""The words that a model knows, and how it reads the ones that it does not."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from moodgraph.arrays import Flags, Ints, run_sums
from moodgraph.text.cache import SpellingCache
from moodgraph.text.characters import IS_DIGIT
from moodgraph.text.letters import Letters, WordIndex, code_points, word_hashes
from moodgraph.text.segmentation import segment
from moodgraph.text.spelling import TAG_PART, folded, spell_all, with_negators
from moodgraph.text.tokens import ANY_CLUSTER, Tokens, as_column, words_of

LONGEST_WORD = 40
_SHORTEST_JOINED = 6
_THAI_AND_LAO = 0x0E  # the high byte of their code points
_IS_LETTER = ~IS_DIGIT  # enough within a token: beyond ASCII, a sign stands alone
_IS_LETTER[: ord("_")] = _IS_LETTER[-1] = False


def _picked(words: Sequence[str], places: Ints) -> list[str]:
    return list(map(words.__getitem__, places.tolist()))


def _put(words: list[str], places: Ints, others: Sequence[str]) -> None:
    for place, word in zip(places.tolist(), others, strict=True):
        words[place] = word


def _sizes(words: Sequence[str]) -> Ints:
    return np.fromiter(map(len, words), np.int64, len(words))


class Vocabulary:
    """Words by falling frequency. Row 0 stands for no word, so a word's row is its rank."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.index = WordIndex(self.words)
        self._spellings = SpellingCache()

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.words,)

    @classmethod
    def count(cls, tokens: Tokens, min_count: int, most: int) -> "Vocabulary":
        counts = np.bincount(tokens.ids, minlength=len(tokens.words))
        kept = [
            (-count, word)
            for word, count in zip(tokens.words, counts.tolist(), strict=True)
            if count >= min_count and len(word) <= LONGEST_WORD
        ]
        return cls([word for _, word in sorted(kept)[:most]])

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(1, len(self.words) + 1), strict=True))

    def rows_of(self, words: Sequence[str]) -> Ints:
        """0 for an unknown word."""
        return self.index.rows(word_hashes(words))

    def read(self, typed: Tokens) -> Tokens:
        """Tokens spelt, then with the known words' help: doubled letters mended and joined hashtags split."""
        return typed.replaced(self._spellings.of(typed.column, self._read))

    def _read(self, typed: list[str]) -> tuple[pl.Series, Ints]:
        words, lengths = words_of(self._spelt(typed))
        letters = Letters.of(words)
        unknown = (self.index.rows(letters.bare_hashes()) == 0).nonzero()[0]
        is_part = letters.tag_parts()[unknown]
        changed, lines = self._repairs(letters.picked(unknown, len(TAG_PART) * is_part), is_part)
        if not lines:
            return as_column(words), lengths
        marked = [
            TAG_PART + line.replace(" ", f" {TAG_PART}") if part else line
            for line, part in zip(lines, is_part[changed].tolist(), strict=True)
        ]
        _put(words, unknown[changed], marked)
        counts = np.ones(len(words), np.int64)
        counts[unknown[changed]] = words_of(lines)[1]
        return as_column(" ".join(words).split(" ")), run_sums(counts, lengths)

    def _spelt(self, typed: list[str]) -> list[str]:
        """A known word keeps its three equal letters, as it may in a file of word vectors."""
        lines = spell_all(typed)
        shortened = (_sizes(lines) < _sizes(typed)).nonzero()[0]
        if len(shortened):
            whole = folded("\n".join(_picked(typed, shortened))).split("\n")
            for place in self.rows_of(whole).nonzero()[0]:
                if _IS_LETTER.take(code_points(whole[place]), mode="clip").all():
                    lines[shortened[place]] = whole[place]
        return lines

    def _repairs(self, unknown: Letters, joined: Flags) -> tuple[Ints, list[str]]:
        """The places of the words that are better read as others, and those others between spaces."""
        rows, sizes = self._mended_rows(unknown), unknown.sizes
        places = [rows.nonzero()[0]]
        lines = _picked(self.words, rows[places[0]] - 1)

        tags = (joined & (rows == 0) & (sizes >= _SHORTEST_JOINED) & (sizes <= LONGEST_WORD)).nonzero()[0]
        if len(tags):
            found = segment(unknown.picked(tags), self.index)
            apart = (_sizes(found) > sizes[tags]).nonzero()[0]
            lines += with_negators("\n".join(["", *_picked(found, apart), ""])).split("\n")[1:-1]
            places.append(tags[apart])

        # An unknown Thai or Lao cluster is read by its characters.
        is_cluster = (unknown.codes[unknown.starts] >> 8 == _THAI_AND_LAO) & (sizes > 1)
        is_cluster[np.concatenate(places)] = False
        if len(clusters := is_cluster.nonzero()[0]):
            found = unknown.picked(clusters).to_list()
            lines += [" ".join(word) if ANY_CLUSTER.fullmatch(word) else word for word in found]
        return np.concatenate([*places, clusters]), lines

    def _mended_rows(self, letters: Letters) -> Ints:
        """The row of the commonest word that has one of a word's doubled letters single, or all; else 0."""
        codes = letters.codes
        pairs = (codes[:-1] == codes[1:]).nonzero()[0]
        pairs = pairs[_IS_LETTER.take(codes[pairs], mode="clip")]
        best = np.zeros(len(letters.sizes), np.int32)
        if len(pairs):
            owners = letters.ends.searchsorted(pairs)
            one = letters.hashes(letters.starts[owners], letters.ends[owners], without=pairs)
            every = Letters(np.delete(codes, pairs)).word_hashes()[owners]
            rows, owners = self.index.rows(np.concatenate([one, every])), np.concatenate([owners, owners])
            rows, owners = rows[rows > 0], owners[rows > 0]
            best[owners] = rows
            np.minimum.at(best, owners, rows)
        best[letters.sizes > LONGEST_WORD] = 0
        return best

    def mended(self, words: Sequence[str]) -> list[str]:
        """Each word, or for an unknown one such as "haappy" a known word that differs by doubled letters."""
        return self._repaired(words, joined=False)

    def segment_hashtags(self, joined: Sequence[str]) -> list[str]:
        """The likeliest known words behind each string such as "worstairlineever", between spaces."""
        return self._repaired(joined, joined=True)

    def _repaired(self, words: Sequence[str], joined: bool) -> list[str]:
        lines, letters = list(words), Letters.of(words)
        unknown = (self.index.rows(letters.word_hashes()) == 0).nonzero()[0]
        changed, others = self._repairs(letters.picked(unknown), np.full(len(unknown), joined))
        _put(lines, unknown[changed], others)
        return lines

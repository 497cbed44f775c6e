"""Words as arrays of code points, so that parts of many words can be looked up without making strings."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from moodgraph.arrays import Flags, Ints, runs

_END = ord("\n")
_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 1 << 64)
_BLOCK = 8192  # words; their hashes are worked out within the processor's cache


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def text_of(codes: Ints) -> str:
    return codes.astype("<u4", copy=False).tobytes().decode("utf-32-le")


def _powers(base: int, count: int) -> Ints:
    return np.full(count, base, np.uint64).cumprod()


_POWERS, _INVERSES = _powers(_BASE, 1 << 17), _powers(_INVERSE, 1 << 17)


class Letters:
    """The code points of words, end to end, with a line end after each word."""

    def __init__(self, codes: Ints) -> None:
        self.codes = codes
        self.ends = (codes == _END).nonzero()[0]
        self.starts = np.concatenate([[0], self.ends + 1])[:-1]
        self.sizes = self.ends - self.starts

    @classmethod
    def of(cls, words: Sequence[str]) -> Self:
        return cls(code_points("\n".join([*words, ""])))

    def tag_parts(self) -> Flags:
        """Which words were taken out of a hashtag, and so start with its mark."""
        flags: Flags = (self.codes[self.starts] == ord("#")) & (self.codes[self.starts + 1] == ord(":"))
        return flags

    def hashtags(self) -> Flags:
        flags: Flags = (self.codes[self.starts] == ord("#")) & ~self.tag_parts() & (self.sizes > 1)
        return flags

    @cached_property
    def _sums(self) -> tuple[Ints, Ints]:
        size = len(self.codes)
        tabled = size <= len(_POWERS)
        powers, inverses = (_POWERS, _INVERSES) if tabled else (_powers(_BASE, size), _powers(_INVERSE, size))
        sums = np.zeros(size + 1, np.uint64)
        np.cumsum(self.codes * powers[:size], out=sums[1:])
        return sums, inverses

    def hashes(self, starts: Ints, ends: Ints, without: Ints | None = None) -> Ints:
        """A 64-bit polynomial hash of each stretch of `codes`, perhaps without the letter at one place."""
        sums, inverses = self._sums
        if without is None:
            total = sums.take(ends) - sums.take(starts)
        else:
            total = sums[without] - sums[starts] + (sums[ends] - sums[without + 1]) * np.uint64(_INVERSE)
        # The last factor spreads even a single letter over the high bits.
        hashes: Ints = total * inverses.take(starts) * np.uint64(_BASE)
        return hashes

    def word_hashes(self) -> Ints:
        return self.hashes(self.starts, self.ends)

    def bare_hashes(self) -> Ints:
        """As `word_hashes`, but a hashtag's part counts as the plain word."""
        return self.hashes(self.starts + 2 * self.tag_parts(), self.ends)

    def picked(self, places: Ints, skipped: Ints | int = 0) -> Self:
        """Some of the words, each perhaps without its first letters."""
        return type(self)(
            self.codes.take(runs(self.starts[places] + skipped, self.sizes[places] + 1 - skipped))
        )

    def to_list(self) -> list[str]:
        return text_of(self.codes).split("\n")[:-1]


def word_hashes(words: Sequence[str]) -> Ints:
    blocks = (words[start : start + _BLOCK] for start in range(0, len(words) or 1, _BLOCK))
    return np.concatenate([Letters.of(block).word_hashes() for block in blocks])


class WordIndex:
    """A hash table from a word's hash to its place in a list, counted from 1."""

    def __init__(self, words: Sequence[str]) -> None:
        hashes = word_hashes(words)
        order = hashes.argsort()
        self._hashes = np.append(hashes[order], np.uint64(2**64 - 1))
        self._rows = np.append(order + 1, 0).astype(np.int32)
        bits = len(words).bit_length() + 1
        self._shift = np.uint64(64 - bits)
        # For any high bits, where the sorted hashes that have them begin.
        high = (self._hashes >> self._shift).view(np.int64)
        self._firsts = np.repeat(np.arange(len(high), dtype=np.int32), np.diff(high, prepend=-1))

    def rows(self, hashes: Ints) -> Ints:
        """0 for a word that is not in the list."""
        places = self._firsts.take((hashes >> self._shift).view(np.int64)).astype(np.int64)
        found = self._hashes.take(places)
        short = (found < hashes).nonzero()[0]
        while len(short):
            places[short] += 1
            found[short] = following = self._hashes.take(places[short])
            short = short[following < hashes[short]]
        rows: Ints = self._rows.take(places) * (found == hashes)
        return rows

"""Remember what was worked out for a word, since most of a batch's words have been in earlier ones.

Threads may share a cache. One that is full starts again. A result never depends on what a cache holds.
"""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodgraph.arrays import Ints, first_uses, runs
from moodgraph.text.tokens import Numbering, Tokens, Words, as_column

_ENTRY_BYTES = 100  # of a word's place in a numbering, without its letters

Rows = NDArray[Any]


def _with_room(array: Rows, size: int) -> Rows:
    """It grows by doubling. A thread that holds the smaller array can go on reading it."""
    if size <= len(array):
        return array
    larger = np.zeros((2 * size, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


class _Table:
    """Rows of numbers, by each word's lasting number."""

    def __init__(self) -> None:
        self.bytes, self.lock = 0, threading.Lock()
        self._numbering, self._known = Numbering(), np.zeros(0, bool)
        self._rows: Rows | None = None

    def of(self, words: pl.Series, work_out: Callable[[list[str]], Rows]) -> Rows:
        numbers = self._numbering.numbers(words)
        with self.lock:
            self._known = _with_room(self._known, int(numbers.max(initial=0)) + 1)
            is_new, rows = ~self._known.take(numbers), self._rows
        if len(new := numbers[is_new]) or rows is None:
            found = work_out((asked := words.filter(is_new)).to_list())
            with self.lock:
                rows = found[:0] if self._rows is None else self._rows
                self._rows = rows = _with_room(rows, int(numbers.max(initial=0)) + 1)
                rows[new], self._known[new] = found, True
                self.bytes += found.nbytes + _ENTRY_BYTES * len(new) + int(asked.estimated_size())
        return rows.take(numbers, axis=0)


class WordCache:
    """A row of numbers for each word."""

    def __init__(self, most_bytes: int = 20_000_000) -> None:
        self._most_bytes, self._table = most_bytes, _Table()

    def __reduce__(self) -> tuple[Any, ...]:
        return WordCache, (self._most_bytes,)

    def of(self, words: Words, work_out: Callable[[list[str]], Rows]) -> Rows:
        """The rows of distinct words. `work_out` is asked for the new ones."""
        table = self._table
        rows = table.of(as_column(words), work_out)
        if table.bytes > self._most_bytes and table is self._table:
            self._table = _Table()
        return rows


class _Spellings(_Table):
    """A typed token's row holds the start and length of a run of `spelt`, which holds numbers of `words`."""

    def __init__(self) -> None:
        super().__init__()
        self.words, self.spelt, self._used = Numbering(), np.zeros(0, np.int64), 0

    def add(self, words: pl.Series, lengths: Ints) -> Rows:
        numbers = self.words.numbers(words)
        with self.lock:
            start, self._used = self._used, self._used + len(numbers)
            self.spelt = _with_room(self.spelt, self._used)
            self.spelt[start : self._used] = numbers
            self.bytes += _ENTRY_BYTES * len(numbers) + int(words.estimated_size())
        return np.column_stack([start + lengths.cumsum() - lengths, lengths])


class SpellingCache:
    """The words that each typed token is read as."""

    def __init__(self, most_bytes: int = 40_000_000) -> None:
        self._most_bytes, self._table = most_bytes, _Spellings()

    def of(self, typed: Words, work_out: Callable[[list[str]], tuple[pl.Series, Ints]]) -> Tokens:
        """A post for each distinct token. `work_out` gives new ones' words, end to end, and counts."""
        table = self._table
        starts, lengths = table.of(as_column(typed), lambda new: table.add(*work_out(new))).T.copy()
        if table.bytes > self._most_bytes and table is self._table:
            self._table = _Spellings()
        numbers = table.spelt.take(runs(starts, lengths))
        # Words stand in order of first appearance, whatever their lasting numbers.
        firsts, ids = first_uses(numbers)
        return Tokens(table.words.words(numbers[firsts]), ids, lengths)

"""Remember what was worked out for a word, since most of a batch's words have been in earlier ones.

Threads may share a cache. One that is full starts again. A result never depends on what a cache holds.
"""

import threading
from collections.abc import Callable, Sequence
from itertools import compress, count, filterfalse, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moodgraph.arrays import Ints, first_uses, runs
from moodgraph.text.tokens import Tokens

_ENTRY_BYTES = 120  # a word and its place in a dictionary
_LETTER_BYTES = 2


def _places(places: dict[str, int], words: Sequence[str]) -> Ints:
    return np.fromiter(map(places.get, words, repeat(-1)), np.int64, len(words))


def _bytes_of(words: Sequence[str]) -> int:
    return _ENTRY_BYTES * len(words) + _LETTER_BYTES * sum(map(len, words))


def _extended(array: NDArray[Any], used: int, more: NDArray[Any]) -> NDArray[Any]:
    """`more` after the first `used` rows, with room to grow. Those rows stay as other threads see them."""
    if used + len(more) > len(array):
        array, kept = np.empty((2 * (used + len(more)), *more.shape[1:]), more.dtype), array[:used]
        if used:
            array[:used] = kept
    array[used : used + len(more)] = more
    return array


class WordCache:
    """A row of numbers for each word."""

    def __init__(self, most_bytes: int = 40_000_000) -> None:
        self._most_bytes, self._lock = most_bytes, threading.Lock()
        self._rows: NDArray[Any] = np.empty(0)
        self._clear()

    def __reduce__(self) -> tuple[Any, ...]:
        return WordCache, (self._most_bytes,)

    def _clear(self) -> None:
        self._places: dict[str, int] = {}
        self._used = self._bytes = 0

    def of(self, words: list[str], work_out: Callable[[list[str]], NDArray[Any]]) -> NDArray[Any]:
        """The rows of distinct words. `work_out` is asked for the new ones."""
        with self._lock:
            places = _places(self._places, words)
            is_new = places < 0
            rows = None if is_new.all() else self._rows.take(np.maximum(places, 0), axis=0)
        if rows is None:
            self._keep(words, rows := work_out(words))
        elif is_new.any():
            new = list(compress(words, is_new.tolist()))
            rows[is_new] = found = work_out(new)
            self._keep(new, found)
        return rows

    def _keep(self, words: list[str], rows: NDArray[Any]) -> None:
        size = _bytes_of(words) + rows.nbytes
        if size > self._most_bytes:
            return
        with self._lock:
            if self._bytes + size > self._most_bytes:
                self._clear()
            if not len(self._rows) and len(rows):  # pages cost nothing until they are written
                most = self._most_bytes // (_ENTRY_BYTES + rows[:1].nbytes)
                self._rows = np.empty((most, *rows.shape[1:]), rows.dtype)
            if len(rows):
                self._rows[self._used : self._used + len(rows)] = rows
            self._places.update(zip(words, count(self._used)))
            self._used, self._bytes = self._used + len(words), self._bytes + size


class _Spellings:
    """Typed token number n reads as the words that are numbered `numbers[bounds[n] : bounds[n + 1]]`."""

    def __init__(self) -> None:
        self.places: dict[str, int] = {}
        self.bounds, self.numbers = np.zeros(1, np.int64), np.empty(0, np.int64)
        self.words: NDArray[Any] = np.empty(0, object)
        self.bytes = self._used = 0
        self._numbered: dict[str, int] = {}

    def add(self, typed: list[str], words: list[str], lengths: Ints) -> Ints:
        """Gives the typed tokens' numbers."""
        new = list(dict.fromkeys(filterfalse(self._numbered.__contains__, words)))
        self.words = _extended(self.words, len(self._numbered), np.array(new, object))
        self._numbered.update(zip(new, count(len(self._numbered))))
        first, end = self._used, self.bounds[self._used]
        self.numbers = _extended(self.numbers, end, _places(self._numbered, words))
        self.bounds = _extended(self.bounds, first + 1, end + lengths.cumsum())
        self.places.update(zip(typed, count(first)))
        self._used += len(typed)
        self.bytes += _bytes_of(typed) + _bytes_of(new) + 8 * len(words)
        return np.arange(first, self._used)

    def tokens(self, places: Ints) -> Tokens:
        """Words stand in order of first appearance, whatever their lasting numbers."""
        starts = self.bounds[places]
        lengths = self.bounds[places + 1] - starts
        numbers = self.numbers[runs(starts, lengths)]
        firsts, ids = first_uses(numbers, len(self.words))
        return Tokens(self.words[numbers[firsts]].tolist(), ids, lengths)


class SpellingCache:
    """The words that each typed token is read as."""

    def __init__(self, most_bytes: int = 60_000_000) -> None:
        self._most_bytes, self._lock, self._current = most_bytes, threading.Lock(), _Spellings()

    def of(self, typed: list[str], work_out: Callable[[list[str]], tuple[list[str], Ints]]) -> Tokens:
        """A post for each distinct token. `work_out` gives new ones' words, end to end, and counts."""
        with self._lock:
            known = self._current
            places = _places(known.places, typed)
        if (is_new := places < 0).any():
            new = list(compress(typed, is_new.tolist()))
            words, lengths = work_out(new)
            with self._lock:
                places[is_new] = known.add(new, words, lengths)
                if known.bytes > self._most_bytes and known is self._current:
                    self._current = _Spellings()
        return known.tokens(places)

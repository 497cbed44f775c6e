"""A smoothed trigram model over word numbers, which ranks a post's walks."""

import io
from dataclasses import dataclass
from typing import Self

import numpy as np

from moodgraph.arrays import Floats, Ints

_BITS = 21  # of a word's number
_MOST_GRAMS = 500_000
_TRUST = 5.0  # sightings of a context at which it counts as much as the shorter one


def _grams(words: Ints, places: Ints) -> list[Ints]:
    """The one, two and three words that end at each word, packed. `places` counts from each line's start."""
    grams: list[Ints] = [words.astype(np.int64)]
    for back in 1, 2:
        earlier = np.where(places >= back, np.roll(grams[0], back), (1 << _BITS) - 1)
        grams.append(grams[-1] | (earlier << (_BITS * back)))
    return grams


@dataclass(frozen=True)
class Trigrams:
    """Words are numbers above 0. Lines are given as one run of `words` with their `places`."""

    table: Ints  # two rows: rising packed n-grams and their counts; the first is the empty one

    @classmethod
    def count(cls, words: Ints, places: Ints) -> Self:
        keys, counts = np.concatenate(
            [np.unique(g, return_counts=True) for g in _grams(words, places)], axis=1
        )
        # Without what was seen once, a training post's own wording gets no more credit than a new post's.
        kept = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts > 1), _MOST_GRAMS)]
        kept = kept[keys[kept].argsort()]
        return cls(np.column_stack([[0, len(words)], [keys[kept], counts[kept]]]).astype(np.int64))

    def _counts(self, keys: Ints) -> Ints:
        found = self.table[:, np.searchsorted(self.table[0], keys, "right") - 1]
        return np.where(found[0] == keys, found[1], 0)

    def log_likelihoods(self, words: Ints, places: Ints) -> Floats:
        """Of each word after the two before it."""
        single, *longer = _grams(words, places)
        chances = (self._counts(single) + 1) / (self.table[1, 0] + self.table.shape[1])
        for back, grams in enumerate(longer, 1):
            known = places >= back
            seen, context = self._counts(grams) * known, self._counts(grams >> _BITS) * known
            chances = (seen + _TRUST * chances) / (context + _TRUST)
        logs: Floats = np.log(chances)
        return logs

    def to_bytes(self) -> bytes:
        np.save(buffer := io.BytesIO(), self.table)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(np.load(io.BytesIO(content)))

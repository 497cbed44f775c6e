"""Names for the NumPy arrays that pass between the layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Batch = dict[str, NDArray[Any]]


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return shares


def runs(starts: Ints, lengths: Ints) -> Ints:
    """The numbers from each start, as many as its length, end to end."""
    numbers: Ints = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    numbers += np.arange(len(numbers))
    return numbers


def run_sums(values: Ints | Flags, lengths: Ints) -> Ints:
    """The sum of each run of values. Runs lie end to end, and may be empty."""
    running = np.zeros(len(values) + 1, np.int64)
    np.cumsum(values, out=running[1:])
    ends = lengths.cumsum()
    sums: Ints = running[ends] - running[ends - lengths]
    return sums


def first_uses(numbers: Ints) -> tuple[Ints, Ints]:
    """Where each distinct number first stands, in order, and which of those each number is."""
    places, table = (
        np.arange(len(numbers), dtype=np.int32),
        np.empty(int(numbers.max(initial=0)) + 1, np.int32),
    )
    numbers = numbers.astype(np.intp, copy=False)
    table[numbers] = len(numbers)
    np.minimum.at(table, numbers, places)
    firsts = (table.take(numbers) == places).nonzero()[0]
    table[numbers[firsts]] = places[: len(firsts)]
    return firsts, table.take(numbers)

"""Keep the vectors of the words met so far, since most of a batch's words have been in earlier ones."""

import threading
from collections.abc import Callable
from itertools import compress, repeat

import numpy as np

from moodgraph.arrays import Floats

_MOST_BYTES = 40_000_000


class EmbeddingCache:
    """Threads may share it. When it is full, it starts again."""

    def __init__(self, width: int) -> None:
        self._vectors = np.empty((_MOST_BYTES // (4 * width + 100), width), np.float32)
        self._places: dict[str, int] = {}
        self._used = 0
        self._lock = threading.Lock()

    def of(self, words: list[str], work_out: Callable[[list[str]], Floats]) -> Floats:
        """`words` are distinct, and `work_out` is asked for the new ones."""
        with self._lock:
            places = np.fromiter(map(self._places.get, words, repeat(-1)), np.int64, len(words))
            vectors = self._vectors[places]
        if new := list(compress(words, (places < 0).tolist())):
            vectors[places < 0] = found = work_out(new)
            self._keep(new, found)
        return vectors

    def _keep(self, words: list[str], vectors: Floats) -> None:
        with self._lock:
            if self._used + len(words) > len(self._vectors):
                self._places, self._used = {}, 0
            end = min(self._used + len(words), len(self._vectors))
            self._vectors[self._used : end] = vectors[: end - self._used]
            self._places.update(zip(words, range(self._used, end), strict=False))
            self._used = end

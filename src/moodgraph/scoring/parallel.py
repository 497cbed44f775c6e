"""Share posts out over the cores, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np
import polars as pl

from moodgraph.arrays import Ints

Item = TypeVar("Item")
Result = TypeVar("Result")

_CHUNK_BYTES = 2_500_000  # large enough that most words repeat within a chunk
_SMALLEST_CHUNK_BYTES = 20_000
_MOST_THREADS = 8  # beyond this, they wait for Python and only add memory


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def chunks(texts: pl.Series, sizes: Ints, threads: int) -> list[pl.Series]:
    """Runs of about equal total size, enough of them to occupy every thread."""
    ends = (sizes + 10).cumsum()
    total = int(ends[-1]) if len(ends) else 0
    count = min(-(-total // (_CHUNK_BYTES * threads)) * threads, total // _SMALLEST_CHUNK_BYTES)
    if count < 2:
        return [texts]
    cuts = np.searchsorted(ends, np.arange(1, count) * total // count).tolist()
    return [texts[start:end] for start, end in pairwise(sorted({0, *cuts, len(texts)}))]


def in_order(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`, on several threads, reading only a little ahead."""
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > threads + 1:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)

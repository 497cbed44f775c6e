"""Share posts out over the cores, in order and in bounded memory."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from itertools import chain, islice, pairwise
from typing import TypeVar

import numpy as np
import polars as pl

from moodgraph.arrays import Ints

Item = TypeVar("Item")
Result = TypeVar("Result")

CHUNK_BYTES = 2_500_000  # large enough that most words repeat within a chunk
ENCODER_CHUNK_BYTES = 25_000  # a second or two, so that progress shows and Ctrl+C is heard
_MOST_CUTS = 125  # a smaller part of a chunk is not worth a thread
_POST_BYTES = 75
_WORKER = "moodgraph-worker"
_MOST_THREADS = 8  # beyond this, they wait for Python and only add memory


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def chunks(texts: pl.Series, sizes: Ints, threads: int, most: int = CHUNK_BYTES) -> list[pl.Series]:
    """Runs of about equal total size, enough of them to occupy every thread."""
    ends = (sizes + 10).cumsum()
    total = int(ends[-1]) if len(ends) else 0
    count = min(-(-total // (most * threads)) * threads, total * _MOST_CUTS // most)
    if count < 2:
        return [texts]
    cuts = np.searchsorted(ends, np.arange(1, count) * total // count).tolist()
    return [texts[start:end] for start, end in pairwise(sorted({0, *cuts, len(texts)}))]


def frame_parts(frames: Iterable[pl.DataFrame], threads: int, chunk_bytes: int) -> Iterator[pl.DataFrame]:
    """Frames cut to about a chunk of typical posts. A lone frame is cut so as to occupy every thread."""
    frames, rows = iter(frames), chunk_bytes // _POST_BYTES
    if len(head := list(islice(frames, 2))) == 1:
        rows = min(rows, max(-(-len(head[0]) // threads), rows // _MOST_CUTS))
    for frame in chain(head, frames):
        yield from (frame[start : start + rows] for start in range(0, len(frame) or 1, rows))


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    """It lasts, because Polars compiles its patterns anew for every thread."""
    return ThreadPoolExecutor(threads, _WORKER)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def in_order(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`, on several threads, reading only a little ahead."""
    # A worker that waited for its own pool could wait for ever.
    if threads == 1 or threading.current_thread().name.startswith(_WORKER):
        yield from map(work, items)
        return
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(_pool(threads).submit(work, item))
            if len(running) > threads + 1:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        wait([future for future in running if not future.cancel()])

"""Score the posts of concurrent requests together."""

import asyncio
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import NamedTuple

from moodgraph.inputs import as_strings
from moodgraph.scoring.model import Model

_BATCH_POSTS = 2000  # a batch takes no further request once it has this many
_FEW_POSTS = 64
_PATIENCE = 0.02  # seconds that a few posts wait for a running batch before they take another thread


class _Waiting(NamedTuple):
    texts: list[str | None]
    answer: asyncio.Future[list[str]]


class Batcher:
    """No request waits for company: a batch is whatever gathered while the one before was scored."""

    def __init__(self, model: Model) -> None:
        self._model, self._free = model, model.threads
        self._pool = ThreadPoolExecutor(model.threads)
        self._waiting: deque[_Waiting] = deque()
        self._timer: asyncio.TimerHandle | None = None

    def score(self, texts: list[str | None]) -> asyncio.Future[list[str]]:
        """Each post's result, as JSON."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._start)  # after the other requests that have already arrived
        self._waiting.append(waiting := _Waiting(texts, loop.create_future()))
        return waiting.answer

    def _start(self, overdue: bool = False) -> None:
        if self._timer:
            self._timer.cancel()
        while self._free and self._waiting:
            # Small batches side by side would only take turns at Python's lock.
            few = sum(len(waiting.texts) for waiting in islice(self._waiting, _FEW_POSTS)) < _FEW_POSTS
            if few and self._free < self._model.threads and not overdue:
                self._timer = asyncio.get_running_loop().call_later(_PATIENCE, self._start, True)
                return
            batch: list[_Waiting] = []
            texts: list[str | None] = []
            while self._waiting and len(texts) < _BATCH_POSTS:
                batch.append(self._waiting.popleft())
                texts += batch[-1].texts
            work = asyncio.get_running_loop().run_in_executor(self._pool, self._rows, texts, self._free)
            work.add_done_callback(partial(self._hand_out, batch))
            self._free -= 1

    def _rows(self, texts: list[str | None], threads: int) -> list[str]:
        return self._model.results(as_strings(texts), threads).write_ndjson().split("\n")

    def _hand_out(self, batch: list[_Waiting], work: asyncio.Future[list[str]]) -> None:
        self._free += 1
        self._start()
        end = 0
        for texts, answer in batch:
            start, end = end, end + len(texts)
            if answer.cancelled():
                continue
            if error := work.exception():
                answer.set_exception(error)
            else:
                answer.set_result(work.result()[start:end])

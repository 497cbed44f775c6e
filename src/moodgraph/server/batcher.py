"""Score the posts of concurrent requests together."""

import asyncio
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import NamedTuple

from moodgraph.inputs import as_strings
from moodgraph.scoring.model import Model
from moodgraph.scoring.query import Query

_BATCH_POSTS = 2000  # a batch takes no further request once it has this many
_FEW_POSTS = 64
_PATIENCE = 0.02  # seconds that a few posts wait for a running batch before they take another thread


class Posts(NamedTuple):
    texts: list[str | None]
    query: Query
    targets: list[str | None]  # for a query with a target column

    @property
    def rows(self) -> int:
        return len(self.texts) * self.query.rows_per_post


class _Waiting(NamedTuple):
    posts: Posts
    answer: asyncio.Future[list[str]]


class Batcher:
    """No request waits for company: a batch is whatever gathered while the one before was scored."""

    def __init__(self, model: Model) -> None:
        self._model, self._free = model, model.threads
        self._pool = ThreadPoolExecutor(model.threads)
        self._waiting: deque[_Waiting] = deque()
        self._timer: asyncio.TimerHandle | None = None

    def score(self, posts: Posts) -> asyncio.Future[list[str]]:
        """Each row of the results, as JSON."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._start)  # after the other requests that have already arrived
        self._waiting.append(waiting := _Waiting(posts, loop.create_future()))
        return waiting.answer

    def _start(self, overdue: bool = False) -> None:
        if self._timer:
            self._timer.cancel()
        while self._free and self._waiting:
            # Small batches side by side would only take turns at Python's lock.
            few = sum(waiting.posts.rows for waiting in islice(self._waiting, _FEW_POSTS)) < _FEW_POSTS
            if few and self._free < self._model.threads and not overdue:
                self._timer = asyncio.get_running_loop().call_later(_PATIENCE, self._start, True)
                return
            batch: list[_Waiting] = []
            posts = Posts([], self._waiting[0].posts.query, [])
            while self._waiting and posts.rows < _BATCH_POSTS and self._waiting[0].posts.query == posts.query:
                batch.append(self._waiting.popleft())
                posts.texts.extend(batch[-1].posts.texts)
                posts.targets.extend(batch[-1].posts.targets)
            work = asyncio.get_running_loop().run_in_executor(self._pool, self._rows, posts, self._free)
            work.add_done_callback(partial(self._hand_out, batch))
            self._free -= 1

    def _rows(self, posts: Posts, threads: int) -> list[str]:
        targets = as_strings(posts.targets) if posts.targets else None
        results = self._model.results(as_strings(posts.texts), threads, posts.query, targets)
        return results.write_ndjson().split("\n")

    def _hand_out(self, batch: list[_Waiting], work: asyncio.Future[list[str]]) -> None:
        self._free += 1
        self._start()
        end = 0
        for posts, answer in batch:
            start, end = end, end + posts.rows
            if answer.cancelled():
                continue
            if error := work.exception():
                answer.set_exception(error)
            else:
                answer.set_result(work.result()[start:end])

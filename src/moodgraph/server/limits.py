"""What the server takes on, and how it says no."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

MOST_BODY_BYTES = 4_000_000
MOST_POSTS = 5_000  # in one request
MOST_QUEUED_POSTS = 20_000
MOST_HELD_BYTES = 64_000_000  # of all unanswered requests together
MOST_HEADER_BYTES = 65_536
HEADER_SECONDS = 10
BODY_SECONDS = 30

Hold = Callable[[int], None]


class Refusal(Exception):
    """The reason goes to the client, and never quotes a post."""

    def __init__(self, status: int, reason: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(reason)
        self.status, self.headers = status, headers


class Allowance:
    """A quantity that unanswered requests share. Only the event loop's thread may use it."""

    def __init__(self, most: int, unit: str) -> None:
        self.most, self.unit, self.used = most, unit, 0

    @contextmanager
    def share(self) -> Iterator[Hold]:
        """A function by which one request takes more. All that it took is given back at the end."""
        mine = 0

        def hold(amount: int) -> None:
            nonlocal mine
            # A lone request is always taken, or its client could retry for ever.
            if amount and self.used > mine and self.used + amount > self.most:
                reason = f"The queue is full: it holds {self.most:,} {self.unit}. Try again shortly."
                raise Refusal(503, reason, {"Retry-After": "1"})
            mine += amount
            self.used += amount

        try:
            yield hold
        finally:
            self.used -= mine

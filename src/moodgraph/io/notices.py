"""What a reader skipped, left out or doubted."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

MOST_MESSAGES = 20
MOST_NAMED_RECORDS = 10
MALFORMED = "Malformed records skipped"


class Notices:
    """Messages and tallies for the user. A million faults still make a short list."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._messages: list[str] = []
        self._unshown = 0

    def add(self, message: str) -> None:
        if message in self._messages:
            return
        if len(self._messages) < MOST_MESSAGES:
            self._messages.append(message)
        else:
            self._unshown += 1

    def count(self, reason: str, n: int = 1) -> None:
        """Tally something that happens many times. It is shown as "REASON: N"."""
        if n:
            self.counts[reason] += n

    def record(self, message: str, reason: str = MALFORMED) -> None:
        """A fault in one record. The first few are named and all are counted."""
        self.count(reason)
        if self.counts[reason] <= MOST_NAMED_RECORDS:
            self.add(message)

    def lines(self) -> list[str]:
        more = [f"... and {self._unshown:,} more notices."] if self._unshown else []
        tallies = [f"{reason}: {n:,}" for reason, n in list(self.counts.items())[:MOST_MESSAGES]]
        return [*self._messages, *more, *tallies]


@contextmanager
def or_warnings(notices: Notices | None) -> Iterator[Notices]:
    """The caller's notices, or else new ones that become warnings at the end."""
    own = notices or Notices()
    yield own
    if notices is None:
        for line in own.lines():
            warnings.warn(line, stacklevel=4)

"""What a reader skipped, left out or doubted, and the summary that accounts for every row."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from moodgraph.errors import InputError

MOST_MESSAGES = 20
MOST_NAMED_RECORDS = 10
MALFORMED = "Malformed records skipped"
NOT_POSTS = "Records that are not posts"
_FLAG = re.compile(r"(?<= )--([a-z]+(?:-[a-z]+)*)")


class Notices:
    """Messages and tallies for the user. A million faults still make a short list.

    `left_out` counts, by reason, the rows of the input that gave no result. `counts` has every tally.
    """

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()
        self._messages: list[str] = []
        self._unshown = 0
        self._harmless: set[str] = set()

    def inform(self, message: str) -> None:
        """A message that reports no doubt, and so gives no warning in Python."""
        self._harmless.add(message)
        self.add(message)

    def add(self, message: str) -> None:
        if message in self._messages:
            return
        if len(self._messages) < MOST_MESSAGES:
            self._messages.append(message)
        else:
            self._unshown += 1

    def count(self, reason: str, n: int = 1) -> None:
        """Tally something that happens many times and costs no row. It is shown as "REASON: N"."""
        if n:
            self.counts[reason] += n

    def leave_out(self, reason: str, n: int = 1) -> None:
        """Tally rows that give no result. Each row must be left out once, for one reason."""
        if n:
            self.counts[reason] += n
            self.left_out[reason] += n

    def record(self, message: str, reason: str = MALFORMED) -> None:
        """A fault in one record, which is lost if it is malformed. The first few are named."""
        (self.leave_out if reason == MALFORMED else self.count)(reason)
        if self.counts[reason] <= MOST_NAMED_RECORDS:
            self.add(message)

    @contextmanager
    def apart(self) -> Iterator["Notices"]:
        """For reading labels, edges and the like: what is left out there is reported, but is no post."""
        before = self.left_out.copy()
        try:
            yield self
        finally:
            self.left_out = before

    def rows_in(self, results: int) -> int:
        return results + self.left_out.total()

    def lines(self) -> list[str]:
        return self._remarks() + _tallies(self.left_out)

    def warnings(self) -> list[str]:
        """Notices name options by their flags, and these by their keywords."""
        lines = [line for line in self.lines() if line not in self._harmless]
        return [_FLAG.sub(lambda flag: _keyword(flag[1]), line) for line in lines]

    def summary(self, verb: str, results: int, detail: str = "") -> str:
        """A command's last words: the notices, "VERB 8 of 10 posts: DETAIL." and why 2 are missing.

        Raises `InputError` if not one post could be read, so call it before the output is put in place.
        """
        if not results and self.left_out.keys() <= {MALFORMED, NOT_POSTS}:
            raise self.nothing_read()
        headline = f"{verb} {results:,} of {self.rows_in(results):,} posts{detail and ': '}{detail}."
        return "\n".join([*self._remarks(), headline, *_tallies(self.left_out)])

    def nothing_read(self) -> InputError:
        causes = [line.removesuffix(".") + "." for line in self.warnings()[-3:]]
        return InputError(" ".join(["No post could be read.", *causes, "Check that this is the right file."]))

    def _remarks(self) -> list[str]:
        more = [f"... and {self._unshown:,} more notices."] if self._unshown else []
        return [*self._messages, *more, *_tallies(self.counts - self.left_out)]


def _keyword(flag: str) -> str:
    return "`header=False`" if flag == "no-header" else f"`{flag.replace('-', '_')}`"


def _tallies(counts: Counter[str]) -> list[str]:
    return [f"{reason}: {n:,}" for reason, n in counts.items()]


@contextmanager
def or_warnings(notices: Notices | None) -> Iterator[Notices]:
    """The caller's notices, or else new ones that become warnings at the end."""
    own = notices or Notices()
    yield own
    if notices is None:
        for line in own.warnings():
            warnings.warn(line, stacklevel=4)

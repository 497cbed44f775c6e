"""Narrowing posts by time, text and columns, after joining their authors' attributes."""

import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from functools import cache

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.attributes import Attributes, account_keys
from moodgraph.io.formats.tables import as_text
from moodgraph.io.notices import Notices
from moodgraph.io.options import ReadOptions, several
from moodgraph.io.schema.columns import find_column, listed, spelled
from moodgraph.io.schema.dates import DayOrderError, parse_times
from moodgraph.io.schema.zones import time_zone


def _period(option: str, given: str | date | None, options: ReadOptions) -> tuple[datetime, datetime] | None:
    """The first and last instant of a time, a day, a month or a year."""
    if given is None:
        return None
    zone = time_zone(options.timezone or "UTC")
    text = given.isoformat() if isinstance(given, date) else str(given).strip()
    first, length = text, None if ":" in text or re.fullmatch(r"\d{9,}", text) else "1d"
    if re.fullmatch(r"\d{4}(-\d\d?)?", text):
        first, length = (f"{text}-01", "1mo") if "-" in text else (f"{text}-01-01", "1y")
    cells = pl.Series([first.encode(errors="replace").decode()])
    try:
        wall = parse_times(cells, options.day_first)
    except DayOrderError:
        raise InputError(
            f"{option} {text} could have the day or the month first. Write it as 2024-01-31."
        ) from None
    if wall.has_nulls() or not 1000 < wall.dt.year()[0] < 9000:
        raise InputError(f"{option} {text!r} is not a date. Write it as 2024-01-31 or 2024-01-31T12:00.")
    start = parse_times(cells, options.day_first, zone)[0]
    if length is None:
        return start, start
    following = parse_times(wall.dt.offset_by(length).dt.replace_time_zone(None), None, zone)
    return start, following[0] - timedelta(microseconds=1)


def _pattern(given: str) -> str:
    try:
        pl.Series([""]).str.contains(given)
    except (pl.exceptions.PolarsError, UnicodeError):
        raise InputError(
            f"`match` {given!r} is not a regular expression. "
            "Put \\ before any of ( [ * + ? that is meant as text."
        ) from None
    return f"(?i:{pl.escape_regex(given)}|{given})"  # As typed, too: "$TSLA" is valid but matches nothing.


def _comparable(cells: pl.Series) -> pl.Series:
    """Without regard to case, spaces, a handle's @, or a whole number's .0."""
    return account_keys(cells).fill_null("")


class Selection:
    def __init__(self, options: ReadOptions, attributes: Attributes | None = None) -> None:
        since, until = _period("`since`", options.since, options), _period("`until`", options.until, options)
        if since and until and since[0] > until[1]:
            raise InputError("`since` is later than `until`, so no post could be kept. Swap them.")
        self._since, self._until = since and since[0], until and until[1]
        self.by_time = bool(since or until)
        self._pattern = "|".join(map(_pattern, several(options.match)))
        self._attributes = attributes
        self._conditions = {
            name: _comparable(pl.Series(values, dtype=pl.String))
            for name, values in options.conditions().items()
        }
        self._unseen = {name: set(values) for name, values in self._conditions.items()}
        self._examples: dict[str, list[str]] = {}

    def in_time(self, times: pl.Series) -> pl.Series:
        """Null where there is no time."""
        keep = times.is_not_null() | times.ne(times)
        keep = keep & (times >= self._since) if self._since else keep
        return keep & (times <= self._until) if self._until else keep

    def apply(
        self,
        frame: pl.DataFrame,
        text_column: str,
        times: Callable[[], pl.Series],
        notices: Notices,
        standard: Callable[[pl.DataFrame], pl.DataFrame] = lambda frame: frame,
    ) -> pl.DataFrame:
        """The chosen rows, with any joined attributes. `standard` makes a posts table of `frame`."""

        def kept(keep: pl.Series, reason: str) -> pl.DataFrame:
            notices.leave_out(reason, int((~keep).sum()))
            return frame.filter(keep)

        if self.by_time:
            keep = self.in_time(times())
            notices.leave_out("Posts left out for having no time", keep.null_count())
            frame = kept(keep, "Posts left out by --since or --until")
        if self._pattern:
            keep = as_text(frame[text_column]).str.contains(self._pattern).fill_null(False)
            frame = kept(keep, "Posts left out by --match")
        posts = cache(lambda own=frame: standard(own))
        if self._attributes is not None:
            frame = frame.hstack(self._attributes.of(_authors(posts()), notices))
        if self._conditions:
            tests = [self._meets(name, frame, posts) for name in self._conditions]
            frame = kept(pl.select(pl.all_horizontal(tests)).to_series(), "Posts left out by --where")
        return frame

    def _meets(self, name: str, frame: pl.DataFrame, posts: Callable[[], pl.DataFrame]) -> pl.Series:
        joined = self._attributes.names if self._attributes else {}
        own = spelled(frame.columns, name)
        if own in (None, "author") and spelled(["author"], name):
            columns = list(_authors(posts()))
        elif own := own or joined.get(spelled(joined, name) or ""):
            columns = [frame[own]]
        else:
            own = spelled(posts().columns, name)
            columns = [posts()[own] if own else frame.to_series().clear(frame.height)]
        values = list(map(_comparable, columns))
        wanted = self._conditions[name]
        for cells in values if self._unseen[name] else ():
            self._unseen[name] -= set(wanted.filter(wanted.is_in(cells.implode())))
            self._examples.setdefault(name, cells.unique(maintain_order=True).head(9).to_list())
        return pl.select(pl.any_horizontal(cells.is_in(wanted.implode()) for cells in values)).to_series()

    def finish(self, notices: Notices) -> None:
        """A value or a table that matched nothing is more likely a slip than a finding."""
        if self._attributes is not None and not self._attributes.matched and self._attributes.asked:
            raise InputError(
                "No author of these posts is in the table to `join`. "
                "Check that both name accounts in the same way, or name the posts' with `author_column`."
            )
        for name, values in self._unseen.items():
            if values and self._examples.get(name):
                notices.add(
                    f"No post has {listed(sorted(values))} in the column {name!r}, "
                    f"which holds {listed(self._examples[name], 8)}."
                )


def _authors(posts: pl.DataFrame) -> Iterator[pl.Series]:
    yield posts["author"]
    if handle := find_column(posts.drop("author").clear(), "handle", required=False):
        yield posts[handle]

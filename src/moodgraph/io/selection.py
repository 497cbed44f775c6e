"""Narrowing posts with --since, --until and --match."""

import re
from collections.abc import Callable
from datetime import date, datetime, timedelta

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.formats.tables import as_text
from moodgraph.io.notices import Notices
from moodgraph.io.options import ReadOptions
from moodgraph.io.schema.dates import DayOrderError, parse_times


def _period(
    option: str, given: str | date | None, day_first: bool | None
) -> tuple[datetime, datetime] | None:
    """The first and last instant of a time, a day, a month or a year."""
    if given is None:
        return None
    text = given.isoformat() if isinstance(given, date) else str(given).strip()
    first, length = text, None if ":" in text or re.fullmatch(r"\d{9,}", text) else "1d"
    if re.fullmatch(r"\d{4}(-\d\d?)?", text):
        first, length = (f"{text}-01", "1mo") if "-" in text else (f"{text}-01-01", "1y")
    try:
        start = parse_times(pl.Series([first.encode(errors="replace").decode()]), day_first)
    except DayOrderError:
        raise InputError(
            f"{option} {text} could have the day or the month first. Write it as 2024-01-31."
        ) from None
    if start.has_nulls() or not 1000 < start.dt.year()[0] < 9000:
        raise InputError(f"{option} {text!r} is not a date. Write it as 2024-01-31 or 2024-01-31T12:00.")
    return start[0], (start.dt.offset_by(length)[0] - timedelta(microseconds=1) if length else start[0])


class Selection:
    def __init__(self, options: ReadOptions) -> None:
        since = _period("--since", options.since, options.day_first)
        until = _period("--until", options.until, options.day_first)
        if since and until and since[0] > until[1]:
            raise InputError("--since is later than --until, so no post could be kept. Swap them.")
        self._since, self._until = since and since[0], until and until[1]
        self.by_time = bool(since or until)
        self._pattern = None
        if options.match is not None:
            try:
                # As typed, too: "$TSLA" is a valid pattern that matches nothing.
                pl.Series([""]).str.contains(options.match)
                self._pattern = f"(?i){pl.escape_regex(options.match)}|{options.match}"
                pl.Series([""]).str.contains(self._pattern)
            except (pl.exceptions.PolarsError, UnicodeError):
                raise InputError(
                    f"--match {options.match!r} is not a regular expression. "
                    "Put \\ before any of ( [ * + ? that is meant as text."
                ) from None

    def in_time(self, times: pl.Series) -> pl.Series:
        """Null where there is no time."""
        keep = times.is_not_null() | times.ne(times)
        keep = keep & (times >= self._since) if self._since else keep
        return keep & (times <= self._until) if self._until else keep

    def apply(
        self, frame: pl.DataFrame, text_column: str, times: Callable[[], pl.Series], notices: Notices
    ) -> pl.DataFrame:
        if self.by_time:
            keep = self.in_time(times())
            notices.leave_out("Posts left out for having no time", keep.null_count())
            notices.leave_out("Posts left out by --since or --until", int((~keep).sum()))
            frame = frame.filter(keep)
        if self._pattern is not None:
            keep = as_text(frame[text_column]).str.contains(self._pattern).fill_null(False)
            notices.leave_out("Posts left out by --match", int((~keep).sum()))
            frame = frame.filter(keep)
        return frame

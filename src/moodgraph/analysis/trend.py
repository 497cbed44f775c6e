"""Shares and volume over time, in the reader's time zone."""

from datetime import datetime, time, timedelta
from typing import Any, Literal
from zoneinfo import available_timezones

import numpy as np
import polars as pl

from moodgraph.analysis.groups import Rows, class_counts, group_shares
from moodgraph.analysis.scored_posts import ScoredPosts
from moodgraph.errors import InputError
from moodgraph.stats.change_points import find_shifts

Period = Literal["minute", "hour", "day", "week", "month", "quarter", "year"]
# Finest first: the name in Polars, and the usual length in days.
_PERIODS: dict[Period, tuple[str, float]] = {
    "minute": ("1m", 1 / 1440),
    "hour": ("1h", 1 / 24),
    "day": ("1d", 1),
    "week": ("1w", 7),
    "month": ("1mo", 30.44),
    "quarter": ("1q", 91.3),
    "year": ("1y", 365.25),
}
MOST_PERIODS = 1000
_COMFORTABLE_PERIODS, _FEWEST_PERIODS = 130, 5
_STEADY_POSTS, _FEWEST_POSTS = 30, 5  # in the mean period


def time_zone(name: str) -> str:
    """The zone's own spelling."""
    if name.upper() == "UTC":
        return "UTC"
    zone = {known.lower(): known for known in available_timezones()}.get(name.strip().lower(), name)
    try:
        if zone:
            pl.Series([datetime(2000, 1, 1)]).dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
            return zone
    except pl.exceptions.PolarsError:
        pass
    raise InputError(f"There is no time zone {name!r}. Name one like Europe/Paris or America/New_York.")


def _ends(times: pl.Series) -> tuple[datetime, datetime]:
    first, last = times.min(), times.max()
    assert isinstance(first, datetime) and isinstance(last, datetime)
    return first, last


def _starts(times: pl.Series, period: Period) -> pl.Series:
    every = _PERIODS[period][0]
    return pl.datetime_range(*_ends(pl.Series(_ends(times)).dt.truncate(every)), every, eager=True)


def _days(times: pl.Series) -> float:
    first, last = _ends(times)
    return (last - first) / timedelta(days=1)


def _choose_period(times: pl.Series, dates_only: bool) -> Period:
    """The finest that is not crowded, then coarser ones while the periods hold too few posts."""
    days = _days(times)
    shortest = 1 if dates_only or days >= _FEWEST_PERIODS - 1 else 0
    fitting = [
        period
        for period, (_, length) in _PERIODS.items()
        if length >= shortest and (days / length < _COMFORTABLE_PERIODS or period == "year")
    ]
    chosen = fitting[0]
    for coarser in fitting[1:]:
        posts, count = len(times) / len(_starts(times, chosen)), len(_starts(times, coarser))
        if not (
            (posts < _STEADY_POSTS and count >= _FEWEST_PERIODS) or (posts < _FEWEST_POSTS and count > 1)
        ):
            break
        chosen = coarser
    return chosen


def _near_the_rest(times: pl.Series) -> pl.Series:
    """A few wrong dates, such as 1970, must not squeeze all the others into one period."""
    seconds = times.dt.epoch("s")
    low, high = np.quantile(seconds.to_numpy(), [0.05, 0.95], method="nearest")
    reach = max(2 * (high - low), 14 * 86_400)
    return seconds.is_between(low - reach, high + reach)


def _stamps(starts: pl.Series, period: Period) -> pl.Series:
    return starts.dt.to_string("%Y-%m-%d" + " %H:%M" * (_PERIODS[period][1] < 1))


def _by_day(opinions: ScoredPosts, dated: pl.DataFrame) -> Rows:
    days = dated["time"].dt.truncate("1d")
    starts = days.unique().sort()
    groups = starts.search_sorted(days).to_numpy()
    return group_shares(opinions, dated["post"].to_numpy(), groups, _stamps(starts, "day").rename("day"))


def trend(opinions: ScoredPosts, zone: str, period: Period | None = None) -> dict[str, Any] | None:
    """`periods` run without a gap from the first post to the last; `days` lists every day that has posts."""
    dated = opinions.posts.select(time="created_at").with_row_index("post").drop_nulls()
    dated = dated.filter(pl.col("time").dt.year().is_between(2, 9997))  # what Python's dates can hold
    if dated.is_empty():
        return None
    # A bare date is read as midnight UTC. It names a day, and must not slip into the one before.
    is_date = pl.col("time").dt.time() == time()
    dates_only = dated.select(is_date.all()).item()
    local = pl.col("time").dt.convert_time_zone("UTC" if dates_only else zone).dt.replace_time_zone(None)
    dated = dated.with_columns(local)

    shown = dated.filter(_near_the_rest(dated["time"]))
    times = shown["time"]
    period = period or _choose_period(times, dates_only)
    if _days(times) / _PERIODS[period][1] > MOST_PERIODS and period != "year":
        raise InputError(
            f"By {period}, the posts span over {MOST_PERIODS:,} periods. Give a longer --period."
        )
    starts, every = _starts(times, period), _PERIODS[period][0]
    posts, groups = shown["post"].to_numpy(), starts.search_sorted(times.dt.truncate(every)).to_numpy()
    stamps = _stamps(starts, period).rename("start")
    shifts = []
    for place, before, after in find_shifts(class_counts(opinions, posts, groups, len(starts))):
        shares = before / before.sum(), after / after.sum()
        moved = int(abs(shares[1] - shares[0]).round(9).argmax())
        shifts.append(
            {"start": stamps[place], "label": opinions.labels[moved]}
            | {"before": float(shares[0][moved]), "after": float(shares[1][moved])}
            | {"posts_before": int(before.sum()), "posts_after": int(after.sum())}
        )
    first, last = _ends(dated["time"])
    return {
        "timezone": None if dates_only else zone,
        "period": period,
        "first": first.date().isoformat(),
        "last": last.date().isoformat(),
        "end": _stamps(starts.tail(1).dt.offset_by(every), period)[0],
        "undated": len(opinions.posts) - len(dated),
        "outlying": len(dated) - len(shown),
        "periods": group_shares(opinions, posts, groups, stamps),
        "shifts": shifts,
        "days": _by_day(opinions, dated),
    }

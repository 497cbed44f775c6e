"""Shares and volume over time, in the reader's time zone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from functools import cached_property
from operator import itemgetter
from typing import Any, Literal

import numpy as np
import polars as pl

from moodgraph.analysis.composition import Grouping, change_in_composition
from moodgraph.analysis.groups import Rows, group_shares, period_shifts
from moodgraph.analysis.scored_posts import ScoredPosts
from moodgraph.arrays import Ints
from moodgraph.errors import InputError
from moodgraph.stats.intervals import Z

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
_FEWEST_PEAK_POSTS = 10
_FALSE_PEAKS = 0.003  # the chance that any class's peak is called significant in a steady series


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


def _local(times: pl.Series, zone: str | None) -> pl.Series:
    times = times.set(~times.dt.year().is_between(2, 9997).fill_null(True), None)  # as Python's dates
    return times.dt.convert_time_zone(zone or "UTC").dt.replace_time_zone(None)


@dataclass(frozen=True)
class Timeline:
    """The periods, without a gap from the first post to the last."""

    period: Period
    zone: str | None  # None for bare dates
    moments: pl.Series  # when each period starts
    times: pl.Series  # each post's local time, or null

    @classmethod
    def of(cls, created_at: pl.Series, zone: str, period: Period | None = None) -> "Timeline | None":
        if period is not None and period not in _PERIODS:
            raise InputError(f"There is no period {period!r}. Set `period` to one of: {', '.join(_PERIODS)}.")
        # A bare date is read as midnight UTC. It names a day, and must not slip into the one before.
        dates_only = (created_at.dt.time() == time()).all()
        times = _local(created_at, None if dates_only else zone)
        if (dated := times.drop_nulls()).is_empty():
            return None
        shown = dated.filter(_near_the_rest(dated))
        period = period or _choose_period(shown, dates_only)
        length = _PERIODS[period][1]
        if dates_only and length < 1:
            raise InputError(
                f"These posts have dates but no times of day. Give a longer `period` than {period}."
            )
        if _days(shown) / length > MOST_PERIODS and period != "year":
            raise InputError(
                f"By {period}, the posts span over {MOST_PERIODS:,} periods. Give a longer `period`."
            )
        return cls(period, None if dates_only else zone, _starts(shown, period), times)

    def over(self, created_at: pl.Series) -> "Timeline":
        """The same periods for other posts."""
        return replace(self, times=_local(created_at, self.zone))

    @cached_property
    def starts(self) -> pl.Series:
        return _stamps(self.moments, self.period).rename("start")

    @cached_property
    def periods(self) -> Ints:
        """Each post's period, or -1 for one that is undated or far from the rest."""
        starts = self.times.dt.truncate(_PERIODS[self.period][0])
        places = pl.int_range(len(self.moments), dtype=pl.Int32, eager=True)
        return starts.replace_strict(self.moments, places, default=-1).to_numpy()

    @property
    def members(self) -> tuple[Ints, Ints]:
        """The posts that are in a period, and their periods."""
        posts = np.flatnonzero(self.periods >= 0)
        return posts, self.periods[posts]

    def shares(self, scored: ScoredPosts) -> Rows:
        return group_shares(scored, *self.members, self.starts)


def _by_day(scored: ScoredPosts, times: pl.Series) -> Rows:
    days = times.drop_nulls().dt.truncate("1d")
    starts = days.unique().sort()
    posts, groups = times.is_not_null().arg_true().to_numpy(), starts.search_sorted(days).to_numpy()
    return group_shares(scored, posts, groups, _stamps(starts, "day").rename("day"))


def fewest_drawn(periods: Rows) -> int:
    """A period with fewer posts gets no shares in a chart, where its swings would drown the rest."""
    return int(np.clip(np.mean([row["posts"] for row in periods if row["posts"]]) // 10, 2, 20))


def _stands_out(share: float, low: float, usual: float, tests: int) -> bool:
    """By Chernoff's bound, on as many independent posts as the share's Wilson interval is worth."""
    if not 0 < usual < low:
        return False
    worth = Z**2 * low * (1 - low) / max(share - low, 1e-9) ** 2
    pairs = (share, usual), (1 - share, 1 - usual)
    return worth * sum(p * math.log(p / q) for p, q in pairs if p > 0) > math.log(tests / _FALSE_PEAKS)


def _peaks(periods: Rows, labels: list[str]) -> Rows:
    """Where each class has most posts, and its highest share, which may be `significant`."""
    filled = [row for row in periods if row["posts"]]
    steady = [row for row in filled if row["posts"] >= max(fewest_drawn(periods), _FEWEST_PEAK_POSTS)]
    if len(steady) < 2:
        return []
    peaks = []
    for label in labels:
        share = f"share_{label}"
        counts = [row[share] * row["posts"] for row in filled]
        usual, top = sum(counts) / sum(row["posts"] for row in filled), max(steady, key=itemgetter(share))
        if usual:
            peaks.append(
                {
                    "label": label,
                    "most_start": filled[int(np.argmax(counts))]["start"],
                    "most_posts": round(max(counts)),
                }
                | {"highest_start": top["start"], "highest_share": top[share], "usual_share": round(usual, 6)}
                | {
                    "significant": _stands_out(
                        top[share], top[f"low_{label}"], usual, len(steady) * len(labels)
                    )
                }
            )
    return peaks


def trend(scored: ScoredPosts, timeline: Timeline, groupings: Sequence[Grouping] = ()) -> dict[str, Any]:
    """`periods`, `days`, `shifts` and `peaks`. A change in `composition` may explain a shift or peak."""
    periods, (posts, groups) = timeline.shares(scored), timeline.members
    shifts = period_shifts(scored, posts, groups, len(periods))
    cuts = [0, *(shift["period"] for shift in shifts), len(periods)]
    for shift, first, cut, last in zip(shifts, cuts, cuts[1:], cuts[2:], strict=False):
        near = (groups >= first) & (groups < last)
        has_label = scored.predicted[posts[near], scored.labels.index(shift["label"])]
        shift["composition"] = change_in_composition(posts[near], groups[near] >= cut, has_label, groupings)
    peaks, starts = _peaks(periods, scored.labels), timeline.starts.to_list()
    for peak in peaks:
        is_peak = groups == starts.index(peak["highest_start"])
        has_label = scored.predicted[posts, scored.labels.index(peak["label"])]
        peak["composition"] = (
            change_in_composition(posts, is_peak, has_label, groupings) if peak["significant"] else None
        )
    first_time, last_time = _ends(timeline.times)
    return {
        "timezone": timeline.zone,
        "period": timeline.period,
        "first": first_time.date().isoformat(),
        "last": last_time.date().isoformat(),
        "undated": timeline.times.null_count(),
        "outlying": timeline.times.count() - len(posts),
        "periods": periods,
        "shifts": [{"start": timeline.starts[shift.pop("period")]} | shift for shift in shifts],
        "peaks": peaks,
        "days": _by_day(scored, timeline.times),
    }

"""A report's figures for groups of posts: by a column, a target, a hashtag, a mention or a language."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from moodgraph.analysis.composition import Grouping
from moodgraph.analysis.content.quotes import QuoteSample
from moodgraph.analysis.content.terms import Contrasts
from moodgraph.analysis.groups import BLANK, MOST_GROUPS, Rows, group_shares, largest_groups, pair_differences
from moodgraph.analysis.scored_posts import ScoredPosts
from moodgraph.analysis.trend import Timeline
from moodgraph.arrays import Ints

SHOWN_GROUPS = {"column": 25, "topic": 25, "target": 25, "hashtag": 12, "mention": 12, "language": 12}
_MOST_LINES, _MOST_COMPARED = 6, 12
_FEWEST_PER_PERIOD = 5


@dataclass(frozen=True)
class Groups:
    """The largest groups of one kind. Post `posts[i]` is in the group `names[groups[i]]`."""

    kind: str
    name: str
    target: str | None  # if only the posts about one of several targets are grouped
    names: pl.Series
    posts: Ints
    groups: Ints
    count: int  # of all the groups
    size: int  # of all the posts

    @classmethod
    def of(
        cls, kind: str, name: str, members: pl.DataFrame, size: int, target: str | None = None
    ) -> "Groups":
        names, chosen, count = largest_groups(
            members.with_columns(pl.col("value").fill_null(BLANK)), MOST_GROUPS
        )
        return cls(
            kind, name, target, names, chosen["post"].to_numpy(), chosen["group"].to_numpy(), count, size
        )

    @property
    def is_chosen(self) -> bool:
        """The user asked for these groups, so they get the closer look."""
        return self.kind in ("column", "target")

    def largest(self, most: int) -> tuple[Ints, Ints, pl.Series]:
        inside = self.groups < most
        return self.posts[inside], self.groups[inside], self.names.head(most)

    @cached_property
    def grouping(self) -> Grouping:
        """A post that is in several groups goes with the largest."""
        posts, groups, names = self.largest(_MOST_COMPARED)
        first = np.full(self.size, -1, np.int16)
        first[posts[::-1]] = groups[::-1]
        return Grouping(self.name, names.to_list(), first)

    def members(self) -> pl.DataFrame:
        """`post` and `value`, for the groups that a page shows."""
        posts, groups, names = self.largest(SHOWN_GROUPS[self.kind])
        return pl.DataFrame({"post": posts, "value": names.gather(groups)}).filter(pl.col("value") != BLANK)

    def about(self) -> dict[str, Any]:
        return {"kind": self.kind, "name": self.name} | ({"target": self.target} if self.target else {})


def _over_time(scored: ScoredPosts, groups: Groups, timeline: Timeline, quotes: QuoteSample) -> Rows:
    """The largest groups' shares in each period, for those with enough posts to draw."""
    count = len(timeline.starts)
    steady = int((np.bincount(groups.groups) >= _FEWEST_PER_PERIOD * min(count, 10)).sum())
    if count < 2 or steady < 2:
        return []
    posts, places, names = groups.largest(min(steady, _MOST_LINES))
    dated = timeline.periods[posts] >= 0
    posts, cells = posts[dated], (places.astype(np.int64) * count + timeline.periods[posts])[dated]
    rows = group_shares(scored, posts, cells, pl.concat([timeline.starts] * len(names)))
    quotes.request(rows, posts, cells, per_class=1, delay=3)
    lines = [{"value": name, "periods": rows[place * count :][:count]} for place, name in enumerate(names)]
    return [line for line in lines if any(period["posts"] for period in line["periods"])]


def breakdown_figures(
    scored: ScoredPosts, groups: Groups, timeline: Timeline | None, contrasts: Contrasts, quotes: QuoteSample
) -> dict[str, Any]:
    """`rows` has the largest of `all`. Chosen groups also have `differences`, `over_time` and `terms`."""
    rows = group_shares(scored, groups.posts, groups.groups, groups.names)
    quotes.request(rows[: SHOWN_GROUPS[groups.kind]], groups.posts, groups.groups)
    figures = groups.about() | {"all": groups.count, "rows": rows}
    if not groups.is_chosen or len(rows) < 2:
        return figures
    posts, places, names = groups.largest(_MOST_COMPARED)
    return figures | {
        "differences": pair_differences(scored, posts, places, len(names), names=names).to_dicts(),
        "over_time": _over_time(scored, groups, timeline, quotes) if timeline else [],
        "terms": contrasts.of_groups(groups.grouping.groups, groups.grouping.values),
    }


def period_terms(time: dict[str, Any], timeline: Timeline, contrasts: Contrasts) -> Rows:
    """The words of the periods that matter most: peaks, the starts of shifts, then the busiest."""
    busiest = sorted(time["periods"], key=lambda row: -row["posts"])
    notable = [peak["highest_start"] for peak in time["peaks"] if peak["significant"]][:3]
    notable += [row["start"] for row in [*time["shifts"], *busiest]]
    starts = sorted(list(dict.fromkeys(notable))[:_MOST_COMPARED])
    places = {start: place for place, start in enumerate(starts)}
    groups = np.array([*(places.get(start, -1) for start in timeline.starts), -1], np.int16)
    return contrasts.of_groups(groups[timeline.periods], starts)


def splits(assigned: Ints, count: int, chosen: Iterable[Groups], timeline: Timeline | None) -> Rows:
    """For the periods and for each set of groups: their `posts`, and each topic's `counts` in them."""
    parts: list[tuple[dict[str, Any], Ints, Ints, Sequence[str] | pl.Series]] = []
    if timeline:
        parts.append(({"kind": "period", "name": timeline.period}, *timeline.members, timeline.starts))
    parts += [(groups.about(), *groups.largest(_MOST_COMPARED)) for groups in chosen]
    found = []
    for about, posts, groups, names in parts:
        cells = (assigned[posts] + 1) * len(names) + groups
        counts = np.bincount(cells, minlength=(count + 1) * len(names)).reshape(count + 1, -1)
        if len(names) > 1:
            found.append(
                about
                | {"groups": list(names), "posts": counts.sum(axis=0).tolist(), "counts": counts[1:].tolist()}
            )
    return found

"""Shares and their differences between groups, as tables."""

import os
from collections.abc import Mapping, Sequence
from datetime import time
from typing import Any, Literal

import numpy as np
import polars as pl

from moodgraph.analysis.checked import checked_posts
from moodgraph.analysis.coders import LabelColumns
from moodgraph.analysis.groups import (
    MOST_GROUPS,
    class_counts,
    cross_groups,
    estimate_shares,
    pair_differences,
)
from moodgraph.analysis.predictions import Scoring
from moodgraph.analysis.scored_posts import ScoredPosts
from moodgraph.errors import InputError
from moodgraph.io import Notices, ReadOptions, like
from moodgraph.io.notices import or_warnings
from moodgraph.io.options import several
from moodgraph.io.schema.columns import plain
from moodgraph.io.schema.zones import time_zone
from moodgraph.scoring.model import Model
from moodgraph.scoring.query import TaskOption
from moodgraph.scoring.results import TARGET
from moodgraph.scoring.targets import TargetOption

Period = Literal["hour", "day", "week", "month", "quarter", "year"]
_STEPS = {"hour": "1h", "day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}
_OWN_COLUMNS = {"task", "label", "posts", "share", "low", "high"}


def _periods(times: pl.Series, period: Period, zone: str | None) -> pl.Series:
    """The start of each post's period. A bare date names a day, whatever the zone."""
    if not times.count():
        raise InputError("`period` needs the posts' times. Name their column with `created_at_column`.")
    is_dates = (times.dt.time() == time()).all()
    local = times.dt.convert_time_zone("UTC" if is_dates else time_zone(zone or "UTC")).dt.replace_time_zone(
        None
    )
    starts = local.dt.truncate(_STEPS[period]).alias("period")
    return starts if period == "hour" else starts.dt.date()


def _grouped(
    posts: Any,
    by: Any,
    checked: Any,
    period: Period | None,
    scoring: Scoring,
    label_column: LabelColumns,
    options: dict[str, Any],
) -> list[tuple[ScoredPosts, list[pl.Series]]]:
    """Each task's posts, with the columns that group them."""
    names = list(dict.fromkeys(map(str, several(by))))
    if period is not None and period not in _STEPS:
        raise InputError(f"There is no period {period!r}. Give `period` one of: {', '.join(_STEPS)}.")
    with or_warnings(options.pop("notices", None)) as notices:
        reading = ReadOptions.of(**options)
        tasks = checked_posts(
            posts, checked, scoring, reading, notices, names, label_column, scoring.label_map
        )
        tasks = tasks if scoring.tasks is not None else tasks[:1]
        _note_unchecked(tasks, notices)
    return [
        (
            scored,
            [
                *map(scored.column, names),
                *([_periods(scored.posts["created_at"], period, reading.timezone)] if period else []),
            ],
        )
        for scored in tasks
    ]


def _note_unchecked(tasks: list[ScoredPosts], notices: Notices) -> None:
    for scored in tasks:
        if tasks[0].checked and not scored.checked:
            notices.add(f"The sheet has no labels for {scored.task}, so its shares are not corrected.")


def _target_column(scored: ScoredPosts, columns: list[pl.Series]) -> list[pl.Series]:
    """Feelings toward different targets are never pooled."""
    is_named = any(plain(cells.name) == TARGET for cells in columns)
    return [scored.posts[TARGET]] if TARGET in scored.posts.columns and not is_named else []


def _joined(posts: Any, tables: list[tuple[str, pl.DataFrame]]) -> Any:
    is_one = len({task for task, _ in tables}) == 1
    parts = (
        table if is_one else table.select(pl.lit(task).alias("task"), pl.all()) for task, table in tables
    )
    return like(posts, pl.concat(parts))


def shares(
    posts: Any,
    by: str | Sequence[str] | None = None,
    checked: Any = None,
    *,
    period: Period | None = None,
    model: Model | str | os.PathLike[str] | None = None,
    tasks: TaskOption | None = None,
    target: TargetOption | None = None,
    target_column: str | None = None,
    prediction_column: str | None = None,
    label_column: LabelColumns = None,
    label_map: Mapping[str, str] | None = None,
    **options: Any,
) -> Any:
    """Each label's share of the posts, with a 95% interval: overall, or in the groups of `by` and `period`.

    `posts` is a path or a pandas or Polars table, scored or not. `checked` is a labelled sheet from `sample`,
    or a list of them. It corrects the shares; without it they count the predictions, and the intervals leave
    out the model's errors. `label_column` and `label_map` describe that sheet. `prediction_column` takes
    labels from elsewhere in place of a model's. `options` are the reading options.

    The table has the `by` columns, `label`, `posts` (how many were predicted to have the label), `share`,
    `low` and `high`. A column `task` leads if there are several tasks, and `target` if there are targets.
    """
    scoring, tables = Scoring(model, tasks, target, target_column, prediction_column, label_map), []
    for scored, columns in _grouped(posts, by, checked, period, scoring, label_column, options):
        keys, members, groups = cross_groups(_target_column(scored, columns) + columns, len(scored.posts))
        size, labels = max(len(keys), 1), len(scored.labels)
        clashes = _OWN_COLUMNS & {*keys.columns}
        estimates = zip(["share", "low", "high"], estimate_shares(scored, members, groups, size), strict=True)
        table = {
            **{
                f"input_{cells.name}" if cells.name in clashes else cells.name: cells.gather(
                    np.arange(size).repeat(labels)
                )
                for cells in keys
            },
            "label": scored.labels * size,
            "posts": class_counts(scored, members, groups, size).ravel(),
            **{name: cells.ravel().round(6) for name, cells in estimates},
        }
        tables.append((scored.task, pl.DataFrame(table)))
    return _joined(posts, tables)


def differences(
    posts: Any,
    by: str | Sequence[str] | None = None,
    checked: Any = None,
    *,
    period: Period | None = None,
    model: Model | str | os.PathLike[str] | None = None,
    tasks: TaskOption | None = None,
    target: TargetOption | None = None,
    target_column: str | None = None,
    prediction_column: str | None = None,
    label_column: LabelColumns = None,
    label_map: Mapping[str, str] | None = None,
    **options: Any,
) -> Any:
    """Each label's share in one group less that in another, for all pairs of groups by `by` and `period`.

    The parameters are those of `shares`. The table has `first`, `second`, `label`, `difference`, `low` and
    `high`. A label's intervals hold together at 95%, so any pair whose interval leaves out 0 can be said to
    differ. With targets, groups are compared within each `target`, unless `by` names it.
    """
    if not several(by) and period is None:
        raise InputError("There are no groups to compare. Name a column with `by`.")
    scoring, tables = Scoring(model, tasks, target, target_column, prediction_column, label_map), []
    for scored, columns in _grouped(posts, by, checked, period, scoring, label_column, options):
        keys, members, groups = cross_groups(columns, len(scored.posts))
        if not 1 < len(keys) <= MOST_GROUPS:
            raise InputError(
                f"The posts form {len(keys):,} groups. Give `by` a column with 2 to {MOST_GROUPS} values."
            )
        names = (
            keys.to_series()
            if keys.width == 1
            else keys.select(pl.concat_str(pl.all(), separator=" / ", ignore_nulls=True)).to_series()
        )
        targets, _, within = cross_groups(_target_column(scored, columns), len(scored.posts))
        within = within[members]
        for number in range(max(len(targets), 1)):
            own = within == number
            table = pair_differences(scored, members[own], groups[own], len(keys), names=names)
            tables.append(
                (
                    scored.task,
                    table.select(*(pl.lit(cells[number]).alias(TARGET) for cells in targets), pl.all()),
                )
            )
    return _joined(posts, tables)

"""Where predictions come from: a model, the results that a scored table holds, or a column of labels."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from moodgraph.errors import InputError
from moodgraph.inputs import as_strings
from moodgraph.io import find_column
from moodgraph.io.options import several
from moodgraph.io.schema.columns import listed
from moodgraph.labels import class_numbers, clean_labels, joined_labels, label_flags, label_key, label_sets
from moodgraph.scoring.manifest import LANGUAGE
from moodgraph.scoring.model import Model, as_model
from moodgraph.scoring.parallel import default_threads, in_order
from moodgraph.scoring.query import Query, TaskOption
from moodgraph.scoring.results import (
    NOTE,
    SEPARATOR,
    TARGET,
    ResultColumns,
    TaskColumns,
    as_numbers,
    default_task_name,
)
from moodgraph.scoring.targets import TargetOption

MOST_LABELS = 1000
NO_PREDICTION = "no prediction in the file"
_AFRESH = "Give `model`, such as fast, to score the posts afresh."


@dataclass(frozen=True)
class Scoring:
    """What the user asked for. `label_map` renames the labels in `prediction_column`."""

    model: Model | str | os.PathLike[str] | None = None
    tasks: TaskOption | None = None
    target: TargetOption | None = None
    target_column: str | None = None
    prediction_column: str | None = None
    label_map: Mapping[str, str] | None = None

    @property
    def has_target(self) -> bool:
        return self.target is not None or self.target_column is not None

    @property
    def task_names(self) -> list[str]:
        return [name.strip().lower() for entry in several(self.tasks) for name in str(entry).split(",")]


class TaskLabels(NamedTuple):
    """Without probabilities, each prediction stands in for them as ones and zeros."""

    name: str
    labels: list[str]
    any_of: bool
    has_probabilities: bool


class _Source(NamedTuple):
    """One task's columns. Without probabilities, only its predictions tell its labels."""

    name: str | None
    prediction: str
    probabilities: dict[str, str]  # by label
    any_of: bool | None

    @classmethod
    def of(cls, task: TaskColumns) -> "_Source":
        return cls(
            task.name, task.prediction, dict(zip(task.labels, task.probabilities, strict=True)), task.any_of
        )


def stored_results(table: pl.DataFrame) -> ResultColumns | None:
    """The results that `moodgraph score` left in a table."""
    found = ResultColumns.find(table)
    if found and found.target and as_numbers(table[TARGET]).count():  # some data sets call their labels so
        return replace(found, target=False)
    return found


def _column_source(table: pl.DataFrame, named: str) -> _Source:
    """Probabilities are in columns such as `llm_negative` or `p_negative`, one for each label."""
    column = str(find_column(table, "prediction", named))
    cells = clean_labels(joined_labels(table[column])).drop_nulls().unique()
    seen = {label_key(label) for cell in cells for label in cell.split(SEPARATOR)}
    ours = column == "prediction" or "prediction" not in table.columns
    for prefix in f"{column}_", *["p_", "prob_"] * ours:
        names = [
            name for name in table.columns if name.startswith(prefix) and not table[name].dtype.is_nested()
        ]
        found = {name.removeprefix(prefix): name for name in names if as_numbers(table[name]).count()}
        used = {label: name for label, name in found.items() if label_key(label) in seen}
        if seen and seen == set(map(label_key, used)) and len(found) > 1:
            totals = (
                pl.DataFrame([as_numbers(table[name]) for name in found.values()])
                .drop_nulls()
                .sum_horizontal()
            )
            return _Source(None, column, found if np.allclose(totals, 1, atol=0.02) else used, None)
    return _Source(None, column, {}, None)


class Predictor:
    """Gives the predictions for frames that have a column `text`. A named model wins over stored results."""

    def __init__(self, first: pl.DataFrame, scoring: Scoring) -> None:
        self.source: Literal["model", "stored", "column"]
        self.model: Model | None = None
        self.query: Query | None = None
        self._label_map, self._target_column = None, None
        if scoring.target_column is not None:
            self._target_column = find_column(first, TARGET, scoring.target_column)
        stored = stored_results(first) if scoring.model is None else None
        if scoring.prediction_column is not None:
            for name in "model", "tasks", "target":
                if getattr(scoring, name) is not None:
                    raise InputError(f"`{name}` has no effect with `prediction_column`. Give one of them.")
            self.source, self._label_map = "column", scoring.label_map
            self._sources = [_column_source(first, scoring.prediction_column)]
        elif stored and (stored.target or not scoring.has_target):
            self.source, self._sources = "stored", _stored_sources(stored, scoring)
            self._target_column = TARGET if stored.target else None
        elif scoring.model is None and not stored and find_column_named(first, "prediction"):
            raise InputError(
                "These posts have predictions from elsewhere. Name their column with `prediction_column` to "
                f"use them. {_AFRESH.replace('Give', 'Or give')}"
            )
        else:
            self.source, self.model = "model", as_model(scoring.model, scoring.has_target)
            self.query = self.model.query(scoring.tasks, scoring.target, self._target_column)
            self._sources = list(map(_Source.of, self.query.columns.tasks))
            if LANGUAGE in scoring.task_names:
                self._sources.append(_Source(LANGUAGE, LANGUAGE, {}, False))

    @property
    def columns(self) -> list[str]:
        """Those of the input that hold predictions."""
        sources = [] if self.model else self._sources
        return [name for source in sources for name in (source.prediction, *source.probabilities.values())]

    def over_frames(
        self, work: Callable[[pl.DataFrame], pl.DataFrame], frames: Iterable[pl.DataFrame]
    ) -> Iterator[pl.DataFrame]:
        """`work` on all cores, in parts that suit the model if there is one."""
        return (
            self.model.over_frames(work, frames) if self.model else in_order(work, frames, default_threads())
        )

    def __call__(self, frame: pl.DataFrame, kept: pl.DataFrame, threads: int | None = 1) -> pl.DataFrame:
        """The posts' `kept` columns, once for each target, and then what `by_task` needs."""
        targets = None if self._target_column is None else as_strings(frame[self._target_column])
        results = frame
        if self.model and self.query:
            results, kept = (
                self.model.results(frame["text"], threads, self.query, targets),
                self.query.repeated(kept),
            )
            targets = results[TARGET] if self.query.has_target else None
            if self.query.language and "lang" in kept.columns:
                kept = kept.with_columns(pl.coalesce("lang", results[LANGUAGE]))
        notes = pl.Series(NOTE, dtype=pl.String).clear(len(results))
        if self.source != "column" and NOTE in results.columns:
            notes = as_strings(results[NOTE]).str.strip_chars().replace("", None)
        columns = [notes, *([] if targets is None else [targets.str.strip_chars().alias(TARGET)])]
        for place, source in enumerate(self._sources):
            columns.append(joined_labels(results[source.prediction]).alias(f"prediction {place}"))
            if source.probabilities:
                numbers = np.column_stack(
                    [as_numbers(results[name]) for name in source.probabilities.values()]
                )
                columns.append(
                    pl.Series(f"probabilities {place}", numbers, pl.Array(pl.Float64, numbers.shape[1]))
                )
        if self.source == "stored" and NOTE in frame.columns:
            unscored = np.isnan(numbers[:, 0]) & notes.is_null().to_numpy()
            if (frame["text"].filter(unscored).str.strip_chars() != "").any():
                raise InputError(f"Some of these posts are scored and some are not. {_AFRESH}")
        return kept.hstack(columns)

    def by_task(self, rows: pl.DataFrame) -> Iterator[tuple[TaskLabels, pl.DataFrame]]:
        """The rows with one task's `prediction`, `class`, `probabilities` and, for any-of, `flags`.

        `note` is null exactly where the task has an answer.
        """
        shared = rows.select(pl.exclude(r"^(prediction|probabilities) \d+$"))
        for place, source in enumerate(self._sources):
            numbers = rows[f"probabilities {place}"].to_numpy() if source.probabilities else None
            task, answered, columns = self._read(source, rows[f"prediction {place}"], numbers)
            note = pl.when(~pl.Series(answered)).then(pl.col(NOTE).fill_null(NO_PREDICTION))
            yield task, shared.with_columns(note.alias(NOTE), **columns)

    def _read(
        self, source: _Source, cells: pl.Series, numbers: Any
    ) -> tuple[TaskLabels, Any, dict[str, Any]]:
        labels, label_map = list(source.probabilities), self._label_map
        any_of = cells.str.contains(SEPARATOR).any() if source.any_of is None else source.any_of
        if any_of:
            kinds = cells.unique()  # few, however many the posts
            sets = label_sets(kinds, label_map)
            picks = cells.replace_strict(kinds, range(len(kinds)), return_dtype=pl.Int64).to_numpy()
            answered = sets.is_not_null().to_numpy()[picks] if numbers is None else ~np.isnan(numbers[:, 0])
            seen = sets.explode(empty_as_null=True)
        else:
            seen = cells = clean_labels(cells, label_map, labels)
            answered = cells.is_not_null().to_numpy()
        if numbers is None:
            labels = _labels_seen(seen, source.prediction)
        elif label_map:
            labels = clean_labels(labels, label_map, labels).to_list()
        try:
            if any_of:
                flags = label_flags(sets, labels)[picks]
            else:
                classes = class_numbers(cells.fill_null(labels[0]), labels)
        except InputError:
            raise InputError(
                f"These posts have a prediction with no column of probabilities. {_AFRESH}"
            ) from None
        if numbers is None:
            numbers = flags * 1.0 if any_of else np.eye(len(labels))[classes]
        elif self.model is None:
            _check_probabilities(numbers[answered], any_of)
        columns = {
            "prediction": cells,
            "class": pl.Series(numbers.argmax(axis=1) if any_of else classes, dtype=pl.UInt16),
            "probabilities": pl.Series(numbers, dtype=pl.Array(pl.Float64, len(labels))),
        }
        if any_of:
            columns["flags"] = pl.Series(flags, dtype=pl.Array(pl.Boolean, len(labels)))
        task = TaskLabels(
            source.name or default_task_name(labels), labels, any_of, bool(source.probabilities)
        )
        return task, answered, columns


def find_column_named(table: pl.DataFrame, name: str) -> str | None:
    """The column of that name, in any case, if it has something in it."""
    return next((cells.name for cells in table if cells.name.strip().lower() == name and cells.count()), None)


def _stored_sources(stored: ResultColumns, scoring: Scoring) -> list[_Source]:
    if scoring.target is not None:
        raise InputError(f"These posts are already scored toward targets. Leave out `target`. {_AFRESH}")
    names, wanted = [task.name for task in stored.tasks], scoring.task_names
    if missing := [name for name in wanted if name not in (*names, "all")]:
        raise InputError(f"These posts are scored for {listed(names)}, but not for {missing[0]!r}. {_AFRESH}")
    return [_Source.of(task) for task in stored.tasks if task.name in wanted or wanted in ([], ["all"])]


def _labels_seen(cells: pl.Series, column: str) -> list[str]:
    labels: list[str] = sorted(cells.drop_nulls().unique(), key=label_key)
    fractions = as_numbers(pl.Series(labels, dtype=pl.String)) % 1 != 0
    if not 0 < len(labels) <= MOST_LABELS or (len(labels) > 20 and fractions.any()):
        raise InputError(
            f"The column {column!r} has {len(labels):,} different values, so it does not hold classes. "
            "Give `prediction_column` a column of labels."
        )
    return labels


def _check_probabilities(numbers: Any, any_of: bool) -> None:
    if not ((numbers >= 0) & (numbers <= 1)).all() or not (
        any_of or np.allclose(numbers.sum(axis=1), 1, atol=0.02)
    ):
        raise InputError(f"The probabilities in this scored file do not add up to 1 in every row. {_AFRESH}")

"""A table as the teacher: a scored file, or a column of labels from a language model or another tool."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from moodgraph.analysis.predictions import Predictor, Scoring, find_column_named
from moodgraph.arrays import Floats
from moodgraph.errors import InputError
from moodgraph.inputs import as_strings
from moodgraph.io import find_column
from moodgraph.labels import renamed_labels
from moodgraph.scoring.results import NOTE, ResultColumns, as_numbers
from moodgraph.text.normalise import duplicate_keys
from moodgraph.training.calibration import f1_thresholds


class Answers(NamedTuple):
    labels: list[str]
    probabilities: Floats  # NaN in a row without an answer
    thresholds: tuple[float, ...] = ()  # where any number of labels may hold
    has_probabilities: bool = True  # or only ones and zeros


def _from_probabilities(
    table: pl.DataFrame, names: list[str], label_map: Mapping[str, str] | None
) -> Answers:
    numbers = np.column_stack([as_numbers(table[name]).to_numpy() for name in names])
    if (numbers < 0).any() or (np.abs(numbers.sum(axis=1) - 1) > 0.02).any():
        raise InputError(
            "The teacher's p_ columns do not add up to 1 in every row. "
            "Give probabilities, or name its labels with `prediction_column`."
        )
    return Answers(renamed_labels([name[2:] for name in names], label_map), numbers)


def _from_predictions(table: pl.DataFrame, scoring: Scoring) -> Answers:
    frame = table.with_columns(text=pl.lit(""))
    predictor = Predictor(frame, scoring)
    task, rows = next(predictor.by_task(predictor(frame, frame.select("text"))))
    if len(task.labels) < 2:
        raise InputError(
            f"The teacher gives every post the label {task.labels[0]!r}. Check `prediction_column`."
        )
    numbers = np.where(rows[NOTE].is_null().to_numpy()[:, None], rows["probabilities"].to_numpy(), np.nan)
    thresholds = f1_thresholds(numbers, rows["flags"].to_numpy() * 1.0) if task.any_of else ()
    labels = task.labels if scoring.prediction_column else renamed_labels(task.labels, scoring.label_map)
    return Answers(labels, numbers, thresholds, task.has_probabilities)


def read_answers(table: pl.DataFrame, named: str | None, label_map: Mapping[str, str] | None) -> Answers:
    """For each row: from the column that is `named`, else from `p_` columns, else from a column of labels."""
    if named is None:
        found = ResultColumns.find(table)
        if found and found.tasks[0].any_of:
            return _from_predictions(table, Scoring(label_map=label_map))
        names = [name for name in table.columns if name.startswith("p_")]
        if len(names := found.tasks[0].probabilities if found and found.tasks[0].default else names) > 1:
            return _from_probabilities(table, names, label_map)
        named = find_column_named(table, "prediction") or find_column(table, "label", required=False)
    if named is None:
        raise InputError(
            "Cannot tell which column has the teacher's labels. Name it with `prediction_column`."
        )
    return _from_predictions(table, Scoring(prediction_column=named, label_map=label_map))


def mean_by_post(posts: pl.Series, answered: pl.Series, probabilities: Floats) -> Floats:
    """For each of `posts`, the mean answer for its copies among `answered`, or else NaN."""
    answers = pl.DataFrame(probabilities, orient="row").fill_nan(None)
    means = answers.group_by(duplicate_keys(answered).alias("key")).mean()
    found = duplicate_keys(posts).to_frame("key").join(means, "key", how="left", maintain_order="left")
    return found.drop("key").to_numpy().astype(np.float32)


def answered_posts(table: pl.DataFrame, posts: pl.Series, text_column: object) -> pl.Series:
    """The post that each of the table's rows is about: by its text or, failing that, by its place."""
    column = text_column if text_column in table.columns else find_column(table, "text", required=False)
    texts = as_strings(table[str(column)]) if column else pl.Series(dtype=pl.String)
    matched = duplicate_keys(texts).is_in(duplicate_keys(posts).implode()).sum() if column else 0
    if len(table) == len(posts) and 2 * matched < len(posts):
        return posts
    if not matched:
        raise InputError(
            "The teacher's table has neither the posts' texts nor a row for each post. Give it either."
        )
    return texts

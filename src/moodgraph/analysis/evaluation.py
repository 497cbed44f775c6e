"""Measure predictions against labels."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from moodgraph.analysis.checked import (
    as_sample,
    checked_posts,
    measured,
    refuse_training_posts,
    share_figures,
    with_labels_seen,
)
from moodgraph.analysis.coders import LabelColumns, item_numbers
from moodgraph.analysis.marks import read_marks
from moodgraph.analysis.predictions import Predictor, Scoring, TaskLabels
from moodgraph.analysis.scored_posts import author_clusters
from moodgraph.analysis.sheets import Sheet
from moodgraph.display import Figures, Table
from moodgraph.errors import InputError
from moodgraph.inputs import as_strings
from moodgraph.io import Notices, ReadOptions, as_frame, find_column, is_paths, stream_posts
from moodgraph.io.files import as_list
from moodgraph.io.notices import or_warnings
from moodgraph.labels import joined_labels, one_label_per_text
from moodgraph.scoring.model import Model
from moodgraph.scoring.query import TaskOption
from moodgraph.scoring.results import NOTE, TARGET
from moodgraph.scoring.targets import TargetOption
from moodgraph.stats.prediction_powered import labels_alone

_TITLES = {
    "accuracy": "accuracy",
    "macro_recall": "macro recall",
    "macro_f1": "macro F1",
    "micro_f1": "micro F1",
}
_SHARES = {
    "model": "model's share",
    "labelled": "labels alone (95% interval)",
    "corrected": "corrected (95% interval)",
}
_LINE = "line in input"


def shares_table(shares: list[dict[str, Any]], title: str = "") -> Table:
    shown = [name for name in _SHARES if name in shares[0]]

    def cell(share: dict[str, Any], name: str) -> str:
        ends = "" if name == "model" else f" ({share[f'{name}_low']:.1%} to {share[f'{name}_high']:.1%})"
        return f"{share[name]:.1%}{ends}"

    rows = [[share["label"], *(cell(share, name) for name in shown)] for share in shares]
    return Table(["label", *(_SHARES[name] for name in shown)], rows, title)


def _task_tables(figures: Mapping[str, Any], title: str) -> list[Table]:
    titles = _TITLES | ({} if "confusion" in figures else {"accuracy": "all labels right"})
    headline: list[list[Any]] = [
        [titles[name], f"{figures[name]:.1%}", "{:.1%} to {:.1%}".format(*ends)]
        for name, ends in figures["intervals"].items()
    ]
    if "calibration_error" in figures:
        headline.append(["calibration error", figures["calibration_error"], None])
    each = [
        [label, *(f"{row[name]:.1%}" for name in ("precision", "recall", "f1")), f"{row['support']:,}"]
        for label, row in figures["per_class"].items()
    ]
    tables = [
        Table([f"{figures['posts']:,} posts", "value", "95% interval"], headline, title),
        Table(["label", "precision", "recall", "F1", "posts"], each),
    ]
    if "confusion" in figures:
        rows = [[label, *row] for label, row in zip(figures["labels"], figures["confusion"], strict=True)]
        tables.append(Table(["label \\ predicted", *figures["labels"]], rows))
    return tables + ([shares_table(figures["shares"])] if "shares" in figures else [])


class Evaluation(Figures):
    """The figures of the first task. Those of any others are under `tasks`, by name."""

    def by_task(self) -> dict[str, Mapping[str, Any]]:
        return {self["task"]: self, **self.get("tasks", {})}

    def tables(self) -> list[Table]:
        tasks = self.by_task()
        return [
            table
            for name, figures in tasks.items()
            for table in _task_tables(figures, name * (len(tasks) > 1))
        ]


def _on_task(
    sheet: Sheet, task: TaskLabels, posts: pl.DataFrame, is_first: bool, model: Model | None, notices: Notices
) -> dict[str, Any] | None:
    """`posts` has the predictions for each line of the sheet."""
    cells = sheet.labels(sheet.cells(task.name, is_first, notices), task.labels, task.any_of, notices)
    is_random = not sheet.marks["population"].has_nulls()
    lines, given = sheet.drawn(cells) if is_random else (None, cells.drop_nulls("labels"))
    if not is_first and not cells["filled"].any():
        return None
    task, posts = with_labels_seen(task, posts, given, notices)
    truth, rows = sheet.flags(given, task), given["line"].to_numpy()
    scored = posts[NOTE].is_null().to_numpy()[rows]
    if not (scored.any() and cells["filled"].any()):
        raise InputError(
            f"No post has a label and a prediction for {task.name}. Check `text_column` and `label_column`."
        )
    refuse_training_posts(model, posts["text"][np.unique(rows[scored])], notices)
    [table] = sheet.tables.values()
    items = item_numbers(table, posts["text"], cells["coder"].head(len(table))).to_numpy().astype(np.int64)
    counts: dict[str, Any] = {
        "unlabelled": len(posts) - len(np.unique(rows)),
        "unscored": len(np.unique(rows[~scored])),
    }
    weights = np.ones(len(posts))
    if lines is not None and len(rows):
        lines = lines.with_columns(row=items[lines["line"].to_numpy()])
        sample = as_sample(lines, items[rows], truth, notices)
        weights[sample.rows] = sample.weights
        alone = (
            labels_alone(sample, author_clusters(sheet.identities["author"]), not task.any_of)
            .overall()
            .interval()
        )
        shares = {name: ends[0].round(9) for name, ends in alone.columns("labelled").items()}
        counts["shares"] = pl.DataFrame({"label": task.labels} | shares).to_dicts()
    return measured(task, posts, items[rows[scored]], truth[scored], weights) | counts


def _for_own_targets(rows: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
    """Of each line's results toward several targets, the one that its label is for."""
    if TARGET not in table.columns:
        raise InputError("One label cannot be for several targets. Give one `target`, or a `target_column`.")
    own = as_strings(table[TARGET]).str.strip_chars().str.to_lowercase().gather(rows[_LINE])
    is_own = pl.col(TARGET).str.to_lowercase().eq_missing(own)
    rows = rows.with_columns(is_own=is_own).sort(
        _LINE, "is_own", descending=[False, True], maintain_order=True
    )
    if not (rows := rows.unique(_LINE, keep="first", maintain_order=True))["is_own"].all():
        raise InputError("Some labels are for a target that was not given. Add it to `target`.")
    return rows.drop("is_own")


def _on_labelled(
    sheet: Sheet, texts: pl.Series, scoring: Scoring, notices: Notices
) -> tuple[list[dict[str, Any]], str]:
    [(name, table)] = sheet.tables.items()
    if table.is_empty():
        raise InputError("There is no post to measure. Check the file and any filters.")
    if (read_marks(table)["noun"] == "pairs").any() and not scoring.has_target:
        scoring = replace(scoring, target_column=TARGET)
    if sheet.marks["uncertain"].count():
        notices.add("These posts were picked for being hard, so the figures understate the model.")
    frame = table.with_columns(text=texts)
    predictor = Predictor(frame, scoring)
    rows = predictor(frame, frame.select("text", pl.row_index(_LINE)), None)
    rows = _for_own_targets(rows, table) if len(rows) > len(table) else rows
    if predictor.source == "column":
        if (
            sheet.label_column is not None
            and find_column(table, "label", str(sheet.label_column), False) in predictor.columns
        ):
            raise InputError(
                "`label_column` and `prediction_column` name one column. Name two different ones."
            )
        sheet = replace(sheet, tables={name: table.drop(predictor.columns)})
    if scoring.target_column is not None and sheet.label_column is None:
        sheet = replace(sheet, not_labels=(str(find_column(table, TARGET, scoring.target_column)),))
    found = []
    for place, (task, posts) in enumerate(predictor.by_task(rows)):
        if figures := _on_task(sheet, task, posts, place == 0, predictor.model, notices):
            found.append({"task": task.name} | figures)
        elif scoring.tasks is not None:
            notices.add(f"There is no column of labels named {task.name}, so that task is not measured.")
    return found, predictor.source


def _labelled_table(
    texts: Any, labels: Any, reading: ReadOptions, notices: Notices
) -> tuple[str, pl.DataFrame, pl.Series]:
    """The table's name, its rows and their texts."""
    if labels is not None:
        if getattr(texts, "ndim", 1) < 2 and not isinstance(texts, pl.DataFrame):
            texts = as_strings(texts).to_frame("text")
        table, labels = as_frame(texts), joined_labels(labels)
        one_label_per_text(table, labels)
        texts = table.with_columns(label=labels)
        if table.width == 1 and reading == ReadOptions():
            return "the table", texts, as_strings(table.to_series())
    stream = stream_posts(texts, reading, notices)
    table, paths = pl.concat(stream), as_list(texts) if is_paths(texts) else []
    # Rows go by their numbers in a file only if the table is all of one file.
    is_whole = len(paths) == 1 and paths[0].is_file() and not notices.left_out
    name = str(paths[0]) if is_whole else "the posts that were read" if paths else "the table"
    return name, table, as_strings(table[stream.text_column])


def evaluate(
    texts: Any,
    labels: Any = None,
    model: Model | str | os.PathLike[str] | None = None,
    label_map: Mapping[str, str] | None = None,
    *,
    label_column: LabelColumns = None,
    checked: Any = None,
    tasks: TaskOption | None = None,
    target: TargetOption | None = None,
    target_column: str | None = None,
    prediction_column: str | None = None,
    **options: Any,
) -> Evaluation:
    """Accuracy, macro and per-class figures with 95% intervals, the confusion matrix, and calibration.

    `texts` and `labels` are two columns; or `texts` is a path or a pandas or Polars table that holds both.
    Without a `model`, a scored table's own results are measured, or those in `prediction_column`; other posts
    get the default model. With `checked`, a labelled sheet from `sample`, `texts` are all the posts, and the
    result also has their corrected `shares`. `options` are the reading options.

    Rows without a label, and posts without a prediction, are counted but not measured. A model is not
    measured on the posts that it was trained on.
    """
    if isinstance(labels, str) and not (isinstance(texts, str) and not Path(texts[:200]).exists()):
        labels, label_column = None, labels
    if labels is not None and (checked is not None or label_column is not None):
        raise InputError("`labels` has no effect with `checked` or `label_column`. Give one of them.")
    scoring, verbose = (
        Scoring(model, tasks, target, target_column, prediction_column, label_map),
        options.pop("verbose", False),
    )
    with or_warnings(options.pop("notices", None)) as notices:
        reading = ReadOptions.of(**options)
        if checked is None:
            name, table, cells = _labelled_table(texts, labels, reading, notices)
            sheet = Sheet({name: table}, reading, label_column if labels is None else "label", label_map)
            found, source = _on_labelled(sheet, cells, scoring, notices)
        else:
            posts = checked_posts(
                texts, checked, scoring, reading, notices, (), label_column, label_map, verbose
            )
            found, source = [], posts[0].source
            for scored in posts:
                if "checked" in (each := share_figures(scored)):
                    found.append(
                        {
                            "task": scored.task,
                            **each["checked"],
                            "population": len(scored.posts),
                            "shares": each["shares"],
                        }
                    )
    others = {figures["task"]: figures for figures in found[1:]}
    return Evaluation(found[0] | {"source": source} | ({"tasks": others} if others else {}))

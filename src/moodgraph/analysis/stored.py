"""The results that a file already holds, because `moodgraph score` wrote it."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from moodgraph.errors import InputError
from moodgraph.labels import class_numbers, clean_labels
from moodgraph.scoring.results import result_names

_AFRESH = "Add --model fast to score the posts afresh."


def stored_labels(columns: Sequence[str]) -> list[str] | None:
    """The labels of a scored table. Results follow the user's own columns, which may start with p_ too."""
    if "prediction" not in columns:
        return None
    for names in columns[columns.index("prediction") :], columns:
        if len(labels := [name[2:] for name in names if name.startswith("p_")]) > 1:
            return labels
    return None


def without_results(columns: Sequence[str]) -> list[str]:
    labels = stored_labels(columns)
    return [name for name in columns if not labels or name not in result_names(labels)]


def _numbers(cells: pl.Series) -> pl.Series:
    """A spreadsheet may have saved them with decimal commas."""
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64)
    return cells.cast(pl.String).str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)


def stored_results(frame: pl.DataFrame, labels: Sequence[str]) -> pl.DataFrame:
    """`prediction`, each `p_<label>` and `note`, in the types that a model gives them."""
    predictions = clean_labels(frame["prediction"])
    scored = predictions.is_not_null()
    numbers = pl.DataFrame([_numbers(frame[f"p_{label}"]) for label in labels])
    probabilities = numbers.filter(scored).to_numpy()
    if not ((probabilities >= 0).all() and np.allclose(probabilities.sum(axis=1), 1, atol=0.02)):
        raise InputError(f"The p_ columns of this scored file do not add up to 1 in every row. {_AFRESH}")
    named = predictions.drop_nulls().unique()
    try:
        spellings = [labels[number] for number in class_numbers(named, labels)]
    except InputError:
        raise InputError(f"This scored file has a prediction with no p_ column. {_AFRESH}") from None
    has_note = "note" in frame.columns
    note = pl.col("note").cast(pl.String).str.strip_chars().replace("", None) if has_note else pl.lit(None)
    notes = frame.with_columns(note=pl.when(~scored).then(note).cast(pl.String))["note"]
    unexplained = ~scored & notes.is_null()
    if has_note and (unexplained & (frame["text"].str.strip_chars() != "")).any():
        raise InputError(f"Some of these posts are scored and some are not. {_AFRESH}")
    return numbers.with_columns(
        prediction=predictions.replace_strict(named, spellings, default=None, return_dtype=pl.String),
        note=notes.set(unexplained, "no prediction in the file"),
    )

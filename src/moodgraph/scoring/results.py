"""The result columns, and how they join the user's own."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

from moodgraph.arrays import Floats, Ints
from moodgraph.labels import label_key
from moodgraph.text.tokens import has_tokens

LONGEST_POST = 30_000  # characters
EMPTY = "no text"
TOO_LONG = f"longer than {LONGEST_POST:,} characters"
UNKNOWN_LANGUAGE = "in a language that the model does not know"
TEXT_RESULTS = ("prediction", "note")  # the other columns hold numbers
_DECIMALS = 6  # later digits are float32 noise


def polar_labels(labels: Sequence[str]) -> tuple[int, int] | None:
    """Where `positive` and `negative` stand, if both do."""
    keys = [label_key(label) for label in labels]
    return (keys.index("positive"), keys.index("negative")) if {"positive", "negative"} <= {*keys} else None


def result_names(labels: Sequence[str]) -> list[str]:
    polarity = ["polarity"] if polar_labels(labels) else []
    return ["prediction", "confidence", *(f"p_{label}" for label in labels), *polarity, "note"]


def _chosen(choices: list[str | None], picks: Ints) -> pl.Series:
    return pl.Series(np.array(choices, object)[picks].tolist(), dtype=pl.String)


def result_table(texts: pl.Series, probabilities: Floats, labels: Sequence[str]) -> pl.DataFrame:
    """NaN probabilities mark the unscored posts."""
    shares = probabilities.round(_DECIMALS)
    unscored = np.isnan(shares[:, 0])
    numbers = [shares.max(axis=1), *shares.T]
    if poles := polar_labels(labels):
        numbers.append((shares[:, poles[0]] - shares[:, poles[1]]).round(_DECIMALS))
    notes = unscored.astype(np.int64)
    if unscored.any():
        left = texts.filter(unscored)
        too_long = left.str.len_chars().fill_null(0) > LONGEST_POST
        notes[unscored] = np.where(too_long, 2, np.where(has_tokens(left.set(too_long, "")), 3, 1))
    columns = [
        _chosen([*labels, None], np.where(unscored, len(labels), shares.argmax(axis=1))),
        *(pl.Series(column, nan_to_null=True) for column in numbers),
        _chosen([None, EMPTY, TOO_LONG, UNKNOWN_LANGUAGE], notes),
    ]
    return pl.DataFrame(dict(zip(result_names(labels), columns, strict=True)))


def renamings(columns: Iterable[Any], labels: Sequence[str]) -> dict[str, str]:
    """New names for input columns that would clash with a result. Spreadsheets and SQL ignore case."""
    names = [name for name in columns if isinstance(name, str)]
    results = {name.lower() for name in result_names(labels)}
    taken = results | {name.lower() for name in names}
    moved = {}
    for name in names:
        if name.lower() in results:
            moved[name] = name
            while moved[name].lower() in taken:
                moved[name] = f"input_{moved[name]}"
            taken.add(moved[name].lower())
    return moved


def renaming_notices(moved: dict[str, str]) -> list[str]:
    return [f"The input column {old!r} is now {new!r}: a result has its name." for old, new in moved.items()]

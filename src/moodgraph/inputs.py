"""Lists, NumPy arrays and pandas or Polars columns, as a Polars column of text."""

import os
import sys
from contextlib import suppress
from typing import Any

import polars as pl

from moodgraph.errors import InputError

_first_process: list[int] = []  # the one in which Polars has started its threads


def refuse_after_fork() -> None:
    """A fork copies the locks of Polars' threads but not the threads, so its next call would never return."""
    if not _first_process:
        _first_process.append(os.getpid())
    if _first_process[0] != os.getpid():
        raise InputError(
            "This process was forked from one that had already used moodgraph, and would hang. "
            'Start workers with multiprocessing.get_context("spawn"), or fork before the first use.'
        )


def is_pandas(values: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(values, pandas.Series | pandas.DataFrame)


def _text(value: object) -> str | None:
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | tuple | dict):
        raise InputError(f"Expected one text or label per row, but got a {type(value).__name__}.")
    # Every library has its own missing value, and none of them is a word.
    return None if value is None or str(value) in ("nan", "NaN", "<NA>", "NaT") else str(value)


def as_strings(values: Any) -> pl.Series:
    """Missing values become null, and numbers their digits."""
    refuse_after_fork()
    if isinstance(values, pl.Series):
        if values.dtype.is_nested():
            raise InputError(f"The column {values.name!r} holds lists or records. Name a column of text.")
        if values.dtype not in (pl.Object, pl.Binary):
            return (values.fill_nan(None) if values.dtype.is_float() else values).cast(pl.String)
    if getattr(values, "ndim", 1) > 1 or isinstance(values, pl.DataFrame):
        if values.shape[1] != 1:
            raise InputError(f"Expected one column, but got {values.shape[1]}. Pass just that column.")
        values = (values.to_numpy() if hasattr(values, "to_numpy") else values)[:, 0]
    if values is None or isinstance(values, str | bytes | float):
        values = [values]
    items = values.tolist() if hasattr(values, "tolist") else list(values)
    if set(map(type, items)) <= {str, type(None)}:
        with suppress(UnicodeEncodeError):  # half of a surrogate pair
            return pl.Series("text", items, pl.String)
    return pl.Series(
        "text", [item if type(item) is str and item.isascii() else _text(item) for item in items], pl.String
    )

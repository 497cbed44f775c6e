"""The caller's own tables, from pandas, Polars or plain Python, and the way back to pandas."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from io import BytesIO
from typing import Any

import polars as pl

from moodgraph.errors import InputError
from moodgraph.inputs import as_strings, is_pandas
from moodgraph.io.files import File
from moodgraph.io.formats.layout import distinct
from moodgraph.io.formats.tables import Table
from moodgraph.io.notices import Notices


def is_paths(given: Any) -> bool:
    """A path, or a list, tuple or iterator of them, as against a table."""
    if isinstance(given, list | tuple | set):
        return all(isinstance(one, str | os.PathLike) for one in given)
    return isinstance(given, str | os.PathLike | Iterator)


def _from_pandas(cells: Any) -> pl.Series:
    """Without Arrow, which the base install lacks."""
    kind = getattr(cells.dtype, "kind", "O")
    if kind == "f":
        return pl.Series(cells.to_numpy(float, na_value=float("nan")), nan_to_null=True)
    if kind == "M":
        utc = cells.dt.tz_convert(None) if cells.dt.tz else cells
        times = pl.Series(utc.to_numpy("datetime64[us]"))
        return times.dt.replace_time_zone("UTC") if cells.dt.tz else times
    values = cells.to_numpy(object, na_value=None).tolist()
    if kind in "iub":
        return pl.Series(values, dtype={"i": pl.Int64, "u": pl.UInt64, "b": pl.Boolean}[kind])
    if any(isinstance(value, list | tuple | dict) for value in values):
        try:
            return pl.Series(values)
        except (TypeError, OverflowError, pl.exceptions.PolarsError):
            values = [None if value is None else str(value) for value in values]
    return as_strings(values)


def as_frame(given: Any, what: str = "posts", names: Sequence[str] = ("text",)) -> pl.DataFrame:
    """Any table in memory as a Polars frame. `names` are for plain tuples, or a lone column."""
    if isinstance(given, pl.LazyFrame):
        return given.collect()
    if isinstance(given, pl.DataFrame):
        return given
    if is_pandas(given) and given.ndim == 2:
        indexes = [name for name in given.index.names if name is not None and name not in given.columns]
        table = given.reset_index(indexes) if indexes else given
        headers = distinct([str(name) for name in table.columns])
        return pl.DataFrame({name: _from_pandas(table.iloc[:, at]) for at, name in enumerate(headers)})
    if isinstance(given, pl.Series) or getattr(given, "ndim", None) == 1:
        return as_strings(given).to_frame("text" if "text" in names else names[0])
    try:
        if isinstance(given, Mapping) or hasattr(given, "__arrow_c_stream__"):
            return pl.DataFrame(given, strict=False)
        rows = list(given)
        if rows and isinstance(rows[0], Mapping):
            return pl.DataFrame(rows, infer_schema_length=None, strict=False)
        columns = list(zip(*rows, strict=True)) if rows else [()] * min(2, len(names))
        return pl.DataFrame({names[place]: as_strings(cells) for place, cells in enumerate(columns)})
    except (TypeError, ValueError, IndexError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"Cannot read the {what} from a {type(given).__name__}. "
            f"Give a path, or a table of {', '.join(names)}."
        ) from error


def memory_table(frame: pl.DataFrame) -> Table:
    def frames(notices: Notices) -> Iterator[pl.DataFrame]:
        yield frame

    return Table(File("the table", 0, lambda: nullcontext(BytesIO())), frame.schema, frames)


def like(given: Any, frame: pl.DataFrame) -> Any:
    """`frame` as a pandas table if the caller gave pandas, and otherwise as it is."""
    if not is_pandas(given):
        return frame
    import pandas

    def column(cells: pl.Series) -> Any:
        if cells.dtype.is_integer() and cells.has_nulls():  # Floats would round long ids.
            return pandas.array(cells.to_list(), "Int64")
        if isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone:
            return pandas.to_datetime(cells.to_numpy(), utc=True).tz_convert(cells.dtype.time_zone)
        return pandas.Series(cells.to_list(), dtype=object) if cells.dtype.is_nested() else cells.to_numpy()

    return pandas.DataFrame({cells.name: column(cells) for cells in frame})

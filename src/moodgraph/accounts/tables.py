"""Posts, edges and labels from files or from the caller's own containers."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import polars as pl

from moodgraph.errors import InputError
from moodgraph.inputs import as_strings, is_pandas
from moodgraph.io import (
    EdgeBuilder,
    Notices,
    ReadOptions,
    find_column,
    read_edges,
    read_table,
    standardise_posts,
    stream_posts,
)
from moodgraph.io.schema.edges import standard_edges

_PATH = (str, os.PathLike)


def _is_paths(given: Any) -> bool:
    many = isinstance(given, list | tuple) and len(given) > 0
    return isinstance(given, _PATH) or (many and all(isinstance(one, _PATH) for one in given))


def _column(cells: Any) -> pl.Series:
    """A pandas column as text. Floats stay floats, so that the readers see an id that may be rounded."""
    kind = getattr(cells.dtype, "kind", "O")
    if kind == "f":
        return pl.Series(cells.to_numpy(float, na_value=float("nan")))
    return as_strings(
        [str(cell) if isinstance(cell, list | tuple | dict) else cell for cell in cells.tolist()]
    )


def _frame(given: Any, what: str, names: tuple[str, ...]) -> pl.DataFrame:
    """`names` are those of the columns of plain tuples."""
    if isinstance(given, pl.LazyFrame):
        return given.collect()
    if isinstance(given, pl.DataFrame):
        return given
    if is_pandas(given) and given.ndim == 2:
        table = given.reset_index() if given.index.name not in (None, *given.columns) else given
        return pl.DataFrame({str(name): _column(cells) for name, cells in table.items()})
    try:
        if isinstance(given, Mapping):
            return pl.DataFrame(given, strict=False)
        rows = list(given)
        if rows and isinstance(rows[0], Mapping):
            return pl.DataFrame(rows, infer_schema_length=None, strict=False)
        columns = list(zip(*rows, strict=True)) if rows else [()] * 2
        return pl.DataFrame({names[place]: as_strings(cells) for place, cells in enumerate(columns)})
    except (TypeError, ValueError, IndexError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"Cannot read the {what} from a {type(given).__name__}. "
            f"Give a path, or a table of {', '.join(names)}."
        ) from error


def posts_table(
    posts: Any, reading: ReadOptions, notices: Notices
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """The posts table and, for exports, the edges that their records show."""
    if not _is_paths(posts):
        frame = _frame(posts, "posts", ("author", "text"))
        text = str(find_column(frame, "text", reading.text_column))
        return standardise_posts(frame, text, reading, notices), None
    builder = EdgeBuilder(notices)
    table = pl.concat(stream_posts(posts, reading, notices).posts(builder))
    return table, builder.table() if "platform" in table.columns else None


def edge_tables(edges: Any, reading: ReadOptions, notices: Notices) -> list[pl.DataFrame]:
    """A table for each file, since two files may hold the same edges."""
    if edges is None:
        return []
    if not _is_paths(edges):
        return [standard_edges(_frame(edges, "edges", ("source", "target", "relation", "weight")), notices)]
    paths = [edges] if isinstance(edges, _PATH) else edges
    return [read_edges(path, notices=notices, **asdict(_shared(reading))) for path in paths]


def labels_table(labels: Any, reading: ReadOptions, notices: Notices) -> pl.DataFrame:
    roles = ("account", "label", "target")
    if _is_paths(labels):
        return read_table(labels, _shared(reading), notices, roles)
    is_series = is_pandas(labels) and labels.ndim == 1
    if is_series or (isinstance(labels, Mapping) and not any(map(_is_column, labels.values()))):
        labels = labels.items()
    return _frame(labels, "labels", roles)


def _is_column(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)


def _shared(reading: ReadOptions) -> ReadOptions:
    """The other options describe the posts alone."""
    return ReadOptions(encoding=reading.encoding)

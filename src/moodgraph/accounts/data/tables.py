"""Posts, edges and labels from files or from the caller's own containers."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from moodgraph.inputs import is_pandas
from moodgraph.io import (
    EdgeBuilder,
    Notices,
    ReadOptions,
    as_frame,
    is_paths,
    read_edges,
    read_table,
    stream_posts,
)
from moodgraph.io.options import several
from moodgraph.io.schema.edges import EDGES, standard_edges


def posts_table(posts: Any, reading: ReadOptions, notices: Notices) -> tuple[pl.DataFrame, EdgeBuilder]:
    """The posts table, and the links that were found in it."""
    builder = EdgeBuilder(notices)
    return pl.concat(stream_posts(posts, reading, notices).posts(builder)), builder


def edge_tables(edges: Any, reading: ReadOptions, notices: Notices) -> list[pl.DataFrame]:
    """A table for each file, since two files may hold the same edges."""
    if edges is None:
        return []
    if not is_paths(edges):
        return [standard_edges(as_frame(edges, "edges", EDGES.names()), notices)]
    return [read_edges(path, notices=notices, encoding=reading.encoding) for path in several(edges)]


def labels_table(labels: Any, reading: ReadOptions, notices: Notices) -> pl.DataFrame:
    roles = ("account", "label", "target")
    if is_paths(labels):  # The other reading options describe the posts alone.
        return read_table(labels, ReadOptions(encoding=reading.encoding), notices, roles)
    is_series = is_pandas(labels) and labels.ndim == 1
    if is_series or (isinstance(labels, Mapping) and not any(map(_is_column, labels.values()))):
        labels = list(labels.items())
    return as_frame(labels, "labels", roles)


def _is_column(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)

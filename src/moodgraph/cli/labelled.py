"""Read the texts and labels of a file."""

from collections.abc import Sequence

import polars as pl

from moodgraph.cli.reading import show_notices
from moodgraph.inputs import as_strings
from moodgraph.io import Notices, ReadOptions, find_column, stream_posts


def read_whole(files: Sequence[str], reading: ReadOptions) -> tuple[pl.DataFrame, pl.Series]:
    """Every row and column, and the texts."""
    notices = Notices()
    stream = stream_posts(files, reading, notices)
    table = pl.concat(list(stream))
    show_notices(notices)
    return table, as_strings(table[stream.text_column])


def label_cells(table: pl.DataFrame, label_column: str | None) -> pl.Series:
    return table[find_column(table, "label", label_column) or ""]


def read_labelled(
    files: Sequence[str], reading: ReadOptions, label_column: str | None
) -> tuple[pl.Series, pl.Series]:
    table, texts = read_whole(files, reading)
    return texts, label_cells(table, label_column)

"""Parquet, a slice at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from moodgraph.io import limits
from moodgraph.io.files import File, damaged
from moodgraph.io.formats.tables import Table
from moodgraph.io.notices import Notices

# Polars' own batches read ahead without bound, and slices much smaller than a row group decode it many times.
_SLICE_BYTES = 4 << 20


def open_parquet(file: File) -> Table:
    @contextmanager
    def scan() -> Iterator[pl.LazyFrame]:
        try:
            yield pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise damaged(file.name, error) from error

    def frames(notices: Notices) -> Iterator[pl.DataFrame]:
        for start in range(0, height, step):
            with scan() as table:
                frame = table.slice(start, step).collect()
            file.done = min(1.0, (start + step) / height)
            yield frame

    path = file.on_disk()
    with scan() as table:
        schema, height = table.collect_schema(), int(table.select(pl.len()).collect().item())
    slices = 1 + path.stat().st_size // _SLICE_BYTES
    step = min(max(1, -(-height // slices)), 4 * limits.FRAME_ROWS)
    return Table(file, schema, frames)

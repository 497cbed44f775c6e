"""What every reader of a table returns, and the steps that they share."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import polars as pl

from moodgraph.io import limits
from moodgraph.io.files import File
from moodgraph.io.notices import Notices


@dataclass
class Table:
    file: File
    schema: pl.Schema
    frames: Callable[[Notices], Iterator[pl.DataFrame]]
    repeats: Mapping[str, str] = field(default_factory=dict)  # Columns that were renamed for a repeated name.
    small_frames: Callable[[Notices], Iterator[pl.DataFrame]] | None = None  # Where they are cheaper.

    def sample(self) -> pl.DataFrame:
        frames = (self.small_frames or self.frames)(Notices())
        return next((frame for frame in frames if frame.height), self.schema.to_frame())


def without_columns(frame: pl.DataFrame, names: Container[str]) -> pl.DataFrame:
    """Polars' own `drop` would take a name such as `*` for a pattern."""
    return pl.DataFrame([cells for cells in frame if cells.name not in names])


def text_schema(names: Iterable[str]) -> pl.Schema:
    return pl.Schema(dict.fromkeys(names, pl.String()))


def without_empty_rows(frames: Iterable[pl.DataFrame], notices: Notices) -> Iterator[pl.DataFrame]:
    """Where there is one column, an empty row is a blank post, and only those at the end are dropped."""
    held = 0
    for frame in frames:
        if frame.width > 1:
            if all(cells.has_nulls() for cells in frame):
                kept = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
                notices.count("Empty rows skipped", frame.height - kept.height)
                frame = kept
            yield frame
            continue
        used = frame.to_series().is_not_null().arg_true()
        end = used[-1] + 1 if len(used) else 0
        while end and held:
            yield frame.clear(min(held, limits.FRAME_ROWS))
            held -= min(held, limits.FRAME_ROWS)
        if end:
            yield frame.head(end)
        held += frame.height - end


def rebatched(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Large frames are cut and small ones joined."""
    held: list[pl.DataFrame] = []
    load = 0.0
    for frame in frames:
        size = max(frame.height / limits.FRAME_ROWS, frame.estimated_size() / limits.FRAME_BYTES)
        if held and load + size > 1:
            yield pl.concat(held, rechunk=len(held) > 1)
            held, load = [], 0.0
        if size > 0.5:
            yield from frame.iter_slices(-(-frame.height // int(-(-size // 1))))
        elif frame.height:
            held.append(frame)
            load += size
    if held:
        yield pl.concat(held, rechunk=len(held) > 1)


def as_text(cells: pl.Series) -> pl.Series:
    """Any column as strings: lists and structs as JSON, times as ISO 8601."""
    if cells.dtype == pl.String:
        return cells
    only = cells.alias("v").to_frame()
    if cells.dtype.is_nested():
        encoded = pl.struct("v").struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")
        cells_text = json_ready(only).select(pl.when(pl.col("v").is_not_null()).then(encoded)).to_series()
    elif cells.dtype == pl.Binary:
        cells_text = cells.bin.encode("hex")
    elif cells.dtype.is_temporal():
        cells_text = cells.dt.to_string("iso")
    elif cells.dtype == pl.Object:
        cells_text = pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
    else:
        cells_text = cells.cast(pl.String)
    return cells_text.alias(cells.name)


def json_ready(frame: pl.DataFrame) -> pl.DataFrame:
    """JSON has no bytes, at any depth: they become hexadecimal."""

    def hexed(cells: pl.Expr, dtype: object) -> pl.Expr:
        if isinstance(dtype, pl.List):
            return cells.list.eval(hexed(pl.element(), dtype.inner))
        if isinstance(dtype, pl.Struct):
            fields = (hexed(pl.field(field.name), field.dtype) for field in dtype.fields)
            return cells.struct.with_fields(*fields)
        return cells.bin.encode("hex") if dtype == pl.Binary else cells

    return frame.with_columns(
        hexed(pl.nth(place), dtype) for place, dtype in enumerate(frame.dtypes) if "Binary" in repr(dtype)
    )

"""Paths into nested columns, such as `user.name` or `comments[].text`."""

import re
from collections.abc import Iterator
from contextlib import suppress

import polars as pl

from moodgraph.io.formats.layout import distinct
from moodgraph.io.formats.tables import Table
from moodgraph.io.notices import NOT_POSTS, Notices
from moodgraph.io.schema.columns import spelled
from moodgraph.io.schema.content import NESTED, some_cells

_MOST_STEPS = 4


def flattened(frame: pl.DataFrame) -> pl.DataFrame:
    """With each object's fields in its place, under their paths."""

    def leaves(cells: pl.Series, steps: int) -> Iterator[pl.Series]:
        if cells.dtype == pl.Struct and steps:
            for field in cells.struct.unnest():
                yield from leaves(field.alias(f"{cells.name}.{field.name}"), steps - 1)
        elif not cells.dtype.is_nested():
            yield cells

    if not any(dtype.is_nested() for dtype in frame.dtypes):
        return frame
    return pl.DataFrame({leaf.name: leaf for cells in frame for leaf in leaves(cells, _MOST_STEPS)})


def _steps(path: str) -> list[str]:
    return re.findall(r"[^.\[\]*$]+", path)


def _start(frame: pl.DataFrame, path: str) -> tuple[pl.Series | None, list[str]]:
    """The column in which a path starts, whose own name may have dots, and the steps that are left."""
    steps = _steps(path)
    for end in range(len(steps), 0, -1):
        if name := spelled(frame.columns, ".".join(steps[:end])):
            return frame[name], steps[end:]
    return None, steps


def _walk(cells: pl.Series, steps: list[str]) -> tuple[pl.Series, list[str]]:
    """As far as the steps lead through objects and numbered items."""
    for done, step in enumerate(steps):
        if cells.dtype == pl.Struct and (field := spelled(cells.struct.fields, step)):
            cells = cells.struct.field(field)
        elif cells.dtype == pl.List and step.isdecimal():
            cells = cells.list.get(int(step), null_on_oob=True)
        else:
            return cells, steps[done:]
    return cells, []


def cells_at(frame: pl.DataFrame, path: str) -> pl.Series | None:
    """A column by its name, or the values at a path: in objects, or in cells that hold JSON as text."""
    if path in frame.columns:
        return frame[path]
    start, steps = _start(frame, path)
    if start is None:
        return None
    cells, steps = _walk(start, steps)
    if steps and cells.dtype == pl.String and some_cells(cells).str.contains(NESTED).all():
        with suppress(pl.exceptions.PolarsError):
            route = "".join(f"[{step}]" if step.isdecimal() else f"['{step}']" for step in steps)
            cells, steps = cells.str.json_path_match(f"${route}"), []
    return None if steps else cells.alias(path)


def of_items(table: Table, path: str) -> tuple[Table, str] | None:
    """Where a path leads through a list: the table with a row for each item, and the rest of the path."""

    def items(frame: pl.DataFrame, notices: Notices) -> tuple[pl.DataFrame, str] | None:
        start, steps = _start(frame, path)
        lists, rest = _walk(start, steps) if start is not None else (pl.Series(), [])
        if start is None or lists.dtype != pl.List:
            return None
        used = lists.list.len().fill_null(0) > 0
        notices.leave_out(NOT_POSTS, int((~used).sum()))
        # The record's own author and time are not the item's.
        rows = frame.drop(start.name).select(pl.all().name.prefix("parent."))
        rows = pl.DataFrame([lists.alias("text"), *rows]).filter(used).explode("text")
        own = rows["text"].struct.unnest() if rows["text"].dtype == pl.Struct else rows.select("text")
        columns = [*own, *rows.drop("text")]
        names = distinct([cells.name for cells in columns])
        return pl.DataFrame(dict(zip(names, columns, strict=True))), ".".join(rest) or "text"

    def frames(notices: Notices) -> Iterator[pl.DataFrame]:
        return (found[0] for frame in table.frames(notices) if (found := items(frame, notices)))

    empty = items(table.schema.to_frame(), Notices())
    return empty and (Table(table.file, empty[0].schema, frames), empty[1])

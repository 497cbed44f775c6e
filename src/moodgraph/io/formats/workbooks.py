"""Reading a spreadsheet. Every cell becomes a string, as if the sheet had been saved as CSV."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from moodgraph.errors import InputError
from moodgraph.io import limits
from moodgraph.io.files import File, damaged
from moodgraph.io.formats.layout import (
    HEAD_ROWS,
    Row,
    distinct,
    find_layout,
    known_names,
    repeated,
    without_headers,
)
from moodgraph.io.formats.tables import Table, text_schema, without_empty_rows
from moodgraph.io.notices import Notices
from moodgraph.io.options import ReadOptions
from moodgraph.io.schema.columns import listed


def _text(cell: Any) -> str:
    if type(cell) is str:
        return cell
    if type(cell) is bool:
        return "TRUE" if cell else "FALSE"
    if type(cell) in (float, int):
        # A sheet keeps 15 digits. A longer id is given its exponent, which marks it as rounded.
        return f"{cell:.15g}".upper() if abs(cell) < 1e15 else f"{cell:.14E}"
    return str(cell)


def _check_size(name: str, path: Path) -> None:
    """A sheet is held whole, with a place for each empty cell, so one far-off cell could fill the memory."""
    with zipfile.ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".bin", ".rels"))]
        if sum(part.file_size for part in parts) > limits.WORKBOOK_BYTES:
            raise InputError(
                f"{name} unpacks to more than the limit of {limits.WORKBOOK_BYTES >> 30} GB. Save it as CSV."
            )
        for part in [part for part in parts if "worksheets/" in part.filename]:
            width = height = 1
            with archive.open(part) as sheet:
                while chunk := sheet.read(limits.BLOCK_BYTES):
                    cells = re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]*>', chunk)
                    width = max(width, 26, *(int(letters, 36) * 26 // 36 for letters in set(cells)))
                    height = max(height, 1, *map(int, re.findall(rb'<row r="(\d{1,9})"[^>/]*>', chunk)))
            if width * height > limits.SHEET_CELLS:
                raise InputError(
                    f"A sheet of {name} is over the limit of {limits.SHEET_CELLS:,} cells. Save it as CSV."
                )


def _rows(sheet: Any) -> Iterator[list[Any]]:
    return iter(sheet.iter_rows() if sheet.start is not None else ())


def _choose(name: str, heads: dict[str, list[Row]], options: ReadOptions, notices: Notices) -> str:
    used = [title for title, rows in heads.items() if rows] or list(heads)
    likely = [title for title in used if any(known_names(row, options) for row in heads[title][:30])] or used
    if len(likely) != 1:
        raise InputError(
            f"The table in {name} could be on any of the sheets {listed(likely)}. Choose one with `sheet`."
        )
    if len(used) > 1:
        notices.add(f"{name}: only the sheet {likely[0]!r} was read. Choose another with --sheet.")
    return likely[0]


def open_workbook(file: File, options: ReadOptions, notices: Notices, roles: Sequence[str]) -> Table:
    path = file.on_disk()
    try:
        if zipfile.is_zipfile(path):
            _check_size(file.name, path)
        with path.open("rb") as content:
            book = CalamineWorkbook.from_filelike(content)
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        titles = [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible]
        if options.sheet is not None:
            wanted = str(options.sheet).casefold()
            titles = [tab.name for tab in tabs if tab.name.casefold() == wanted]
            titles = titles or [tab.name for place, tab in enumerate(tabs, 1) if str(place) == wanted]
            if not titles:
                names = listed(tab.name for tab in tabs)
                raise InputError(f"{file.name} has no sheet {options.sheet!r}. Give `sheet` one of: {names}.")
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
        heads: dict[str, list[Row]] = {
            title: [list(map(_text, row)) for row in islice(_rows(sheet), HEAD_ROWS)]
            for title, sheet in sheets.items()
        }
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic in the Rust reader is not an Exception.
        raise damaged(file.name, error) from error
    title = _choose(file.name, heads, options, notices)
    sheet, head = sheets[title], heads[title]
    layout = find_layout(head, file.name, options, notices, roles)
    # A column whose first cell is far down still counts.
    extra = [""] * (sheet.width - len(layout.names) if sheet.height > HEAD_ROWS else 0)
    written = layout.names + extra
    schema = text_schema(distinct(written))

    def frames(notices: Notices) -> Iterator[pl.DataFrame]:
        rows, done = islice(_rows(sheet), layout.start, None), 0
        while batch := list(islice(rows, limits.FRAME_ROWS)):
            done += len(batch)
            file.done = min(1.0, done / sheet.height)
            columns = zip(schema, zip(*batch, strict=True), strict=False)
            frame = pl.DataFrame(
                {name: [_text(cell) or None for cell in cells] for name, cells in columns}, schema
            )
            yield without_headers(frame, written, file.name, notices) if layout.has_header else frame

    return Table(
        file, schema, lambda notices: without_empty_rows(frames(notices), notices), repeated(written)
    )

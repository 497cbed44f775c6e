"""One writer for each output format. Each is a generator that is sent frames, and then None to finish."""

import re
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from io import BytesIO
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any, NamedTuple

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io import limits
from moodgraph.io.formats.tables import as_text, json_ready
from moodgraph.io.writing.formulas import guarded

Sink = Generator[None, pl.DataFrame | None, None]

_XLSX_ESCAPED = re.compile(r"_(?=x[0-9A-Fa-f]{4})|[\x00-\x08\x0b-\x1f\ufffe\uffff]")


class Style(NamedTuple):
    raw_text: bool = False
    choices: Mapping[str, Sequence[str]] | None = None  # For a sheet to be labelled: each column's labels.


def _put(file: IO[bytes], write: Callable[[IO[bytes]], object]) -> None:
    """Through Python, so that a closed pipe or a full disk raises the usual error."""
    write(buffer := BytesIO())
    file.write(buffer.getbuffer())
    file.flush()


def _delimited(separator: str, file: IO[bytes], style: Style) -> Sink:
    def put(frame: pl.DataFrame) -> None:
        frame = frame.with_columns(
            as_text(cells)
            for cells in frame
            if not (cells.dtype.is_numeric() or cells.dtype in (pl.String, pl.Datetime))
        )
        frame = frame if style.raw_text else guarded(frame)
        # A lone empty cell is quoted, since most readers skip a blank line.
        empty = '""' if frame.width == 1 else ""
        _put(file, partial(frame.write_csv, separator=separator, include_header=False, null_value=empty))

    frame = yield
    if frame is not None and frame.width:
        put(pl.DataFrame([frame.columns], orient="row"))
    while frame is not None:
        put(frame)
        frame = yield


def _json_lines(file: IO[bytes], style: Style) -> Sink:
    while (frame := (yield)) is not None:
        _put(file, json_ready(frame).write_ndjson)


class _Spool:
    """Frames kept on disk, for the formats that are written in one go."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._sizes: list[int] = []
        self.schema = pl.Schema()
        self.height = 0

    def add(self, frame: pl.DataFrame) -> None:
        # A column that has held only nulls so far takes its type from a later frame.
        self.schema = pl.concat([self.schema.to_frame(), frame.clear()], how="diagonal_relaxed").schema
        self._sizes.append(self._file.write(frame.write_ipc(None, compression="lz4").getbuffer()))
        self.height += frame.height

    def frames(self, *_: object) -> Iterator[pl.DataFrame]:
        self._file.seek(0)
        for size in self._sizes:
            frame = pl.read_ipc(self._file.read(size))
            yield pl.concat([self.schema.to_frame(), frame], how="diagonal_relaxed")


def _parquet(file: IO[bytes], style: Style) -> Sink:
    from polars.io.plugins import register_io_source

    with TemporaryFile() as disk:
        spool = _Spool(disk)
        while (frame := (yield)) is not None:
            spool.add(frame)
        register_io_source(spool.frames, schema=spool.schema).sink_parquet(
            file, row_group_size=2 * limits.FRAME_ROWS
        )


def _for_sheet(cells: pl.Series) -> pl.Series:
    """A sheet keeps 15 digits of a number and has no time zones."""
    if cells.dtype.is_float():
        return cells.cast(pl.String).cast(pl.Float64)  # 0.1 in 32 bits stays 0.1.
    if cells.dtype in (pl.Datetime, pl.Date) and not cells.dt.year().is_between(1900, 9998).all():
        return as_text(cells)
    if isinstance(cells.dtype, pl.Datetime):
        return (
            cells.dt.convert_time_zone("UTC").dt.replace_time_zone(None) if cells.dtype.time_zone else cells
        )
    is_id = re.search(r"(^|[\W_])ids?$", cells.name, re.IGNORECASE)
    if cells.dtype in (pl.Boolean, pl.Date) or (cells.dtype.is_integer() and not is_id):
        return cells
    cells = as_text(cells)
    if (cells.str.len_chars() > limits.XLSX_CELL_CHARACTERS).any():
        raise InputError(
            f"A cell of {cells.name!r} is over xlsx's limit of {limits.XLSX_CELL_CHARACTERS:,} characters. "
            "Write csv or parquet instead."
        )
    return cells


def _escaped(text: object) -> str:
    return _XLSX_ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", str(text))


def _prepare_for_labelling(
    book: Any, sheet: Any, names: list[str], height: int, choices: Mapping[str, Sequence[str]]
) -> None:
    sheet.set_row(0, None, book.add_format({"bold": True}))
    for place, name in enumerate(names):
        look = {
            "valign": "top",
            "text_wrap": name == "text",
            "num_format": "@" if name in choices else "General",
        }
        sheet.set_column(place, place, 90 if name == "text" else 22, book.add_format(look))
        labels = list(choices.get(name, ()))
        # Excel keeps a drop-down as one short list with commas. "anger;fear" may still be typed.
        if (
            height
            and 0 < len(",".join(labels)) <= 255
            and not any(set(label) & set(',"') for label in labels)
        ):
            sheet.data_validation(
                1, place, height, place, {"validate": "list", "source": labels, "show_error": False}
            )


def _xlsx(file: IO[bytes], style: Style) -> Sink:
    import xlsxwriter

    with TemporaryFile() as disk, TemporaryDirectory() as scratch:
        spool = _Spool(disk)
        while (frame := (yield)) is not None:
            spool.add(pl.DataFrame({cells.name: _for_sheet(cells) for cells in frame}))
            if spool.height > limits.XLSX_ROWS:
                raise InputError(
                    f"The table is over xlsx's limit of {limits.XLSX_ROWS:,} rows. Write csv or parquet."
                )
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet()
        sheet._escape_control_characters = _escaped  # Its own misses overlaps, as in "_x0041_x0042_".
        days, times = (
            book.add_format({"num_format": each}) for each in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")
        )

        def put(row: int, cells: tuple[Any, ...]) -> None:
            for place, cell in enumerate(cells):
                if type(cell) is str:
                    sheet.write_string(row, place, cell)
                elif isinstance(cell, date):
                    sheet.write_datetime(row, place, cell, days if type(cell) is date else times)
                elif type(cell) is bool:
                    sheet.write_boolean(row, place, cell)
                elif isinstance(cell, int | float) and abs(cell) < 1e15:
                    sheet.write_number(row, place, cell)
                elif cell is not None:
                    sheet.write_string(row, place, str(cell))

        for place, dtype in enumerate(spool.schema.dtypes()):
            sheet.set_column(place, place, 12 if dtype.is_numeric() else 22)
        if style.choices is not None:
            _prepare_for_labelling(book, sheet, spool.schema.names(), spool.height, style.choices)
        put(0, tuple(spool.schema))
        sheet.freeze_panes(1, 0)
        for row, cells in enumerate((cells for frame in spool.frames() for cells in frame.iter_rows()), 1):
            put(row, cells)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


SINKS: dict[str, Callable[[IO[bytes], Style], Sink]] = {
    "csv": partial(_delimited, ","),
    "tsv": partial(_delimited, "\t"),
    "jsonl": _json_lines,
    "ndjson": _json_lines,
    "parquet": _parquet,
    "xlsx": _xlsx,
}

"""The column in which each row of a sheet says how it was drawn, and by which an untouched sheet is known."""

import hashlib
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io import Notices, atomic_output, read_table, write_table
from moodgraph.io.schema.columns import plain

_OUR_WORKBOOK = b"<AppVersion>12.0000<"  # what XlsxWriter puts in docProps/app.xml
MARKS = "sample"
UNCERTAIN = "uncertain"
_NUMBER = "[0-9]{1,15}"
_MARK = (
    rf"^(?:(?P<uncertain>{UNCERTAIN})|random, from (?P<population>{_NUMBER}) (?P<noun>posts|pairs)"
    rf"(?: \((?P<stratum_size>{_NUMBER}) in group (?P<stratum>{_NUMBER}) by (?P<by>.*)\))?)"
    rf"(?:, row (?P<serial>{_NUMBER}) of draw (?P<draw>\w+))?$"
)


def random_design(population: int, has_target: bool, by: list[str]) -> pl.Expr:
    """The start of each mark, for rows with a `stratum` and its `stratum_size`."""
    design = pl.lit(f"random, from {population} {'pairs' if has_target else 'posts'}")
    names = pl.lit(" and ".join(map(plain, by)))
    return (
        pl.format("{} ({} in group {} by {})", design, "stratum_size", pl.col("stratum") + 1, names)
        if by
        else design
    )


def with_draw(sheet: pl.DataFrame, draw: str) -> pl.DataFrame:
    """Each mark ends in its row's number and the name of the draw."""
    design = pl.col(MARKS).str.replace(r", row \d+ of draw \w+$", "")
    return sheet.with_columns(
        pl.format("{}, row {} of draw {}", design, pl.row_index() + 1, pl.lit(draw)).alias(MARKS)
    )


def marks_column(table: pl.DataFrame) -> str | None:
    named = (cells for cells in table if plain(cells.name) == MARKS and cells.dtype == pl.String)
    return next((cells.name for cells in named if _tidy(cells).str.contains(_MARK).any()), None)


def _tidy(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().str.to_lowercase()


def read_marks(table: pl.DataFrame) -> pl.DataFrame:
    """The parts of each row's mark, all null where it has none. `mark` tells one drawn row from another."""
    name = marks_column(table)
    cells = _tidy(table[name]) if name else pl.Series(dtype=pl.String).clear(len(table))
    parts = cells.str.extract_groups(_MARK).struct.unnest()
    return parts.with_columns(
        pl.col("population", "stratum_size", "stratum", "serial").cast(pl.Int64),
        mark=pl.when(pl.col("serial").is_not_null()).then(cells),
    )


def checksum(sheet: pl.DataFrame) -> str:
    """A name for a draw, from its header and all its cells but the marks."""
    cells = [[cells.name, *cells.to_list()] for cells in sheet if cells.name != MARKS]
    return hashlib.blake2b(repr(cells).encode(errors="replace"), digest_size=4).hexdigest()


def _is_as_written(path: Path) -> bool:
    """Whether its cells still give its draw's name, and no spreadsheet has saved colours or notes in it."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as book:
            tabs = [name for name in book.namelist() if name.startswith("xl/worksheets/")]
            if len(tabs) != 1 or _OUR_WORKBOOK not in book.read("docProps/app.xml"):
                return False
    table = read_table(path, notices=Notices())
    return set(read_marks(table)["draw"]) == {checksum(table)}


def check_untouched(path: Path) -> None:
    """Running a command again must not wipe out hours of labelling, wherever in the file they were typed."""
    if not path.is_file() or not path.stat().st_size:
        return
    with suppress(InputError, KeyError, zipfile.BadZipFile):
        if _is_as_written(path):
            return
    raise InputError(
        f"{path} is not an untouched sheet, and perhaps already holds labels. Choose another name for "
        "the new sheet."
    )


def write_sheet(
    sheet: pl.DataFrame, path: Path, choices: Mapping[str, Sequence[str]], raw_text: bool = False
) -> None:
    """Each format changes cells in its own way, so the draw is named by what the file gives back."""
    check_untouched(path)
    with atomic_output(path) as temporary:
        write_table(sheet, temporary, (), raw_text, choices)
        write_table(
            with_draw(sheet, checksum(read_table(temporary, notices=Notices()))),
            temporary,
            (),
            raw_text,
            choices,
        )

"""The column in which each row of a sheet says how it was drawn. It survives sorting, joining and any format."""

import polars as pl

from moodgraph.io.schema.columns import plain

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
    return pl.format("{} ({} in group {} by {})", design, "stratum_size", pl.col("stratum") + 1, names) if by else design


def with_draw(sheet: pl.DataFrame, draw: str) -> pl.DataFrame:
    """Each mark ends in its row's number and the name of the draw."""
    design = pl.col(MARKS).str.replace(r", row \d+ of draw \w+$", "")
    return sheet.with_columns(pl.format("{}, row {} of draw {}", design, pl.row_index() + 1, pl.lit(draw)).alias(MARKS))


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

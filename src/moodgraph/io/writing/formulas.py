"""The apostrophe that keeps a spreadsheet from running a CSV cell as a formula."""

import polars as pl

# Apostrophes before the sign are guarded too, so that taking one off is always exact.
_FORMULA = r"^'*[\t\r]*[=+\-@]"
_NUMBER = r"^[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?$"
# With no bracket for a function and no bar for a link to a program, a handle can call nothing.
_HANDLE = r"^@\w[^(|（｜]*$"


def _is_formula(cells: pl.Expr) -> pl.Expr:
    return cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)


def guarded(frame: pl.DataFrame) -> pl.DataFrame:
    cells = pl.col(pl.String)
    is_risky = _is_formula(cells) & ~cells.str.contains(_HANDLE)
    return frame.with_columns(pl.when(is_risky).then("'" + cells).otherwise(cells).name.keep())


def unguarded(frame: pl.DataFrame) -> pl.DataFrame:
    """For a frame of strings."""
    marked = frame.select(pl.all().str.starts_with("'").any()).row(0)
    if not any(marked):
        return frame
    cells = pl.nth([place for place, is_marked in enumerate(marked) if is_marked])
    bare = cells.str.strip_prefix("'")
    return frame.with_columns(pl.when(_is_formula(bare)).then(bare).otherwise(cells).name.keep())

"""The apostrophe that keeps a spreadsheet from running a CSV cell as a formula."""

import polars as pl

# Apostrophes before the sign are guarded too, so that taking one off is always exact.
_FORMULA = r"^'*[\t\r]*[=+\-@]"
_NUMBER = r"^[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?$"


def _is_formula(cells: pl.Expr) -> pl.Expr:
    return cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)


def guard(cells: pl.Expr) -> pl.Expr:
    return pl.when(_is_formula(cells)).then("'" + cells).otherwise(cells).name.keep()


def unguard(cells: pl.Expr) -> pl.Expr:
    bare = cells.str.strip_prefix("'")
    return pl.when(_is_formula(bare)).then(bare).otherwise(cells).name.keep()

"""Dates."""

import polars as pl


def looks_like_dates(cells: pl.Series) -> bool:
    return bool(cells.str.contains(r"\d\d:\d\d:\d\d|\d{4}-\d\d-\d\d").all())

"""One key for an account, however its name was typed."""

import polars as pl

from moodgraph.errors import InputError

_EXACT_FLOAT = 2**53


def account_keys(names: pl.Series) -> pl.Series:
    """Lower case, without a leading @ or outer spaces. A blank name becomes null."""
    if names.dtype.is_nested():
        raise InputError(f"The column {names.name!r} holds lists or records. Give one account in each row.")
    if names.dtype.is_float():
        names = names.fill_nan(None)
        if (names.abs() >= (_EXACT_FLOAT if names.dtype == pl.Float64 else 2**24)).any():
            raise InputError(
                f"The ids in the column {names.name!r} are decimals, which lose digits. Load them as text."
            )
        names = names.cast(pl.Int64) if (names == names.floor()).all() else names
    keys = names.cast(pl.String).str.strip_chars().str.strip_chars_start("@").str.to_lowercase()
    return keys.replace("", None)

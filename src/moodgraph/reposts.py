"""What a repost is."""

import polars as pl

# `RT @name`, also as collectors and cleaning scripts leave it: in lower case, in quotes, or with a colon.
REPOST_PREFIX = r"""^[\s"'“]*[Rr][Tt](?::\s*|\s+)"""


def starts_as_repost(text: pl.Expr) -> pl.Expr:
    return text.str.contains(rf"{REPOST_PREFIX}@\w").fill_null(False)


def after_repost_prefix(text: pl.Expr) -> pl.Expr:
    """The text from the reposted account's handle on. Null for any other post."""
    return text.str.extract(rf"{REPOST_PREFIX}(@\w(?s:.*))")


IS_REPOST = pl.col("kind").eq_missing("repost") | starts_as_repost(pl.col("text"))

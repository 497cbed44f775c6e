"""Any table of posts under the standard names and types."""

from collections.abc import Mapping

import polars as pl

from moodgraph.io.formats.layout import distinct
from moodgraph.io.formats.tables import as_text
from moodgraph.io.notices import Notices
from moodgraph.io.schema.content import KINDS, MISSING
from moodgraph.io.schema.dates import TIME
from moodgraph.reposts import starts_as_repost

POSTS = pl.Schema(
    {
        "id": pl.String(),
        "text": pl.String(),
        "author": pl.String(),
        "created_at": TIME,
        "lang": pl.String(),
        "kind": pl.String(),
    }
)
LINKS_TO_POSTS = ("reply_to", "quote_of", "repost_of")
# 1.54E+18, or a whole number with more digits than the float that it has been through can hold.
ROUNDED = r"^[0-9]([.,][0-9]+[eE]\+?|[eE]\+)[0-9]{2}$|^[0-9]{17,}\.0+$"


def report_rounded(cells: pl.Series, notices: Notices) -> pl.Series:
    """Which of these strings are ids that a spreadsheet or a float has rounded."""
    rounded = cells.str.contains(ROUNDED).fill_null(False)
    if rounded.any():
        notices.add(
            f"The column {cells.name!r} has ids that a spreadsheet rounded, as in 1.54E+18. "
            "They cannot be repaired and are never joined on. Export the file again with that column as text."
        )
    return rounded


def trimmed(cells: pl.Series) -> pl.Series:
    texts = as_text(cells.fill_nan(None) if cells.dtype.is_float() else cells).str.strip_chars()
    return _without(texts, [""])


def _without(texts: pl.Series, values: list[str]) -> pl.Series:
    found = texts.is_in(values).fill_null(False)
    return texts.set(found, None) if found.any() else texts


def sound_ids(cells: pl.Series, notices: Notices) -> pl.Series:
    """Ids as strings, and null for a rounded one, which would join strangers together."""
    ids = trimmed(cells)
    if cells.dtype.is_float():
        ids = ids.set((cells.abs() >= 2**53).fill_null(False) & ids.is_not_null(), "1E+16")
    if not ids.str.contains_any([".", ",", "+", '"']).any():
        return ids
    # Quotes keep a spreadsheet from rounding an id, and are no part of it.
    return ids.set(report_rounded(ids, notices), None).str.replace(r'^(?:=?")?([0-9]+)(?:\.0+|")$', "$1")


def standard_columns(
    found: Mapping[str, pl.Series], repost_text: str | None, notices: Notices
) -> pl.DataFrame:
    """From the cells of each role: the six standard columns, and then the further ones that were found."""
    text = found["text"]
    columns = {role: pl.Series(dtype=dtype).clear(len(text)) for role, dtype in POSTS.items()}
    for role, cells in found.items():
        if role == "text":
            cells = as_text(text.fill_nan(None) if text.dtype.is_float() else text)
        elif role in ("author", "author_handle"):
            cells = _without(sound_ids(cells, notices).str.strip_prefix("@"), [*MISSING, "[deleted]"])
        elif role in LINKS_TO_POSTS:
            cells = _without(sound_ids(cells, notices), [*MISSING, "0", "-1", "root", "False", "FALSE"])
        elif role == "id":
            cells = _without(sound_ids(cells, notices), MISSING)
        elif role != "created_at":
            cells = trimmed(cells)
        columns[role] = cells
    return _with_kinds(pl.DataFrame(columns), repost_text)


def _with_kinds(posts: pl.DataFrame, repost_text: str | None) -> pl.DataFrame:
    links = [name for name in LINKS_TO_POSTS if name in posts.columns]
    reply_to, quote_of, repost_of = (
        pl.when(pl.col(name).ne_missing(pl.col("id"))).then(name)
        if name in links
        else pl.lit(None, pl.String)
        for name in LINKS_TO_POSTS
    )
    is_repost = starts_as_repost(pl.col("text")) | repost_of.is_not_null()
    if "is_repost" in posts.columns:
        is_repost |= pl.col("is_repost").str.contains(r"(?i)^(true|1|yes)")
    if repost_text:
        is_repost |= pl.col("text").str.contains(repost_text) & quote_of.is_not_null()
    shown = (
        pl.when(is_repost)
        .then(pl.lit("repost"))
        .when(reply_to.is_not_null())
        .then(pl.lit("reply"))
        .when(quote_of.is_not_null())
        .then(pl.lit("quote"))
    )
    given = pl.col("kind").str.to_lowercase().replace_strict(KINDS, default=None)
    posts = posts.with_columns(kind=pl.coalesce(given, shown, pl.lit("post")))
    if links:  # Many tools have one column for any parent, so that the kind says which link it is.
        reposted = pl.col("kind") == "repost"
        settled = {"reply_to": reply_to, "quote_of": quote_of}
        posts = posts.with_columns(
            **{name: pl.when(~reposted).then(link) for name, link in settled.items() if name in links},
            repost_of=pl.when(reposted).then(pl.coalesce(repost_of, quote_of, reply_to)),
        )
    return posts.drop("is_repost", strict=False)


def names_beside(standard: list[str], others: list[str]) -> list[str]:
    """The names of a table's other columns in the posts table."""
    wanted = (f"input_{name}" if name in standard else name for name in others)
    return distinct([*standard, *wanted])[len(standard) :]

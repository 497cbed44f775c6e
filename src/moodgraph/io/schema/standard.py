"""Any table of posts under the standard names and types."""

from typing import Any

import polars as pl

from moodgraph.io.formats.layout import distinct
from moodgraph.io.formats.tables import as_text
from moodgraph.io.notices import Notices, or_warnings
from moodgraph.io.options import ReadOptions
from moodgraph.io.schema.columns import find_column, plain
from moodgraph.io.schema.dates import TIME, looks_like_dates, parse_times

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
# 1.54E+18, or a whole number with more digits than the float that it has been through can hold.
ROUNDED = r"^[0-9]([.,][0-9]+[eE]\+?|[eE]\+)[0-9]{2}$|^[0-9]{17,}\.0+$"
KINDS = {
    **{kind: kind for kind in ("post", "reply", "quote", "repost")},
    **dict.fromkeys(["tweet", "original"], "post"),
    **dict.fromkeys(["replied_to", "replies"], "reply"),
    **dict.fromkeys(["quoted", "quote tweet"], "quote"),
    **dict.fromkeys(["retweet", "retweeted", "rt", "reblog", "boost"], "repost"),
}

Roles = dict[str, str]


def report_rounded(cells: pl.Series, notices: Notices) -> pl.Series:
    """Which of these strings are ids that a spreadsheet or a float has rounded."""
    rounded = cells.str.contains(ROUNDED).fill_null(False)
    if rounded.any():
        notices.add(
            f"The column {cells.name!r} has ids that a spreadsheet rounded, as in 1.54E+18. "
            "They cannot be repaired and are never joined on. Export the file again with that column as text."
        )
    return rounded


def _trimmed(cells: pl.Series) -> pl.Series:
    return (
        as_text(cells.fill_nan(None) if cells.dtype.is_float() else cells).str.strip_chars().replace("", None)
    )


def sound_ids(cells: pl.Series, notices: Notices) -> pl.Series:
    """Ids as strings, and null for a rounded one, which would join strangers together."""
    ids = _trimmed(cells)
    if cells.dtype.is_float():
        ids = ids.set((cells.abs() >= 2**53).fill_null(False) & ids.is_not_null(), "1E+16")
    return ids.set(report_rounded(ids, notices), None).str.replace(r"^([0-9]+)\.0+$", "$1")


def find_roles(frame: pl.DataFrame, text_column: str, options: ReadOptions) -> Roles:
    """Which column has each standard role, with `clock` where the time of day is apart from the date."""
    named = {
        "id": options.id_column,
        "author": options.author_column,
        "created_at": options.created_at_column,
    }
    roles = {"text": text_column}
    free = frame[
        [name for name, dtype in frame.schema.items() if name != text_column and not dtype.is_nested()]
    ]
    for role in [role for role in POSTS if role != "text"]:
        if found := find_column(frame if named.get(role) else free, role, named.get(role), required=False):
            roles[role] = found
    clocks = [cells for cells in free if plain(cells.name) == "time" and _is_clock(cells)]
    if clocks and roles.get("created_at") == clocks[0].name:
        del roles["created_at"]
    elif clocks and "created_at" in roles:
        days = as_text(frame[roles["created_at"]].head(50))
        if looks_like_dates(days) and not days.str.contains(":").any():
            roles["clock"] = clocks[0].name
    return roles


def _is_clock(cells: pl.Series) -> bool:
    some = as_text(cells.drop_nulls().head(20))
    return len(some) > 0 and some.str.contains(r"^\s*\d\d?:\d\d[^/]{0,14}$").all()


def post_times(frame: pl.DataFrame, roles: Roles, day_first: bool | None, notices: Notices) -> pl.Series:
    cells = frame[roles["created_at"]]
    if "clock" in roles:
        cells = as_text(cells) + " " + as_text(frame[roles["clock"]]).fill_null("")
    times = parse_times(
        as_text(cells) if cells.dtype.is_nested() or cells.dtype == pl.Binary else cells, day_first
    )
    if times.null_count() > cells.null_count():
        unread = _trimmed(cells.filter(times.is_null())).drop_nulls()
        if len(unread) and not notices.counts[reason := "Times that could not be read and were left empty"]:
            notices.add(
                f"In the column {cells.name!r}, {unread[0][:40]!r} is not a date. Write it as 2024-01-31."
            )
        if len(unread):
            notices.count(reason, len(unread))
    return times


def apply_roles(frame: pl.DataFrame, roles: Roles, times: pl.Series | None, notices: Notices) -> pl.DataFrame:
    found: dict[str, Any] = {
        role: pl.Series(role, dtype=dtype).clear(frame.height) for role, dtype in POSTS.items()
    }
    text = frame[roles["text"]]
    found["text"] = text = as_text(text.fill_nan(None) if text.dtype.is_float() else text)
    found |= {role: sound_ids(frame[roles[role]], notices) for role in ("id", "author") if role in roles}
    found |= {role: _trimmed(frame[roles[role]]) for role in ("lang", "kind") if role in roles}
    if times is not None:
        found["created_at"] = times
    kind = pl.col("kind")
    by_text = (
        pl.when(pl.col("text").str.contains(r"^\s*RT @\w+")).then(pl.lit("repost")).otherwise(pl.lit("post"))
    )
    posts = pl.DataFrame(found).with_columns(
        kind=pl.coalesce(kind.str.to_lowercase().replace_strict(KINDS, default=None), kind, by_text)
    )
    others = [cells for cells in frame if cells.name not in roles.values()]
    names = distinct(
        [*POSTS, *(f"input_{cells.name}" if cells.name in POSTS else cells.name for cells in others)]
    )
    return posts.hstack([cells.alias(name) for cells, name in zip(others, names[len(POSTS) :], strict=True)])


def standardise_posts(
    frame: pl.DataFrame, text_column: str, options: ReadOptions | None = None, notices: Notices | None = None
) -> pl.DataFrame:
    """The posts table for one frame: id, text, author, created_at, lang and kind, then its other columns."""
    options = options or ReadOptions()
    with or_warnings(notices) as notices:
        roles = find_roles(frame, text_column, options)
        times = post_times(frame, roles, options.day_first, notices) if "created_at" in roles else None
        return apply_roles(frame, roles, times, notices)

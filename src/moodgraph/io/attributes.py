"""Attributes of authors, such as their party or their stance, joined to their posts."""

from collections.abc import Iterable

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.formats.layout import distinct
from moodgraph.io.notices import Notices
from moodgraph.io.schema.columns import find_column
from moodgraph.io.schema.names import plain
from moodgraph.io.schema.standard import POSTS, sound_ids

# A model's results for an account must not pass for its results for a post.
_RESULTS = ("prediction", "confidence", "polarity", "note", "target")


def account_keys(cells: pl.Series) -> pl.Series:
    return sound_ids(cells, Notices()).str.strip_prefix("@").str.normalize("NFC").str.to_lowercase()


def _stances(table: pl.DataFrame, key: str) -> pl.DataFrame:
    """What `accounts` wrote, with a row an account: its `stance`, or `stance_TARGET` for each target."""
    if "target" not in table.columns or table["target"].n_unique() < 2:
        others = [name for name in table.columns if name not in _RESULTS and not name.startswith("p_")]
        return table.select(*others, stance="prediction", stance_confidence="confidence")
    named = table.select(key, "prediction", target="stance_" + pl.col("target").cast(pl.String).fill_null(""))
    return named.pivot("target", index=key, values="prediction", aggregate_function="first")


class Attributes:
    """`names` maps the file's name for each attribute to its name beside the posts' columns, `taken`."""

    def __init__(self, table: pl.DataFrame, taken: Iterable[str]) -> None:
        keys = (find_column(table, role, required=False) for role in ("account", "author", "handle"))
        key = next(filter(None, keys), table.columns[0])
        is_stances = {"prediction", "confidence"} <= set(table.columns) and "stance" not in table.columns
        table = _stances(table, key) if is_stances else table
        own = [name for name in table.columns if name != key]
        if not own:
            raise InputError(f"The table to `join` has only the column {key!r}. Add the authors' attributes.")
        taken = [*taken, *POSTS, *_RESULTS]
        clashes = set(map(plain, taken))
        wanted = [f"author_{name}" if plain(name) in clashes or name[:2] == "p_" else name for name in own]
        self.names = dict(zip(own, distinct([*taken, *wanted])[len(taken) :], strict=True))
        self._values = table.select(own).rename(self.names)
        if is_stances and "stance" in own:
            self.names["prediction"] = self.names["stance"]
        self.schema = self._values.schema
        self.asked = self.matched = 0

        rows = pl.DataFrame({"key": account_keys(table[key]), "values": self._values.to_struct()})
        rows = rows.with_row_index("row").drop_nulls("key").unique(["key", "values"], maintain_order=True)
        if len(twice := rows.filter(pl.col("key").is_duplicated())):
            raise InputError(
                f"The table to `join` has different rows for the account {twice['key'][0]!r}. Keep one."
            )
        # Posts may name their authors by handle where the table has both an id and a handle.
        handle = find_column(table.drop(key), "handle", required=False)
        handles = (
            rows.with_columns(key=account_keys(table[handle]).gather(rows["row"])) if handle else rows[:0]
        )
        handles = handles.drop_nulls("key").unique("key", keep="none")
        self._rows = pl.concat([rows, handles]).unique("key", keep="first").select("key", "row")

    def of(self, authors: Iterable[pl.Series], notices: Notices) -> pl.DataFrame:
        """A row for each post. `authors` are the columns that may name its author, best first."""
        found = (
            account_keys(cells).to_frame("key").join(self._rows, "key", "left", maintain_order="left")["row"]
            for cells in authors
        )
        rows = pl.select(pl.coalesce(*found)).to_series()
        self.asked += len(rows)
        self.matched += rows.count()
        notices.count("Posts whose author is not in the joined table", rows.null_count())
        return self._values.select(pl.all().gather(rows))

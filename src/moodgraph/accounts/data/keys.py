"""One key for an account, however its name was typed."""

import polars as pl

from moodgraph.io.schema.columns import find_column, plain

_ID_COLUMNS = {"authorid", "userid", "accountid"}


def bare_names(names: pl.Series) -> pl.Series:
    """Without a leading @ or outer spaces. A blank name becomes null."""
    return names.cast(pl.String).str.strip_chars().str.replace(r"^[@\s]+", "").replace("", None)


def account_keys(names: pl.Series) -> pl.Series:
    return bare_names(names).str.to_lowercase()


class Names:
    """An account's key is its `author` in the posts table. A handle or id beside that is another name."""

    def __init__(self, posts: pl.DataFrame) -> None:
        others = posts.drop("author", "id", "text")
        columns = {find_column(others, "handle", required=False)}
        columns |= {name for name in others.columns if plain(name) in _ID_COLUMNS}
        usable = [
            name for name in columns if name and (others[name].dtype.is_integer() or _is_text(others[name]))
        ]
        authors = account_keys(posts["author"]) if usable else pl.Series(dtype=pl.String)
        pairs = [pl.DataFrame({"alias": account_keys(others[name]), "key": authors}) for name in usable]
        aliases = pl.concat([pl.DataFrame(schema={"alias": pl.String, "key": pl.String}), *pairs])
        # A handle that has passed from one account to another names neither.
        self._aliases = (
            aliases.drop_nulls()
            .unique()
            .filter(pl.col("alias").is_unique(), ~pl.col("alias").is_in(authors.implode()))
        )

    def keys(self, names: pl.Series) -> pl.Series:
        keys = account_keys(names)
        return keys.replace(self._aliases["alias"], self._aliases["key"]) if self._aliases.height else keys


def _is_text(cells: pl.Series) -> bool:
    return cells.dtype in (pl.String, pl.Categorical, pl.Enum)

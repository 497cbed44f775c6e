"""Take posts in the caller's container, and hand the results back in the same kind."""

import os
import re
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from moodgraph.errors import InputError
from moodgraph.inputs import as_strings, is_pandas
from moodgraph.scoring.query import Query
from moodgraph.scoring.results import TARGET, renaming_notices

# One word with the ending of a file of posts. A post may name a file, but then it says more.
_FILE_NAME = re.compile(
    r"(?i)[^\s@#]+\.(csv|tsv|txt|jsonl?|ndjson|parquet|xlsx?|ods|zip)(\.(gz|zst|bz2|xz))?"
)


def _is_path(posts: Any) -> bool:
    if not isinstance(posts, str):
        return isinstance(posts, os.PathLike)
    if "://" in posts:
        return False
    # A plain word, such as "data" or ".", is a post even where a folder has that name.
    on_disk = re.search(r"\w[./\\]|[./\\]\w", posts) and os.path.exists(posts)  # noqa: PTH110 - never raises
    return bool(on_disk or _FILE_NAME.fullmatch(posts))


def column_of(table: Any, role: str, named: str | None, but: str | None = None) -> pl.Series:
    """A pandas or Polars table's column of that name or, without a name, the one that plays `role`."""
    from moodgraph.io import find_column

    if isinstance(table, pl.DataFrame):
        head = table
    else:
        head = pl.DataFrame(
            {str(n): as_strings(cells.head(200)) for n, cells in table.astype(object).items()}
        )
    others = head.drop(but, strict=False) if but and named is None else head
    found = find_column(others, role, None if named is None else str(named)) or ""
    if isinstance(table, pl.DataFrame):
        return as_strings(table[found])
    return as_strings(table.iloc[:, [str(name) for name in table.columns].index(found)])


def _checked(texts: pl.Series) -> pl.Series:
    from moodgraph.io.schema.content import not_text, some_cells

    if held := not_text(some_cells(texts, spread=True)):
        raise InputError(f"The text column holds {held}, not posts. Name another with `text_column`.")
    return texts


def table_and_texts(
    posts: Any, text_column: str | None, target_column: str | None = None
) -> tuple[Any, pl.Series]:
    if isinstance(posts, pl.LazyFrame):
        posts = posts.collect()
    if isinstance(posts, pl.DataFrame) or (is_pandas(posts) and posts.ndim == 2):
        return posts, _checked(column_of(posts, "text", text_column, but=target_column))
    if _is_path(posts) or (isinstance(posts, list | tuple) and posts and isinstance(posts[0], os.PathLike)):
        raise InputError(
            "This names a file, not a post. Score moodgraph.read_posts(name), or put such a text in a list."
        )
    if target_column is not None:
        raise InputError(
            "`target_column` names a column, but the posts are no table. Give a table, or `target`."
        )
    texts = as_strings(posts)
    if is_pandas(posts):
        return posts.to_frame("text" if posts.name is None else posts.name), texts
    return texts.to_frame(texts.name or "text"), texts


def input_renamings(columns: Iterable[Any], query: Query) -> dict[str, str]:
    """A column of targets that is called `target` makes way for the result of that name, which repeats it."""
    return query.columns.renamings(name for name in columns if not is_repeated(name, query))


def is_repeated(column: Any, query: Query) -> bool:
    return str(column).lower() == TARGET == str(query.target_column).lower()


def renamed_with_warning(columns: Iterable[Any], query: Query) -> dict[str, str]:
    moved = input_renamings(columns, query)
    for notice in renaming_notices(moved):
        warnings.warn(notice, stacklevel=3)
    return moved


def with_results(table: Any, results: pl.DataFrame, query: Query, warn: bool = True) -> Any:
    moved = (renamed_with_warning if warn else input_renamings)(table.columns, query)
    repeated = [name for name in table.columns if is_repeated(name, query)]
    if isinstance(table, pl.DataFrame):
        own = table.drop(repeated).rename(moved) if moved or repeated else table
        return query.repeated(own).hstack(results)
    import pandas

    own = table.drop(columns=repeated).rename(columns=moved) if moved or repeated else table
    if query.rows_per_post > 1:
        own = own.iloc[np.arange(len(own)).repeat(query.rows_per_post)]
    added = pandas.DataFrame({column.name: column.to_numpy() for column in results}, index=own.index)
    return pandas.concat([own, added], axis=1)

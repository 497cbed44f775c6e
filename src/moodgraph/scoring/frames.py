"""Take posts in the caller's container, and hand the results back in the same kind."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from moodgraph.inputs import as_strings, is_pandas
from moodgraph.scoring.results import renaming_notices, renamings


def _text_of(table: Any, named: str | None) -> Any:
    from moodgraph.io import find_column

    if isinstance(table, pl.DataFrame):
        return table[find_column(table, "text", named) or ""]
    head = {str(name): as_strings(column.head(200)) for name, column in table.astype(object).items()}
    found = find_column(pl.DataFrame(head), "text", None if named is None else str(named))
    return table.iloc[:, [str(name) for name in table.columns].index(found or "")]


def table_and_texts(posts: Any, text_column: str | None) -> tuple[Any, pl.Series]:
    if isinstance(posts, pl.LazyFrame):
        posts = posts.collect()
    if isinstance(posts, pl.DataFrame) or (is_pandas(posts) and posts.ndim == 2):
        return posts, as_strings(_text_of(posts, text_column))
    texts = as_strings(posts)
    if is_pandas(posts):
        return posts.to_frame("text" if posts.name is None else posts.name), texts
    return texts.to_frame(texts.name or "text"), texts


def renamed_with_warning(columns: Iterable[Any], labels: Sequence[str]) -> dict[str, str]:
    moved = renamings(columns, labels)
    for notice in renaming_notices(moved):
        warnings.warn(notice, stacklevel=3)
    return moved


def with_results(table: Any, results: pl.DataFrame, labels: Sequence[str]) -> Any:
    moved = renamed_with_warning(table.columns, labels)
    if isinstance(table, pl.DataFrame):
        return (table.rename(moved) if moved else table).hstack(results)
    import pandas

    added = pandas.DataFrame({column.name: column.to_numpy() for column in results}, index=table.index)
    return pandas.concat([table.rename(columns=moved) if moved else table, added], axis=1)

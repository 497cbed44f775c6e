"""Reading (first, plain version)."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.columns import find_column
from moodgraph.io.formulas import unguard
from moodgraph.io.notices import Notices
from moodgraph.io.options import ReadOptions

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def read_table(
    path: Paths, options: ReadOptions | None = None, notices: Notices | None = None, roles: Sequence[str] = ()
) -> pl.DataFrame:
    if not isinstance(path, str | os.PathLike):
        return pl.concat([read_table(one) for one in path], how="diagonal_relaxed")
    file = Path(path)
    if str(file) == "-":
        return pl.DataFrame({"text": sys.stdin.read().splitlines()}, schema={"text": pl.String})
    if not file.is_file():
        raise InputError(f"There is no file {file}. Check the path.")
    if file.suffix == ".parquet":
        return pl.read_parquet(file)
    if file.suffix == ".jsonl":
        return pl.read_ndjson(file)
    if file.suffix == ".txt":
        return pl.DataFrame({"text": file.read_text().removesuffix("\n").split("\n")})
    frame = pl.read_csv(file, infer_schema=False, separator="\t" if file.suffix == ".tsv" else ",")
    return frame.with_columns(unguard(pl.all()))


class PostStream:
    def __init__(self, frame: pl.DataFrame, options: ReadOptions) -> None:
        self._frame = frame
        self.text_column = str(find_column(frame, "text", options.text_column))
        self.progress: float | None = None

    def __iter__(self) -> Iterator[pl.DataFrame]:
        yield from self._frame.iter_slices(16_000) if self._frame.height else [self._frame]


def stream_posts(
    paths: Paths, options: ReadOptions | None = None, notices: Notices | None = None
) -> PostStream:
    return PostStream(read_table(paths), options or ReadOptions())


def standardise_posts(
    frame: pl.DataFrame, text_column: str, options: ReadOptions | None = None, notices: Notices | None = None
) -> pl.DataFrame:
    found = {role: find_column(frame, role, required=False) for role in ("id", "author", "lang", "kind")}
    found["text"] = text_column
    standard = {
        role: (pl.col(name) if (name := found.get(role)) else pl.lit(None)).cast(pl.String)
        for role in ("id", "text", "author", "created_at", "lang", "kind")
    }
    standard["created_at"] = pl.lit(None, pl.Datetime("us", "UTC"))
    standard["kind"] = standard["kind"].fill_null("post")
    rest = [name for name in frame.columns if name not in found.values() and name not in standard]
    return frame.with_columns(**standard).select(*standard, *rest)


def read_posts(paths: Paths, *, notices: Notices | None = None, **options: Any) -> pl.DataFrame:
    stream = stream_posts(paths, ReadOptions(**options), notices)
    return standardise_posts(pl.concat(stream), stream.text_column)


def read_edges(paths: Paths, *, notices: Notices | None = None, **options: Any) -> pl.DataFrame:
    return read_table(paths)

"""One writer for each output format. Each is a generator that is sent frames, and then None to finish."""

from collections.abc import Callable, Generator
from functools import partial
from typing import BinaryIO

import polars as pl

from moodgraph.io.formulas import guard

Sink = Generator[None, pl.DataFrame | None, None]


def _delimited(separator: str, file: BinaryIO, raw_text: bool) -> Sink:
    def put(frame: pl.DataFrame) -> None:
        frame = frame if raw_text else frame.with_columns(guard(pl.col(pl.String)))
        frame.write_csv(file, separator=separator, include_header=False)

    frame = yield
    if frame is not None:
        put(pl.DataFrame([frame.columns], orient="row"))
    while frame is not None:
        put(frame)
        frame = yield


def _json_lines(file: BinaryIO, raw_text: bool) -> Sink:
    while (frame := (yield)) is not None:
        frame.write_ndjson(file)


def _parquet(file: BinaryIO, raw_text: bool) -> Sink:
    frames = []
    while (frame := (yield)) is not None:
        frames.append(frame)
    pl.concat(frames).write_parquet(file)


SINKS: dict[str, Callable[[BinaryIO, bool], Sink]] = {
    "csv": partial(_delimited, ","),
    "tsv": partial(_delimited, "\t"),
    "jsonl": _json_lines,
    "parquet": _parquet,
}

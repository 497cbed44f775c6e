"""`moodgraph score`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from moodgraph.cli.model_choice import AnyLanguage, chosen_model
from moodgraph.cli.options import (
    ModelName,
    ModelSettings,
    RawText,
    ScoringDevice,
    TargetColumn,
    Targets,
    Tasks,
    Threads,
)
from moodgraph.cli.output import table_output
from moodgraph.cli.reading import reads_files
from moodgraph.errors import InputError
from moodgraph.inputs import as_strings
from moodgraph.io import Notices, ReadOptions, find_column, stream_posts
from moodgraph.progress import progress_bar
from moodgraph.scoring.frames import input_renamings
from moodgraph.scoring.results import NOTE, renaming_notices
from moodgraph.scoring.tally import Tally


def _kept(scored: pl.DataFrame, wanted: str, results: list[str], moved: dict[str, str]) -> pl.DataFrame:
    own = scored[:, : -len(results)]
    names = []
    for name in filter(None, map(str.strip, wanted.split(","))):
        try:
            names.append(find_column(own, "kept", moved.get(name, name)) or name)
        except InputError:
            if name in results:
                continue
            listed = ", ".join(map(repr, own.columns[:20]))
            raise InputError(f"There is no column {name!r}. Give --keep-columns some of: {listed}.") from None
    return pl.DataFrame([scored[name] for name in dict.fromkeys([*names, *results])])


@reads_files
def score(
    reading: ReadOptions,
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE...", help="Tables, exports, folders, or - for standard input."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv, .tsv, .jsonl, .parquet or .xlsx file.")
    ] = None,
    model: ModelName = None,
    tasks: Tasks = None,
    target: Targets = None,
    target_column: TargetColumn = None,
    text: Annotated[list[str] | None, typer.Option(help="Score this text instead. May be repeated.")] = None,
    keep_columns: Annotated[
        str | None, typer.Option(metavar="A,B", help="Write only these input columns before the results.")
    ] = None,
    raw_text: RawText = False,
    any_language: AnyLanguage = False,
    settings: ModelSettings = None,
    threads: Threads = None,
    device: ScoringDevice = "cpu",
) -> None:
    """Give every post a prediction and probabilities.

    Example: moodgraph score posts.csv -o scored.csv
    """
    if bool(files) == bool(text):
        raise InputError('Give either files to score (- for standard input) or --text "a post".')
    if text and (target_column is not None or reading != ReadOptions()):
        raise InputError(
            "--text takes the place of files, so options for reading them have no effect. Leave them out."
        )
    scorer = chosen_model(
        model, any_language, settings, bool(target) or target_column is not None, threads, device
    )
    query, notices = scorer.query(tasks, target, target_column), Notices()
    tally, results = Tally(scorer, query), query.columns
    moved: dict[str, str] = {}

    def noting_clashes(frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for frame in frames:
            moved.update(input_renamings(frame.columns, query))
            yield frame

    def shown(scored: pl.DataFrame) -> pl.DataFrame:
        if keep_columns is not None:
            return scored
        hidden = {name for task in results.tasks for name in task.probabilities}
        hidden |= set() if scored[NOTE].is_not_null().any() else {NOTE}
        names = [moved.get(text_column, text_column), *(name for name in results.names if name not in hidden)]
        return pl.DataFrame([scored[name] for name in names])

    inputs = [*(files or ()), *reading.other_inputs()]
    with table_output(output, inputs, raw_text, shown) as write, progress_bar("Scoring") as show:
        stream = stream_posts(files, reading, notices) if files else None
        text_column = stream.text_column if stream else "text"
        frames = noting_clashes(iter(stream or [as_strings(text).to_frame("text")]))
        for scored in scorer.score_frames(frames, text_column, query):
            tally.add(scored, moved.get(text_column, text_column))
            write(scored if keep_columns is None else _kept(scored, keep_columns, results.names, moved))
            show(stream.progress if stream else None, f"{tally.posts:,} posts")
        for notice in renaming_notices(moved):
            notices.add(notice)
        summary = tally.summary(notices) if files else ""
    for line in summary.splitlines():
        print(line, file=sys.stderr)

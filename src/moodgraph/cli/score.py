"""`moodgraph score`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from moodgraph.cli.model_choice import AnyLanguage
from moodgraph.cli.options import ModelName, ModelSettings, RawText, ScoringDevice, Threads, parse_settings
from moodgraph.cli.output import printable, table_output
from moodgraph.cli.reading import reads_files, show_notices
from moodgraph.errors import InputError
from moodgraph.inputs import as_strings
from moodgraph.io import Notices, ReadOptions, find_column, stream_posts
from moodgraph.progress import progress_bar
from moodgraph.scoring.model import DEFAULT_MODEL, load
from moodgraph.scoring.results import renaming_notices, renamings, result_names


def _kept(scored: pl.DataFrame, wanted: str, results: list[str], moved: dict[str, str]) -> pl.DataFrame:
    own = scored[:, : -len(results)]
    names = []
    for name in filter(None, map(str.strip, wanted.split(","))):
        try:
            names.append(find_column(own, "kept", moved.get(name, name)) or name)
        except InputError:
            listed = ", ".join(map(repr, own.columns[:20]))
            raise InputError(f"There is no column {name!r}. Give --keep-columns some of: {listed}.") from None
    return pl.DataFrame([scored[name] for name in dict.fromkeys([*names, *results])])


def _summary(labels: list[str], predictions: Counter[str | None], notes: Counter[str | None]) -> str:
    scored = notes.pop(None, 0)
    shares = ", ".join(f"{printable(label)} {predictions[label] / max(scored, 1):.1%}" for label in labels)
    lines = [f"Scored {scored:,} of {predictions.total():,} posts" + (f": {shares}." if scored else ".")]
    return "\n".join(lines + [f"Unscored, {note}: {count:,}" for note, count in notes.most_common()])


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
    model: ModelName = DEFAULT_MODEL,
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
    notices = Notices()
    predictions: Counter[str | None] = Counter()
    notes: Counter[str | None] = Counter()

    def shown(scored: pl.DataFrame) -> pl.DataFrame:
        if keep_columns is not None:
            return scored
        names = [moved.get(text_column, text_column), "prediction", "confidence", "polarity"]
        return pl.DataFrame([scored[name] for name in names + ["note"] * any(notes) if name in scored])

    with table_output(output, files or (), raw_text, shown) as write, progress_bar("Scoring") as show:
        stream = stream_posts(files, reading, notices) if files else None
        text_column = stream.text_column if stream else "text"
        scorer = load(
            model,
            threads=threads,
            device=device,
            preprocessing=parse_settings(settings),
            any_language=any_language,
        )
        moved: dict[str, str] = {}

        def noting_clashes(frame: pl.DataFrame) -> pl.DataFrame:
            moved.update(renamings(frame.columns, scorer.labels))
            return frame

        frames = map(noting_clashes, stream or [as_strings(text).to_frame("text")])
        for scored in scorer.score_frames(frames, text_column):
            predictions.update(dict(scored["prediction"].value_counts().iter_rows()))
            notes.update(dict(scored["note"].value_counts().iter_rows()))
            narrow = keep_columns is not None
            write(_kept(scored, keep_columns or "", result_names(scorer.labels), moved) if narrow else scored)
            show(stream.progress if stream else None, f"{notes.total():,} posts")

    for notice in renaming_notices(moved):
        notices.add(notice)
    show_notices(notices)
    if files:
        print(_summary(scorer.labels, predictions, notes), file=sys.stderr)

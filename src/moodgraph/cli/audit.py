"""`moodgraph audit`."""

from pathlib import Path
from typing import Annotated

import typer

from moodgraph.cli.evaluate import print_figures
from moodgraph.cli.options import AsJson, LabelMap, RawText, Seed
from moodgraph.cli.output import print_json
from moodgraph.cli.reading import reads_files, show_notices
from moodgraph.cli.sample import check_sheet_path, show_sheet
from moodgraph.errors import InputError
from moodgraph.io import Notices, ReadOptions
from moodgraph.labels import parse_label_map
from moodgraph.training import auditing


@reads_files
def audit(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Labelled posts, from one coder or several.")
    ],
    reading: ReadOptions,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A sheet of the posts to review, such as review.xlsx."),
    ] = None,
    label_column: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="The column of labels, or each coder's column.")
    ] = None,
    label_map: LabelMap = None,
    n: Annotated[
        int | None,
        typer.Option("--size", "-n", min=1, help="How many suspect labels to list. By default a tenth."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", metavar="NAME_OR_DIR", help="The model that gives post vectors."),
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    raw_text: RawText = False,
) -> None:
    """Measure how far coders agree, and find the labels most likely to be wrong.

    Example: moodgraph audit ann.xlsx bo.xlsx -o review.xlsx
    """
    path, notices = check_sheet_path(output, files), Notices()
    if path is None and (output is not None or raw_text):
        raise InputError("The sheet to review needs a file. Name one with -o.")
    found = auditing.audit(
        files,
        label_column=label_column or None,
        label_map=parse_label_map(label_map),
        n=n,
        model=model,
        seed=seed,
        reading=reading,
        notices=notices,
    )
    if path is not None and len(found.sheet):
        show_sheet(found.sheet, path, {"label": found["labels"]}, raw_text)
    (print_json if as_json else print_figures)(found)
    show_notices(notices)
    place = f"They are in {output}." if path else "Save them as a sheet with -o review.xlsx."
    review = (
        f"{len(found.sheet):,} need a second look. {place}"
        if len(found.sheet)
        else "None needs a second look."
    )
    typer.echo(f"Audited the labels of {found['posts']:,} posts. {review}", err=True)

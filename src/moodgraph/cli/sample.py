"""`moodgraph sample`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from moodgraph.cli.model_choice import AnyLanguage, OptionalModel, optional_model
from moodgraph.cli.options import RawText, Seed
from moodgraph.cli.output import table_output
from moodgraph.cli.reading import reads_files, show_notices
from moodgraph.errors import InputError
from moodgraph.io import Notices, ReadOptions, stream_posts


@reads_files
def sample(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Posts, scored or not.")],
    reading: ReadOptions,
    size: Annotated[
        int, typer.Option("--size", "-n", min=1, max=10**9, help="How many posts to draw.")
    ] = 300,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The sheet: a new .csv or .xlsx file, or any table.")
    ] = None,
    seed: Seed = 0,
    uncertain: Annotated[
        bool, typer.Option("--uncertain", help="Pick the model's closest calls, to label for `train`.")
    ] = False,
    model: OptionalModel = None,
    any_language: AnyLanguage = False,
    raw_text: RawText = False,
) -> None:
    """Draw a random sample of posts as a sheet to label.

    Example: moodgraph sample posts.csv -n 300 -o sheet.xlsx
    """
    from moodgraph.analysis.sampling import check_no_labels, draw_sample
    from moodgraph.analysis.scored_posts import posts_with_progress

    if model is not None and not uncertain:
        raise InputError("A random sample needs no model. Add --uncertain, or leave out --model.")
    notices = Notices()
    with table_output(output, files, raw_text, lambda sheet: sheet.select("text")) as write:
        if output is not None:
            check_no_labels(output)
        frames = posts_with_progress(stream_posts(files, reading, notices))
        sheet, population = draw_sample(frames, size, seed, uncertain, optional_model(model, any_language))
        write(sheet)
    show_notices(notices)
    use = (
        "add the posts to those for `moodgraph train`"
        if uncertain
        else "pass it to `moodgraph report --checked`"
    )
    print(
        f"Drew {len(sheet):,} of {population:,} distinct posts. Fill in the label column, then {use}.",
        file=sys.stderr,
    )

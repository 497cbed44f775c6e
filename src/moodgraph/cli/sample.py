"""`moodgraph sample`."""

from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from moodgraph.analysis.marks import check_untouched, write_sheet
from moodgraph.analysis.predictions import Scoring
from moodgraph.analysis.sampling import draw_sample
from moodgraph.cli.evaluate import PredictionColumn
from moodgraph.cli.model_choice import AnyLanguage, OptionalModel, optional_model
from moodgraph.cli.options import RawText, Seed, TargetColumn, Targets, Tasks
from moodgraph.cli.output import table_output
from moodgraph.cli.reading import reads_files, show_notices
from moodgraph.errors import InputError
from moodgraph.io import Notices, ReadOptions, TableWriter


def check_sheet_path(output: Path | None, inputs: list[str]) -> Path | None:
    """The file to write, checked before any work is done. None stands for standard output."""
    if output is None or str(output) == "-":
        return None
    TableWriter(output, inputs)
    check_untouched(output.expanduser())
    return output.expanduser()


def show_sheet(sheet: pl.DataFrame, path: Path | None, choices: dict[str, list[str]], raw_text: bool) -> None:
    if path is not None:
        write_sheet(sheet, path, choices, raw_text)
        return
    with table_output(None, (), raw_text, lambda sheet: sheet.select("text")) as write:
        write(sheet)


@reads_files
def sample(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Posts, scored or not.")],
    reading: ReadOptions,
    size: Annotated[
        int, typer.Option("--size", "-n", min=1, max=10**9, help="How many posts to draw.")
    ] = 300,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The sheet: a new .xlsx or .csv file, or any table.")
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="Share the rows equally between this column's groups. May be repeated."
        ),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="Leave out the posts of an earlier sheet or a training file. May be repeated.",
        ),
    ] = None,
    seed: Seed = 0,
    uncertain: Annotated[
        bool, typer.Option("--uncertain", help="Pick the model's closest calls, to label for `train`.")
    ] = False,
    choices: Annotated[
        str | None, typer.Option(metavar="A,B", help="Your own labels, for the drop-down of an .xlsx sheet.")
    ] = None,
    model: OptionalModel = None,
    prediction_column: PredictionColumn = None,
    tasks: Tasks = None,
    target: Targets = None,
    target_column: TargetColumn = None,
    any_language: AnyLanguage = False,
    raw_text: RawText = False,
) -> None:
    """Draw a random sample of posts as a sheet to label.

    Example: moodgraph sample posts.csv -n 300 --by brand -o sheet.xlsx
    """
    path = check_sheet_path(output, [*files, *(exclude or []), *map(str, reading.other_inputs())])
    has_drop_down = path is not None and path.suffix.lower() == ".xlsx"
    if not uncertain and (any_language or (model is not None and not has_drop_down and not tasks)):
        raise InputError(
            "A random sample needs no model. Add `uncertain`, or leave out `model` and `any_language`."
        )
    if choices is not None and not has_drop_down:
        raise InputError("Only an .xlsx sheet has a drop-down. Write one with -o, or leave out `choices`.")
    scorer = optional_model(model, any_language, None, bool(target) or target_column is not None)
    scoring, notices = (
        Scoring(scorer, tasks or None, target or None, target_column, prediction_column),
        Notices(),
    )
    drawn = draw_sample(
        files, size, by or [], seed, scoring, reading, notices, exclude or None, uncertain, True
    )
    own = (
        {} if choices is None else {"label": [label.strip() for label in choices.split(",") if label.strip()]}
    )
    show_sheet(drawn.sheet, path, drawn.choices | own, raw_text)
    show_notices(notices)
    use = (
        "add the posts to those for `moodgraph train`"
        if uncertain
        else "pass it to `moodgraph report --checked`"
    )
    columns = f"the column{'s' * (len(drawn.choices) > 1)} {', '.join(drawn.choices)}"
    typer.echo(
        f"Drew {len(drawn.sheet):,} of {drawn.population:,} posts. "
        f"Fill in {columns} from the top, then {use}.",
        err=True,
    )

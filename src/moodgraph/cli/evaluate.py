"""`moodgraph evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from moodgraph.analysis import evaluation
from moodgraph.cli.model_choice import AnyLanguage, OptionalModel, optional_model
from moodgraph.cli.options import AsJson, LabelColumn, LabelMap, ModelSettings, TargetColumn, Targets, Tasks
from moodgraph.cli.output import print_json, print_table
from moodgraph.cli.reading import reads_files, show_notices
from moodgraph.display import Figures, printable
from moodgraph.io import Notices, ReadOptions
from moodgraph.labels import parse_label_map
from moodgraph.scoring.model import default_model
from moodgraph.stats.metrics import calibration_in_words

Checked = Annotated[
    list[str] | None,
    typer.Option(
        metavar="SHEET", help="A labelled random sample of the posts, to correct shares. May be repeated."
    ),
]
PredictionColumn = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN", help="Use the labels that a person or another tool gave, in place of a model's."
    ),
]
_LEFT_OUT = {"unlabelled": "rows without a label", "unscored": "unscored", "unmatched": "not among the posts"}


def print_figures(figures: Figures) -> None:
    for place, table in enumerate(figures.tables()):
        print("\n" * bool(place) + f"{printable(table.title)}\n" * bool(table.title), end="")
        print_table(table.header, table.rows)


def _remarks(figures: evaluation.Evaluation, is_checked: bool) -> list[str]:
    lines, tasks = [], figures.by_task()
    if figures["source"] == "stored":
        lines.append(
            "These figures are for the file's own predictions. Add --model to measure a model instead."
        )
    if is_checked:
        lines.append(f"The shares are of {figures['population']:,} posts, without reposts and repeats.")
    elif "shares" in figures:
        lines.append(
            "For corrected shares from a random sample, run: moodgraph evaluate POSTS --checked SAMPLE"
        )
    for name, found in tasks.items():
        said = [calibration_in_words(found)] if "calibration" in found else []
        if left_out := [f"{found[key]:,} {reason}" for key, reason in _LEFT_OUT.items() if found.get(key)]:
            said.append(f"Not measured: {', '.join(left_out)}.")
        lines += [f"{name}: " * (len(tasks) > 1) + line for line in said]
    return lines


@reads_files
def evaluate(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Posts with labels; with --checked, all the posts.")
    ],
    reading: ReadOptions,
    model: OptionalModel = None,
    label_column: LabelColumn = None,
    label_map: LabelMap = None,
    checked: Checked = None,
    prediction_column: PredictionColumn = None,
    tasks: Tasks = None,
    target: Targets = None,
    target_column: TargetColumn = None,
    page: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also draw the results.")] = None,
    as_json: AsJson = False,
    any_language: AnyLanguage = False,
    settings: ModelSettings = None,
) -> None:
    """Measure predictions against the file's labels, or correct their shares with a checked sample.

    Example: moodgraph evaluate labelled.csv --label-map 0=negative,4=positive
    """
    inputs, notices = [*files, *(checked or []), *map(str, reading.other_inputs())], Notices()
    has_target = bool(target) or target_column is not None
    if page is not None:
        from moodgraph.report.page import check_page

        check_page(page, inputs)
    figures = evaluation.evaluate(
        files,
        model=optional_model(model, any_language, settings, has_target),
        label_map=parse_label_map(label_map),
        label_column=label_column,
        checked=checked or None,
        tasks=tasks or None,
        target=target or None,
        target_column=target_column,
        prediction_column=prediction_column,
        reading=reading,
        notices=notices,
        verbose=True,
    )
    if page is not None:
        from moodgraph.report.training_page import write_training_page

        name = Path(model or default_model(has_target)).absolute().name
        name = name if figures["source"] == "model" else prediction_column or "The file's own predictions"
        by_task = figures.by_task()
        shown = {
            name if len(by_task) == 1 else f"{name}: {task}": {"metrics": each}
            for task, each in by_task.items()
        }
        write_training_page(page, shown, inputs)
    (print_json if as_json else print_figures)(figures)
    show_notices(notices)
    for line in _remarks(figures, bool(checked)):
        typer.echo(printable(line), err=True)

"""`moodgraph evaluate`."""

from typing import Annotated, Any

import typer

from moodgraph.analysis import evaluation
from moodgraph.analysis.metrics import HEADLINE
from moodgraph.cli.labelled import label_cells, read_whole
from moodgraph.cli.options import AsJson, LabelColumn, LabelMap, ModelName
from moodgraph.cli.output import print_json, print_table
from moodgraph.cli.reading import reads_files
from moodgraph.io import ReadOptions
from moodgraph.labels import parse_label_map
from moodgraph.scoring.model import DEFAULT_MODEL, load


def print_figures(figures: dict[str, Any]) -> None:
    print_table(
        [f"{figures['posts']:,} posts", "value", "95% interval"],
        [
            *(
                [title, f"{figures[name]:.1%}", "{:.1%} to {:.1%}".format(*figures["intervals"][name])]
                for name, title in zip(HEADLINE, ["accuracy", "macro recall", "macro F1"], strict=True)
            ),
            ["calibration error", figures["calibration_error"], None],
        ],
    )
    print()
    print_table(
        ["label", "precision", "recall", "F1", "posts"],
        [
            [label, *(f"{row[name]:.1%}" for name in ("precision", "recall", "f1")), f"{row['support']:,}"]
            for label, row in figures["per_class"].items()
        ],
    )
    print()
    print_table(
        ["label \\ predicted", *figures["labels"]],
        [[label, *row] for label, row in zip(figures["labels"], figures["confusion"], strict=True)],
    )


@reads_files
def evaluate(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Posts with labels.")],
    reading: ReadOptions,
    model: ModelName = DEFAULT_MODEL,
    label_column: LabelColumn = None,
    label_map: LabelMap = None,
    as_json: AsJson = False,
) -> None:
    """Measure a model against the file's labels.

    Example: moodgraph evaluate labelled.csv --label-map 0=negative,4=positive
    """
    scorer, renamed = load(model), parse_label_map(label_map)
    table, texts = read_whole(files, reading)
    figures = evaluation.evaluate(texts, label_cells(table, label_column), scorer, renamed)
    (print_json if as_json else print_figures)(figures)
    if figures["unlabelled"] or figures["unscored"]:
        message = "Not measured: {unlabelled:,} rows without a label, {unscored:,} unscored."
        typer.echo(message.format(**figures), err=True)

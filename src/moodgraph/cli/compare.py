"""`moodgraph compare`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from moodgraph.cli.options import AsJson, LabelColumn, LabelMap, Seed, parse_settings
from moodgraph.cli.output import print_json, print_table, printable
from moodgraph.cli.reading import reads_files
from moodgraph.cli.train import (
    Balance,
    Epochs,
    FusionChoice,
    MethodSettings,
    MultiLabel,
    PriorChoice,
    TrainingDevice,
    Unlabelled,
    paths,
)
from moodgraph.io import ReadOptions, TableWriter
from moodgraph.io.options import several
from moodgraph.labels import parse_label_map
from moodgraph.training.methods.names import COMPARE_ONLY_METHODS, COMPARED_BY_DEFAULT, SAVED_METHODS

_METHODS_HELP = (
    f"Any of {', '.join([*SAVED_METHODS, *COMPARE_ONLY_METHODS])}. "
    "A method's own options follow colons: cnn:epochs=3."
)


@reads_files
def compare(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Posts with labels.")],
    reading: ReadOptions,
    methods: Annotated[
        str, typer.Option(metavar="A,B", help=_METHODS_HELP, show_default=", ".join(COMPARED_BY_DEFAULT))
    ] = ",".join(COMPARED_BY_DEFAULT),
    folds: Annotated[
        int | None, typer.Option(metavar="K", help="Cross-validate in this many folds. By default 5.")
    ] = None,
    test: Annotated[str | None, typer.Option(metavar="FILE", help="Test on these posts instead.")] = None,
    sweep: Annotated[
        bool, typer.Option("--sweep", help="Train on 30%, 40% and so on to 90% of the posts.")
    ] = False,
    slices: Annotated[
        list[str] | None,
        typer.Option(
            "--slice-column", "--slice", metavar="COLUMN", help="Figures for each value. May be repeated."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="Save the figures as a table.")
    ] = None,
    as_json: AsJson = False,
    page: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write pictures.")] = None,
    seed: Seed = 0,
    label_column: LabelColumn = None,
    label_map: LabelMap = None,
    multi_label: MultiLabel = False,
    unlabelled: Unlabelled = None,
    fusion: FusionChoice = "end-to-end",
    epochs: Epochs = None,
    balance: Balance = True,
    prior: PriorChoice = "macro-f1",
    settings: MethodSettings = None,
    device: TrainingDevice = "auto",
) -> None:
    """Train several methods on your labels and measure them side by side.

    Example: moodgraph compare labelled.csv --methods logistic,cnn,entropy-pca --folds 5
    """
    from moodgraph.report.page import check_page
    from moodgraph.report.training_page import write_training_page
    from moodgraph.training.comparison import running as comparison

    inputs = [*files, *several(test), *several(unlabelled), *reading.other_inputs()]
    on_terminal = sys.stdout.isatty()
    # A bad name for an output is refused before any training.
    writer = TableWriter(output, inputs) if output or not (as_json or on_terminal) else None
    if page:
        check_page(page, inputs)

    results = comparison.compare(
        paths(files),
        methods=methods,
        reading=reading,
        label_column=label_column,
        multi_label=multi_label,
        folds=folds,
        test=paths(test),
        sweep=sweep,
        slices=slices,
        unlabelled=paths(unlabelled),
        label_map=parse_label_map(label_map),
        seed=seed,
        fusion=fusion,
        epochs=epochs,
        balance=balance,
        prior=prior,
        settings=parse_settings(settings),
        device=device,
        verbose=True,
    )
    if as_json:
        print_json(results)
    elif on_terminal:
        for table in results.tables():
            print(f"\n{printable(table.title)}".rstrip())
            print_table(table.header, table.rows)
    if writer:
        with writer:
            writer.write(results.to_frame())
    for note in results.runs[0]["notes"]:
        print(printable(note), file=sys.stderr)
    if page:
        write_training_page(page, results.by_name(), inputs)

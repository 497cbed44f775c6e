"""`moodgraph train`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from moodgraph.analysis.evaluation import Evaluation
from moodgraph.cli.evaluate import print_figures
from moodgraph.cli.options import LabelColumn, LabelMap, Seed, parse_settings
from moodgraph.cli.reading import reads_files
from moodgraph.io import ReadOptions
from moodgraph.io.options import several
from moodgraph.labels import parse_label_map
from moodgraph.scoring.folder import CARD, NEW_CARD, check_destination
from moodgraph.scoring.folder.card import measured_on
from moodgraph.scoring.model import Model
from moodgraph.training.methods.names import SAVED_METHODS
from moodgraph.training.options import Device, Fusion, Prior

Unlabelled = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE", help="More posts to learn words from. May be repeated."),
]
FusionChoice = Annotated[Fusion, typer.Option(help="How a text view and a graph view are joined.")]
Epochs = Annotated[
    int | None, typer.Option(help="At most this many passes. By default it follows the data's size.")
]
Balance = Annotated[bool, typer.Option(help="Weigh the loss so that every class counts equally.")]
PriorChoice = Annotated[
    Prior,
    typer.Option(
        help="Favour classes for the best macro F1, or by their observed rates. "
        "uniform and even favour none, and aim at recall or at F1."
    ),
]
MultiLabel = Annotated[
    bool, typer.Option("--multi-label", help="A post may have any number of labels, as in anger;fear.")
]
MethodSettings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A method's own setting. May be repeated."),
]
TrainingDevice = Annotated[Device, typer.Option(help="auto takes a GPU when there is one.")]


ModelFolder = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model's folder.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from where this command was stopped.")]


def paths(given: str | list[str] | None) -> list[Path] | None:
    """To the library, a list of plain texts is a column of posts."""
    return [Path(name) for name in several(given)] or None


@contextmanager
def saving(output: Path) -> Iterator[Path]:
    """Check the model's folder before any work. Yields a folder for checkpoints, removed on success."""
    from moodgraph.training.checkpoints import remove_checkpoints

    check_destination(output)
    checkpoints = Path(f"{output.resolve()}.checkpoints")
    yield checkpoints
    remove_checkpoints(checkpoints)


def save(model: Model, output: Path) -> None:
    model.save(output)
    if (output / NEW_CARD).exists():
        print(f"Your edited {CARD} is kept. The new model's card is {NEW_CARD}.", file=sys.stderr)


@reads_files
def train(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Posts with labels.")],
    output: ModelFolder,
    reading: ReadOptions,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(SAVED_METHODS)}.")] = "auto",
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME_OR_DIR", help="A Hugging Face encoder as the text view.")
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="NAME_OR_DIR", help="Tune this bundled or saved model.")
    ] = None,
    seed: Seed = 0,
    label_column: LabelColumn = None,
    label_map: LabelMap = None,
    target_column: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="The column of what each label is toward, as for stance."),
    ] = None,
    multi_label: MultiLabel = False,
    unlabelled: Unlabelled = None,
    validation: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Validate on half of these posts, and test on the rest."),
    ] = None,
    fusion: FusionChoice = "end-to-end",
    epochs: Epochs = None,
    batch_size: Annotated[int | None, typer.Option(help="Posts per step.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="The peak rate.")] = None,
    balance: Balance = True,
    prior: PriorChoice = "macro-f1",
    settings: MethodSettings = None,
    device: TrainingDevice = "auto",
    resume: Resume = False,
    page: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write training pictures.")
    ] = None,
) -> None:
    """Train a model on your own labels.

    Which method? Leave it at auto, which suits itself to the number of labels.

    For a model that scores as quickly as the bundled one, give --start fast.

    For the most accuracy from thousands of labels, name a large --encoder.

    logistic is a plain baseline. The papers' methods need tens of thousands of labels.

    Example: moodgraph train labelled.csv -o my-model
    """
    from moodgraph.training.train import train as train_model

    inputs = [*files, *several(validation), *several(unlabelled), *reading.other_inputs()]
    if page:
        from moodgraph.report.page import check_page

        check_page(page, inputs)
    with saving(output) as checkpoints:
        model = train_model(
            paths(files),
            method=method,
            reading=reading,
            label_column=label_column,
            target_column=target_column,
            multi_label=multi_label,
            encoder=encoder,
            start=start,
            validation=paths(validation),
            unlabelled=paths(unlabelled),
            label_map=parse_label_map(label_map),
            seed=seed,
            fusion=fusion,
            epochs=epochs,
            batch_size=batch_size,
            learning_rate=learning_rate,
            balance=balance,
            prior=prior,
            settings=parse_settings(settings),
            device=device,
            checkpoints=checkpoints,
            resume=resume,
            verbose=True,
        )
        save(model, output)
    if page:
        from moodgraph.report.training_page import write_training_page

        write_training_page(page, {model.manifest.method: msgspec.structs.asdict(model.manifest)}, inputs)
    print_figures(Evaluation(model.manifest.metrics, task=model.tasks[0]))
    print(f"Saved the model in {output}. {measured_on(model.manifest)}", file=sys.stderr)

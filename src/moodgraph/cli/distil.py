"""`moodgraph distil`."""

import sys
from typing import Annotated

import typer

from moodgraph.cli.options import LabelColumn, Seed, parse_settings
from moodgraph.cli.reading import reads_files
from moodgraph.cli.train import (
    Epochs,
    MethodSettings,
    ModelFolder,
    Resume,
    TrainingDevice,
    paths,
    save,
    saving,
)
from moodgraph.io import ReadOptions
from moodgraph.labels import parse_label_map


@reads_files
def distil(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Posts. They need no labels.")],
    teacher: Annotated[
        str, typer.Option(metavar="MODEL", help="A moodgraph model, or a Hugging Face text classifier.")
    ],
    output: ModelFolder,
    reading: ReadOptions,
    labelled: Annotated[str | None, typer.Option(metavar="FILE", help="Labelled posts to learn too.")] = None,
    validation: Annotated[
        str | None, typer.Option(metavar="FILE", help="Labelled posts to calibrate on.")
    ] = None,
    label_column: LabelColumn = None,
    label_map: Annotated[
        str | None, typer.Option(metavar="OLD=NEW,...", help="Rename the teacher's labels.")
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Teach this model, such as fast, and not a new one.")
    ] = None,
    seed: Seed = 0,
    epochs: Epochs = None,
    settings: MethodSettings = None,
    device: TrainingDevice = "auto",
    resume: Resume = False,
) -> None:
    """Make a fast model from a slow one and unlabelled posts.

    Example: moodgraph distil posts.csv --teacher my-encoder-model -o my-fast-model
    """
    from moodgraph.training.distil import distil as distil_model

    with saving(output) as checkpoints:
        model = distil_model(
            paths(files),
            teacher,
            reading=reading,
            labelled=paths(labelled),
            validation=paths(validation),
            label_column=label_column,
            label_map=parse_label_map(label_map),
            start=start,
            seed=seed,
            epochs=epochs,
            settings=parse_settings(settings),
            device=device,
            checkpoints=checkpoints,
            resume=resume,
            verbose=True,
        )
        save(model, output)
    measure = (
        "Accuracy on the validation posts" if validation else "Agreement with the teacher on held-out posts"
    )
    print(
        f"Saved the model in {output}. {measure}: {model.manifest.metrics['accuracy']:.1%}.",
        file=sys.stderr,
    )

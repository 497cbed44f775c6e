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
from moodgraph.scoring.folder.card import measured_on, with_interval


@reads_files
def distil(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Posts. They need no labels.")],
    teacher: Annotated[
        str,
        typer.Option(
            metavar="MODEL_OR_FILE", help="A moodgraph or Hugging Face model, or a table of labels."
        ),
    ],
    output: ModelFolder,
    reading: ReadOptions,
    prediction_column: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column of labels in the teacher's table.")
    ] = None,
    multi_label: Annotated[
        bool, typer.Option("--multi-label", help="The Hugging Face teacher gives several labels.")
    ] = False,
    labelled: Annotated[str | None, typer.Option(metavar="FILE", help="Labelled posts to learn too.")] = None,
    validation: Annotated[
        str | None, typer.Option(metavar="FILE", help="Labelled posts to calibrate and test on.")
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
    """Make a fast model from a slow one, or from a language model's labels.

    Example: moodgraph distil posts.csv --teacher my-encoder-model -o my-fast-model
    """
    from moodgraph.training.distillation.distil import distil as distil_model

    with saving(output) as checkpoints:
        model = distil_model(
            paths(files),
            teacher,
            reading=reading,
            prediction_column=prediction_column,
            multi_label=multi_label,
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
    measure = "Accuracy" if validation else "Agreement with the teacher"
    figure = f"{measure}: {with_interval(model.manifest, 'accuracy')}."
    print(f"Saved the model in {output}. {figure} {measured_on(model.manifest)}", file=sys.stderr)

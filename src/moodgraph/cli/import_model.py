"""`moodgraph import-model`."""

import sys
from typing import Annotated

import typer

from moodgraph.cli.train import ModelFolder, save
from moodgraph.display import printable
from moodgraph.labels import parse_label_map
from moodgraph.scoring.folder import check_destination


def import_model(
    name: Annotated[
        str, typer.Argument(metavar="OWNER/MODEL", help="A Hugging Face text classifier, or its folder.")
    ],
    output: ModelFolder,
    label_map: Annotated[
        str | None, typer.Option(metavar="OLD=NEW,...", help="Rename its labels: LABEL_0=negative.")
    ] = None,
    multi_label: Annotated[
        bool, typer.Option("--multi-label", help="It gives a post several labels, though it does not say so.")
    ] = False,
    hide_handles: Annotated[
        bool | None,
        typer.Option(
            "--hide-handles/--keep-handles",
            help="Give it @user for a handle and http for a link. By default only for Cardiff NLP's models.",
        ),
    ] = None,
    languages: Annotated[
        str | None, typer.Option(metavar="en,es", help="Leave posts in other languages unscored.")
    ] = None,
) -> None:
    """Make a Hugging Face classifier into a model that scores offline, without PyTorch.

    Example: moodgraph import-model cardiffnlp/twitter-roberta-base-sentiment-latest -o roberta
    """
    from moodgraph.training import importing

    check_destination(output)
    model = importing.import_model(
        name,
        label_map=parse_label_map(label_map),
        multi_label=multi_label,
        hide_handles=hide_handles,
        languages=languages,
    )
    save(model, output)
    labels = f"{'any' if model.task().any_of else 'one'} of {', '.join(model.labels)}"
    for line in model.manifest.about.sections["Origin"], f"Saved the model in {output}. It gives {labels}.":
        print(printable(line), file=sys.stderr)

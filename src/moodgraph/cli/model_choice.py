"""The model options of the commands that can use a scored file's own results instead."""

from typing import Annotated

import typer

from moodgraph.cli.options import parse_settings
from moodgraph.scoring.model import DEFAULT_MODEL, Model, default_model, load

OptionalModel = Annotated[
    str | None,
    typer.Option(
        "--model",
        "-m",
        metavar="NAME_OR_DIR",
        help=f"A bundled model or a folder. By default {DEFAULT_MODEL}, or a scored file's own results.",
    ),
]
AnyLanguage = Annotated[
    bool, typer.Option("--any-language", help="Score even posts in a language that the model does not know.")
]


def chosen_model(
    name: str | None,
    any_language: bool = False,
    settings: list[str] | None = None,
    with_target: bool = False,
    threads: int | None = None,
    device: str = "cpu",
) -> Model:
    """The model that the options name, or else the default."""
    chosen, changes = default_model(with_target) if name is None else name, parse_settings(settings)
    return load(chosen, threads=threads, device=device, preprocessing=changes, any_language=any_language)


def optional_model(
    name: str | None, any_language: bool, settings: list[str] | None = None, with_target: bool = False
) -> Model | None:
    """None when the user has asked nothing of the model."""
    if name is None and not any_language and not settings:
        return None
    return chosen_model(name, any_language, settings, with_target)

"""Arguments and options that several commands share."""

from typing import Annotated

import typer

from moodgraph.errors import InputError

ModelName = Annotated[
    str | None,
    typer.Option(
        "--model",
        "-m",
        metavar="NAME_OR_DIR",
        help="A bundled model or a model folder. By default fast, or accurate with a target.",
    ),
]
Tasks = Annotated[
    list[str] | None,
    typer.Option(metavar="A,B", help="Some of sentiment, emotion, toxicity, irony and language; or all."),
]
Targets = Annotated[
    list[str] | None,
    typer.Option(
        "--target",
        metavar="NAME[=ALIAS,...]",
        help="Judge the feeling toward this, in the posts that name it. May be repeated.",
    ),
]
TargetColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column that holds each post's target.")
]
LabelColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that holds the labels.")]
LabelMap = Annotated[
    str | None, typer.Option(metavar="OLD=NEW,...", help="Rename labels: 0=negative,4=positive.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]
RawText = Annotated[
    bool, typer.Option("--raw-text", help="Do not guard CSV cells that a spreadsheet would run as formulas.")
]
Threads = Annotated[int | None, typer.Option(help="Cores to score on. By default all, up to 8.")]
ScoringDevice = Annotated[str, typer.Option(metavar="cpu|cuda", help="cuda needs onnxruntime-gpu.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
ModelSettings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change a setting that needs no retraining."),
]


def parse_settings(pairs: list[str] | None) -> dict[str, str]:
    if malformed := [pair for pair in pairs or [] if "=" not in pair]:
        raise InputError(f"Cannot read --set {malformed[0]!r}. Write it like --set dropout=0.5.")
    return dict(pair.split("=", 1) for pair in pairs or [])

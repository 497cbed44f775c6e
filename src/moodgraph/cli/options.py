"""Arguments and options that several commands share."""

from typing import Annotated

import typer

ModelName = Annotated[
    str, typer.Option("--model", "-m", metavar="NAME_OR_DIR", help="A bundled model or a model folder.")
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

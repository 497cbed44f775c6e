"""The options that every command which reads files has, declared once."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from moodgraph.io import Notices, ReadOptions


def _text(help: str, metavar: str, panel: str = "Unclear files") -> Any:
    return Annotated[str | None, typer.Option(help=help, metavar=metavar, rich_help_panel=panel)]


def _switch(names: str, help: str) -> Any:
    return Annotated[bool | None, typer.Option(names, help=help, rich_help_panel="Unclear files")]


_OPTIONS = {
    "text_column": _text("The column that holds the text, by name or number.", "COLUMN", "Which posts"),
    "since": _text("Keep posts from this date or time on (UTC), as in 2024-03-01.", "DATE", "Which posts"),
    "until": _text("Keep posts up to this time, or to the end of this day (UTC).", "DATE", "Which posts"),
    "match": _text(
        "Keep posts whose text has this regular expression, in any case.", "PATTERN", "Which posts"
    ),
    "private_chats": Annotated[
        bool | None,
        typer.Option(
            "--private-chats",
            help="Also read the private chats of a chat export.",
            rich_help_panel="Which posts",
        ),
    ],
    "id_column": _text("The column that holds each post's id.", "COLUMN"),
    "author_column": _text("The column that holds each post's author.", "COLUMN"),
    "created_at_column": _text("The column that holds each post's time.", "COLUMN"),
    "separator": _text("What separates cells: one character, 'tab', or 'none' for plain lines.", "CHARACTER"),
    "encoding": _text("The text encoding, such as cp1252.", "NAME"),
    "header": _switch("--header/--no-header", "Whether the first row names the columns."),
    "sheet": _text("The sheet of a workbook, by name or number.", "SHEET"),
    "day_first": _switch("--day-first/--month-first", "How to read a date such as 01/02/2024."),
}


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's parameter `reading: ReadOptions` by the shared options."""
    signature = inspect.signature(command, eval_str=True)
    own = [parameter for name, parameter in signature.parameters.items() if name != "reading"]
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _OPTIONS.items()
        if name not in signature.parameters
    ]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        reading = ReadOptions(**{name: given[name] for name in _OPTIONS})
        command(**{parameter.name: given[parameter.name] for parameter in own}, reading=reading)

    run.__dict__["__signature__"] = signature.replace(parameters=own + shared)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + shared}
    return run


def show_notices(notices: Notices) -> None:
    for line in notices.lines():
        print(line, file=sys.stderr)

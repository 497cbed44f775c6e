"""The options that every command which reads files has, declared once."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from moodgraph.io import Notices, ReadOptions

_WHICH, _UNCLEAR = "Which posts", "Unclear files"


def _text(help: str, metavar: str, panel: str = _UNCLEAR) -> Any:
    return Annotated[str | None, typer.Option(help=help, metavar=metavar, rich_help_panel=panel)]


def _texts(help: str, metavar: str) -> Any:
    return Annotated[list[str] | None, typer.Option(help=help, metavar=metavar, rich_help_panel=_WHICH)]


def _switch(names: str, help: str, panel: str = _UNCLEAR) -> Any:
    return Annotated[bool | None, typer.Option(names, help=help, rich_help_panel=panel)]


_OPTIONS = {
    "text_column": _texts("The text's column: a name, number or JSON path. Join several as a,b.", "COLUMN"),
    "since": _text("Keep posts from this date or time on, as in 2024-03-01.", "DATE", _WHICH),
    "until": _text("Keep posts up to this time, or to the end of this day.", "DATE", _WHICH),
    "timezone": _text("The zone of --since and --until, if it is not UTC.", "ZONE", _WHICH),
    "match": _texts("Keep posts with this pattern, in any case. Repeat it for alternatives.", "PATTERN"),
    "where": _texts("Keep posts with this value in this column. May be repeated.", "COLUMN=VALUE"),
    "join": _text("A table of authors, whose columns are added to their posts.", "FILE", _WHICH),
    "private_chats": _switch("--private-chats", "Also read the private chats of a chat export.", _WHICH),
    "id_column": _text("The column that holds each post's id.", "COLUMN"),
    "author_column": _text("The column that holds each post's author.", "COLUMN"),
    "created_at_column": _text("The column that holds each post's time.", "COLUMN"),
    "times_in": _text("The zone of a table's times that name none, as in Asia/Kolkata.", "ZONE"),
    "separator": _text("What separates cells: one character, 'tab', or 'none' for plain lines.", "CHARACTER"),
    "encoding": _text("The text encoding, such as cp1252.", "NAME"),
    "header": _switch("--header/--no-header", "Whether the first row names the columns."),
    "sheet": _text("The sheet of a workbook, by name or number.", "SHEET"),
    "day_first": _switch("--day-first/--month-first", "How to read a date such as 01/02/2024."),
    "skip_bad_rows": _switch("--skip-bad-rows", "Leave out and count rows that have too many cells."),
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
        if "timezone" not in signature.parameters:
            reading.check_timezone_is_used()
        command(**{parameter.name: given[parameter.name] for parameter in own}, reading=reading)

    run.__dict__["__signature__"] = signature.replace(parameters=own + shared)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + shared}
    return run


def show_notices(notices: Notices) -> None:
    for line in notices.lines():
        print(line, file=sys.stderr)

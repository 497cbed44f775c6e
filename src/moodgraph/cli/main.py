"""The `moodgraph` command."""

import gc
import signal
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from moodgraph.errors import InputError

# Each is the function of that name in the module of that name.
COMMANDS = [
    "score",
    "evaluate",
    "explain",
    "convert",
    "sample",
    "report",
    "train",
    "distil",
    "compare",
    "accounts",
    "serve",
]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"moodgraph {version('moodgraph')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """How posts feel and where accounts stand, from text and graph together."""


def build_app(arguments: list[str]) -> typer.Typer:
    """Only the command that is asked for is imported, which keeps the start short."""
    app = typer.Typer(pretty_exceptions_enable=False, callback=_root)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        app.command(name)(getattr(import_module(f"moodgraph.cli.{name}"), name))
    return app


def _fail(cause: str) -> NoReturn:
    print("moodgraph:", *cause.splitlines(), file=sys.stderr)
    sys.exit(2)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    # The usual threshold has the collector walk the caches of words over and over.
    gc.set_threshold(50_000)
    # Leaving by an exception lets half-written output be removed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        sys.exit(build_app(arguments)(arguments or ["--help"], prog_name="moodgraph", standalone_mode=False))
    except typer.TyperException as error:
        command = " ".join(["moodgraph", *(name for name in arguments[:1] if name in COMMANDS)])
        _fail(f"{getattr(error, 'format_message', error.__str__)().rstrip('.')}. See `{command} --help`.")
    except (InputError, OSError) as error:
        _fail(str(error))

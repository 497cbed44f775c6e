"""The `moodgraph` command."""

import gc
import io
import re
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
    "audit",
    "train",
    "distil",
    "import-model",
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
        function = name.replace("-", "_")
        app.command(name)(getattr(import_module(f"moodgraph.cli.{function}"), function))
    return app


def _fail(cause: str) -> NoReturn:
    print("moodgraph:", *cause.splitlines(), file=sys.stderr)
    sys.exit(2)


def _with_flags(message: str, app: typer.Typer, command: str) -> str:
    """The library names a parameter in backticks. Where the command has such an option, its flag is shown."""
    found = getattr(typer.main.get_command(app), "commands", {}).get(command)
    flags = {
        name: flag
        for option in (found.params if found else [])
        for flag in option.opts
        if flag.startswith("--")
        for name in (option.name, flag[2:].replace("-", "_"))
    }
    return re.sub(r"`(\w+)`", lambda name: flags.get(name[1], name[0]), message)


def _leave(number: int, frame: object) -> NoReturn:
    """Leaving by an exception lets half-written output and temporary copies be removed."""
    sys.exit(128 + number)


def _prepare_process() -> None:
    # The usual threshold has the collector walk the caches of words over and over.
    gc.set_threshold(50_000)
    for name in "SIGTERM", "SIGHUP", "SIGBREAK":
        # A signal that is ignored, as SIGHUP is under nohup, stays ignored.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _leave)
    for stream in sys.stdout, sys.stderr:
        # Windows gives a pipe its old code page, which has no emoji.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    _prepare_process()
    app = build_app(arguments)
    try:
        sys.exit(app(arguments or ["--help"], prog_name="moodgraph", standalone_mode=False))
    except typer.TyperException as error:
        command = " ".join(["moodgraph", *(name for name in arguments[:1] if name in COMMANDS)])
        _fail(f"{getattr(error, 'format_message', error.__str__)().rstrip('.')}. See `{command} --help`.")
    except (InputError, OSError) as error:
        _fail(_with_flags(str(error), app, "".join(arguments[:1])))

"""Tables to files: streamed, atomic, and never over an input."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import TracebackType
from typing import Self

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.files import PathLike, Paths, as_list, expanded
from moodgraph.io.notices import Notices
from moodgraph.io.own_output import Stage
from moodgraph.io.reading import stream_posts
from moodgraph.io.writing.sinks import SINKS, Sink, Style


def check_output(path: Path, inputs: Paths) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write {path.name} in. Make it first.")
    if not path.exists():
        return
    if not path.is_file() or not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only or not an ordinary file. Choose another name for the output.")
    for given in expanded(inputs):
        if _is_input(path, given):
            raise InputError(f"{path} is also an input. Choose another name for the output.")


def _is_input(path: Path, given: Path) -> bool:
    if str(given) == "-":
        try:
            return os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
        except (OSError, ValueError, AttributeError):
            return False
    files = given.rglob("*") if given.is_dir() else [given]
    same = [file for file in files if file.exists() and path.samefile(file)]
    return bool(same) and not (given.is_dir() and _are_earlier_results(same, given))


def _are_earlier_results(files: list[Path], folder: Path) -> bool:
    """What a folder's scan passes over is no input, so that a command can be run again."""
    try:
        passed = stream_posts(folder, None, Notices()).own_output
    except InputError:
        return False
    return all(passed.get(file) in (Stage.CONVERTED, Stage.SCORED) for file in files)


@contextmanager
def os_errors(path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from error


@contextmanager
def atomic_output(path: PathLike, inputs: Paths = ()) -> Iterator[Path]:
    """Yield a temporary path, and move it to `path` if the block ends well."""
    with os_errors(path):
        check_output(as_list(path)[0], inputs)
        final = Path(os.path.realpath(as_list(path)[0]))
        temporary = final.with_name(f".moodgraph-{os.urandom(6).hex()}{final.suffix}")
        # A private file stays private when it is replaced.
        temporary.touch(final.stat().st_mode & 0o777 if final.exists() else 0o666, exist_ok=False)
    try:
        yield temporary
        with os_errors(path):
            temporary.replace(final)
    finally:
        temporary.unlink(missing_ok=True)


class TableWriter:
    """Write frames to a file, whose extension picks the format, or as CSV to standard output.

    `choices` makes an xlsx file a sheet to label, with wrapped text and a drop-down in each named column.
    """

    def __init__(
        self,
        path: PathLike | None,
        inputs: Paths = (),
        raw_text: bool = False,
        choices: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self._path = None if path is None or str(path) == "-" else as_list(path)[0]
        self._style = Style(raw_text, choices)
        self._format = "csv" if self._path is None else self._path.suffix.lower().lstrip(".")
        self._name = str(self._path or "to standard output")
        if self._path is not None:
            with os_errors(self._path):
                check_output(self._path, inputs)
            if self._format not in SINKS:
                raise InputError(f"Cannot tell the format of {path}. End its name in .{', .'.join(SINKS)}.")
            if not os.access(self._path.parent, os.W_OK):
                raise InputError(f"The folder {self._path.parent} is read-only. Choose another place.")

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if self._path is None:
                sys.stdout.flush()
                file = sys.stdout.buffer
            else:
                file = stack.enter_context(stack.enter_context(atomic_output(self._path)).open("wb"))
            self._sink: Sink = SINKS[self._format](file, self._style)
            next(self._sink)
            stack.callback(self._sink.close)
            self._stack = stack.pop_all()
        return self

    def write(self, frame: pl.DataFrame) -> None:
        with os_errors(self._name):
            self._sink.send(frame)

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is not None:
            self._stack.__exit__(kind, error, trace)
            return
        with os_errors(self._name), self._stack:
            next(self._sink, None)


def write_table(
    frame: pl.DataFrame,
    path: PathLike | None,
    inputs: Paths = (),
    raw_text: bool = False,
    choices: Mapping[str, Sequence[str]] | None = None,
) -> None:
    with TableWriter(path, inputs, raw_text, choices) as writer:
        writer.write(frame)

"""Show results: a table on a terminal, CSV in a pipe, or a file."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath

import polars as pl

from moodgraph.display import printable as printable
from moodgraph.io import TableWriter

_SHOWN_ROWS = 50


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]], stderr: bool = False) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[printable(cell) for cell in row] for row in [header, *rows]]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in zip(*cells, strict=True):
        table.add_column(Text(column[0]), overflow="fold", no_wrap=max(map(len, column)) <= 12)
    for row in cells[1:]:
        table.add_row(*map(Text, row))
    console = Console(stderr=stderr)
    if not console.is_terminal:
        console.width = 200
    console.print(table)


def print_json(figures: object) -> None:
    print(json.dumps(figures, indent=1, allow_nan=False))


@contextmanager
def table_output(
    path: Path | None,
    inputs: Iterable[str | PurePath] = (),
    raw_text: bool = False,
    shown: Callable[[pl.DataFrame], pl.DataFrame] = lambda frame: frame,
) -> Iterator[Callable[[pl.DataFrame], None]]:
    """Yields `write(frame)`. A terminal gets the first rows, narrowed by `shown`."""
    if path is not None or not sys.stdout.isatty():
        with TableWriter(path, inputs, raw_text) as writer:
            yield writer.write
        return
    heads: list[pl.DataFrame] = []
    rows = 0

    def keep(frame: pl.DataFrame) -> None:
        nonlocal rows
        if rows < _SHOWN_ROWS:
            heads.append(frame.head(_SHOWN_ROWS - rows))
        rows += len(frame)

    yield keep
    head = shown(pl.concat(heads))
    print_table(head.columns, head.iter_rows())
    if rows > len(head):
        print(f"The first {len(head)} of {rows:,} rows. Save them all with -o FILE.", file=sys.stderr)

"""A progress bar with the time left, on standard error, when that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(title: str, shown: bool = True) -> Iterator[Callable[[float | None, str], None]]:
    """Yields `update(share done or None, remark)`."""
    if not (shown and sys.stderr.isatty()):
        yield lambda share, remark: None
        return
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    columns = *Progress.get_default_columns(), TextColumn("{task.fields[remark]}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=None, remark="")
        yield lambda share, remark: bar.update(
            task, total=None if share is None else 1, completed=share, remark=remark
        )

"""`moodgraph convert`."""

from pathlib import Path
from typing import Annotated

import typer

from moodgraph.cli.reading import reads_files, show_notices
from moodgraph.io import Notices, ReadOptions, TableWriter, standardise_posts, stream_posts


@reads_files
def convert(
    files: Annotated[list[Path], typer.Argument()],
    output: Annotated[Path | None, typer.Option("--output", "-o")] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Turn exports and tables into a posts table."""
    notices = Notices()
    with TableWriter(output, files) as writer:
        stream = stream_posts(files, reading, notices)
        for frame in stream:
            writer.write(standardise_posts(frame, stream.text_column, reading, notices))
    show_notices(notices)

"""`moodgraph convert`."""

import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from moodgraph.cli.options import RawText
from moodgraph.cli.reading import reads_files
from moodgraph.errors import InputError
from moodgraph.io import EdgeBuilder, Notices, ReadOptions, TableWriter, stream_posts
from moodgraph.progress import progress_bar


@reads_files
def convert(
    files: Annotated[
        list[Path], typer.Argument(help="Exports, tables, folders or archives; - for standard input.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The posts table: .csv, .tsv, .jsonl, .parquet or .xlsx."),
    ] = None,
    edges: Annotated[
        Path | None, typer.Option(help="Also write who reposts, answers, mentions or follows whom.")
    ] = None,
    raw_text: RawText = False,
    *,
    reading: ReadOptions,
) -> None:
    """Turn any export or table into a posts table and an edges table.

    Example: moodgraph convert twitter-archive.zip -o posts.csv --edges edges.csv
    """
    inputs = [*files, *reading.other_inputs()]
    posts_writer = TableWriter(output, inputs, raw_text)
    edges_writer = None if edges is None else TableWriter(edges, inputs, raw_text)
    if edges is not None and edges.resolve() == (output or Path("-")).resolve():
        raise InputError(f"The posts and the edges would both be written to {edges}. Give each its own file.")
    notices = Notices()
    stream = stream_posts(files, reading, notices)
    builder = EdgeBuilder(notices)
    kinds: Counter[str] = Counter()
    with ExitStack() as stack:
        # Entered first, so that the edges are kept only if the posts are.
        edges_writer = edges_writer and stack.enter_context(edges_writer)
        stack.enter_context(posts_writer)
        show = stack.enter_context(progress_bar("Converting", shown=output is not None))
        for frame in stream.posts(builder if edges_writer else None):
            posts_writer.write(frame)
            kinds.update(dict(frame["kind"].value_counts().iter_rows()))
            show(stream.progress, f"{kinds.total():,} posts")
        edges_line = ""
        if edges_writer:
            edges_writer.write(table := builder.table())
            relations = Counter(dict(table["relation"].value_counts().iter_rows()))
            edges_line = f"\nEdges written: {table.height:,}" + (
                f" ({_listed(relations)})" if relations else ""
            )
        summary = notices.summary("Wrote", kinds.total(), _listed(kinds)) + edges_line
    print(summary, file=sys.stderr)


def _listed(counts: Counter[str]) -> str:
    commonest = sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:8]
    return ", ".join(f"{name} {count:,}" for name, count in commonest)

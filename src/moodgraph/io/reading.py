"""The functions that read files."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from moodgraph.errors import InputError
from moodgraph.inputs import as_strings, is_pandas
from moodgraph.io.formats.containers import as_frame, is_paths, memory_table
from moodgraph.io.formats.tables import Table
from moodgraph.io.notices import Notices, or_warnings
from moodgraph.io.options import ReadOptions
from moodgraph.io.platforms.collecting import Export
from moodgraph.io.platforms.exports import Exports
from moodgraph.io.schema.columns import candidates, find_column
from moodgraph.io.schema.edges import EDGES, EdgeBuilder, is_edges_table, standard_edges
from moodgraph.io.schema.nested import flattened
from moodgraph.io.schema.standard import sound_ids
from moodgraph.io.sources import open_sources
from moodgraph.io.stream import PostStream

_ROW = "moodgraph row"


def _sources(
    given: Any, options: ReadOptions, notices: Notices, roles: Sequence[str] = (), with_exports: bool = True
) -> list[Table | Export]:
    if is_paths(given):
        return open_sources(given, options, notices, roles, with_exports)
    table = memory_table(as_frame(given, "table", roles or ("author", "text")))
    return [Exports([], options).from_table(table) if with_exports else table]


def _refuse_file_options(given: Any, options: ReadOptions) -> None:
    for name in () if is_paths(given) else ("separator", "header", "private_chats"):
        if getattr(options, name) is not None:
            raise InputError(f"`{name}` is for files, and has no effect on a table in memory. Leave it out.")


def stream_posts(
    posts: Any, options: ReadOptions | None = None, notices: Notices | None = None, **keywords: Any
) -> PostStream:
    """The posts of files, folders, "-" (standard input) or a pandas or Polars table, as a stream of frames.

    The frames are of bounded size and have one schema. `keywords` are fields of `ReadOptions`.
    """
    options = ReadOptions.of(options, **keywords)
    _refuse_file_options(posts, options)
    with or_warnings(notices) as found:
        return _stream(_sources(posts, options, found), options, notices, found)


def _stream(
    sources: list[Table | Export], options: ReadOptions, notices: Notices | None, found: Notices
) -> PostStream:
    if options.join is None:
        return PostStream(sources, options, notices, found)
    joined = read_table(options.join, ReadOptions(header=True), found, ("account",))
    own = {Path(path).resolve() for path in options.other_inputs()}  # It may lie in the folder of posts.
    posts = [each for each in sources if not (each.file.path and each.file.path.resolve() in own)]
    return PostStream(posts or sources, options, notices, found, joined)


def read_posts(paths: Any, *, notices: Notices | None = None, **options: Any) -> pl.DataFrame:
    """The posts table of any exports, files or table in memory, as a Polars frame.

    It starts with id, text, author, created_at, lang and kind. `options` are the fields of `ReadOptions`.
    """
    with or_warnings(notices) as notices:
        (reading := ReadOptions.of(**options)).check_timezone_is_used()
        return pl.concat(stream_posts(paths, reading, notices).posts())


def read_rows(
    posts: Any, options: ReadOptions | None = None, notices: Notices | None = None
) -> tuple[Any, pl.Series]:
    """The chosen rows under their own names, and their texts. A pandas table keeps its index and types."""
    with or_warnings(notices) as notices:
        if not is_pandas(posts):
            stream = stream_posts(posts, options, notices)
            rows = pl.concat(stream)
            return rows, as_strings(rows[stream.text_column])
        frame = as_frame(posts)
        stream = stream_posts(frame.with_columns(pl.int_range(frame.height).alias(_ROW)), options, notices)
        rows = pl.concat(stream)
        table = posts if posts.ndim == 2 else posts.to_frame("text" if posts.name is None else posts.name)
        return table.iloc[rows[_ROW].cast(pl.Int64).to_numpy()], as_strings(rows[stream.text_column])


def read_edges(paths: Any, *, notices: Notices | None = None, **options: Any) -> pl.DataFrame:
    """The edges table (source, target, relation, weight) of exports, or of tables of edges or posts."""
    reading = ReadOptions.of(**options)
    with or_warnings(notices) as found, found.apart() as notices:
        frames = [EDGES.to_frame()]
        with_posts: list[Table | Export] = []
        for source in _sources(paths, reading, notices, tuple(EDGES), with_exports=True):
            if isinstance(source, Export):
                with_posts.append(source)
                continue
            sample = source.sample()
            if not is_edges_table(sample) and (reading.text_column or candidates(flattened(sample), "text")):
                with_posts.append(source)
            elif is_edges_table(sample) or source.file.named:
                frames += [standard_edges(frame, notices) for frame in source.frames(notices)]
        if len(frames) > 1:  # A folder's edges table already holds what its table of posts would give.
            with_posts = [source for source in with_posts if isinstance(source, Export) or source.file.named]
        if with_posts:
            edges = EdgeBuilder(notices)
            deque(_stream(with_posts, reading, notices, notices).posts(edges), maxlen=0)
            frames.append(edges.table().cast(EDGES))
        return pl.concat(frames)


def read_table(
    path: Any, options: ReadOptions | None = None, notices: Notices | None = None, roles: Sequence[str] = ()
) -> pl.DataFrame:
    """A whole table under its own names. `roles` name the columns, in order, of a file with no header.

    The columns that hold ids or accounts are cleaned for joining: trimmed strings, null where rounded.
    """
    with or_warnings(notices) as found, found.apart() as notices:
        frames = []
        for source in _sources(path, options or ReadOptions(), notices, roles, with_exports=False):
            if isinstance(source, Export):
                raise InputError(f"{source.file.name} is a platform's export. A plain table is needed here.")
            frame = pl.concat([source.schema.to_frame(), *source.frames(notices)])
            keys = {
                find_column(frame, role, required=False)
                for role in roles
                if role in ("id", "account", "source")
            }
            frames.append(frame.with_columns(sound_ids(frame[key], notices) for key in keys if key))
        return pl.concat(frames, how="diagonal_relaxed")

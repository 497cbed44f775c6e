"""The functions that read files."""

from collections import deque
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.files import Paths
from moodgraph.io.formats.tables import Table
from moodgraph.io.notices import Notices, or_warnings
from moodgraph.io.options import ReadOptions
from moodgraph.io.platforms.collecting import Export
from moodgraph.io.schema.columns import find_column, listed
from moodgraph.io.schema.edges import EDGES, EdgeBuilder, is_edges_table, standard_edges
from moodgraph.io.schema.standard import sound_ids
from moodgraph.io.sources import open_sources
from moodgraph.io.stream import PostStream


def _options(given: dict[str, Any]) -> ReadOptions:
    known = [field.name for field in fields(ReadOptions)]
    if unknown := given.keys() - known:
        raise InputError(f"There is no reading option {min(unknown)!r}. The options are {listed(known)}.")
    return ReadOptions(**given)


def stream_posts(
    paths: Paths, options: ReadOptions | None = None, notices: Notices | None = None
) -> PostStream:
    """The posts of files, folders or "-" (standard input), in frames of bounded size and one schema."""
    options = options or ReadOptions()
    with or_warnings(notices) as found:
        return PostStream(open_sources(paths, options, found), options, notices, found)


def read_posts(paths: Paths, *, notices: Notices | None = None, **options: Any) -> pl.DataFrame:
    """The posts table of any exports or tables. `options` are the fields of `ReadOptions`."""
    with or_warnings(notices) as notices:
        return pl.concat(stream_posts(paths, _options(options), notices).posts())


def read_edges(paths: Paths, *, notices: Notices | None = None, **options: Any) -> pl.DataFrame:
    """The edges table (source, target, relation, weight) of exports, or of tables of edges or posts."""
    reading = _options(options)
    with or_warnings(notices) as notices:
        frames = [EDGES.to_frame()]
        with_posts: list[Table | Export] = []
        for source in open_sources(paths, reading, notices, tuple(EDGES), with_exports=True):
            if isinstance(source, Export):
                with_posts.append(source)
                continue
            sample = source.sample()
            if not is_edges_table(sample) and find_column(
                sample, "text", reading.text_column, required=False
            ):
                with_posts.append(source)
            elif is_edges_table(sample) or source.file.named:
                frames += [standard_edges(frame, notices) for frame in source.frames(notices)]
        if len(frames) > 1:  # A folder's edges table already holds what its table of posts would give.
            with_posts = [source for source in with_posts if isinstance(source, Export) or source.file.named]
        if with_posts:
            edges = EdgeBuilder(notices)
            deque(PostStream(with_posts, reading, notices, notices).posts(edges), maxlen=0)
            frames.append(edges.table().cast(EDGES))
        return pl.concat(frames)


def read_table(
    path: Paths, options: ReadOptions | None = None, notices: Notices | None = None, roles: Sequence[str] = ()
) -> pl.DataFrame:
    """A whole table under its own names. `roles` name the columns, in order, of a file with no header.

    The columns that hold ids or accounts are cleaned for joining: trimmed strings, null where rounded.
    """
    with or_warnings(notices) as notices:
        frames = []
        for source in open_sources(path, options or ReadOptions(), notices, roles, with_exports=False):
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

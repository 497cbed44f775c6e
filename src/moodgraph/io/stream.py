"""The posts of any number of files, as one stream of frames."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.attributes import Attributes
from moodgraph.io.formats.layout import distinct
from moodgraph.io.formats.tables import Table, as_text, rebatched
from moodgraph.io.notices import MALFORMED, NOT_POSTS, Notices, or_warnings
from moodgraph.io.options import ReadOptions
from moodgraph.io.own_output import Stage, stages
from moodgraph.io.plain import NoTextError, PlainPosts
from moodgraph.io.platforms.collecting import Collector, Export
from moodgraph.io.schema.columns import listed, plain, spelled
from moodgraph.io.schema.edges import EdgeBuilder
from moodgraph.io.selection import Selection


class PostStream:
    """Iterate for frames with the files' own columns; call `posts` for the standard posts table."""

    def __init__(
        self,
        sources: list[Table | Export],
        options: ReadOptions,
        notices: Notices | None,
        found: Notices,
        joined: pl.DataFrame | None = None,
    ) -> None:
        self._notices = notices
        self._parts, self.own_output = _parts(sources, options, found)
        self._files = [part.file for part in self._parts]
        self._at = 0
        first = self._parts[0]
        self.text_column: str = "text" if isinstance(first, Export) else first.text_column
        self._attributes = (
            None if joined is None else Attributes(joined, [*self._names, *self._names.values()])
        )
        self._selection = Selection(options, self._attributes)
        for name in options.conditions():
            self.column(name, "where")

    @cached_property
    def _names(self) -> dict[str, str]:
        names: dict[str, str] = {}
        for part in reversed(self._parts):
            names |= {name: name for name in part.schema} if isinstance(part, Export) else part.names()
        return names

    def column(self, name: str, option: str = "by") -> str:
        """The name in `posts` of a column that the user calls `name`, as the file or the posts table does."""
        joined = self._attributes.names if self._attributes else {}
        for names in (self._names, {new: new for new in joined.values()}, joined):
            if found := spelled(names, name):
                return spelled(self._schema(True)[0], names[found]) or names[found]
        known = dict.fromkeys([*joined.values(), *self._names])
        raise InputError(f"There is no column {name!r}. Give `{option}` one of: {listed(known, 30)}.")

    @property
    def progress(self) -> float | None:
        """The share of the input's bytes that has been read."""
        total = sum(file.size for file in self._files)
        done = sum(file.size for file in self._files[: self._at]) + sum(
            file.size * file.done for file in self._files[self._at :][:1]
        )
        return min(1.0, done / total) if total else None

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return self._frames(False, None)

    def posts(self, edges: EdgeBuilder | None = None) -> Iterator[pl.DataFrame]:
        """Frames of the posts table. Columns and the order of day and month are found file by file."""
        return self._frames(True, edges)

    def _schema(self, standard: bool) -> tuple[pl.Schema, list[list[str]]]:
        heads = []
        for part in self._parts:
            own = pl.Schema({**part.schema, **(self._attributes.schema if self._attributes else {})})
            if isinstance(part, Export):
                heads.append((own, "text"))
            elif standard:
                heads.append((part.standard(own.to_frame(), Notices()).schema, "text"))
            else:
                heads.append((own, part.text_column))
        return _union(heads, "text" if standard else self.text_column)

    def _frames(self, standard: bool, edges: EdgeBuilder | None) -> Iterator[pl.DataFrame]:
        schema, names = self._schema(standard)

        def conformed(notices: Notices) -> Iterator[pl.DataFrame]:
            collector = Collector(self._selection, notices, edges)
            for at, (part, own) in enumerate(zip(self._parts, names, strict=True)):
                self._at = at
                frames = (
                    collector.frames(part)
                    if isinstance(part, Export)
                    else self._plain(part, standard, edges, notices)
                )
                yield from (_conform(frame, own, schema) for frame in frames)
            self._at = len(self._parts)

        with or_warnings(self._notices) as notices:
            is_empty = True
            for frame in rebatched(conformed(notices)):
                is_empty = False
                yield frame
            self._selection.finish(notices)
            if is_empty:
                if notices.left_out.keys() == {MALFORMED}:
                    raise notices.nothing_read()
                if notices.left_out.keys() <= {MALFORMED, NOT_POSTS}:
                    notices.add(
                        f"{self._files[0].name if len(self._files) == 1 else 'The input'} holds no posts."
                    )
                yield schema.to_frame()

    def _plain(
        self, part: PlainPosts, standard: bool, edges: EdgeBuilder | None, notices: Notices
    ) -> Iterator[pl.DataFrame]:
        untimed = partial(part.standard, notices=Notices(), with_times=False)
        for frame in part.frames(notices):
            times = partial(part.times, frame, notices)
            frame = self._selection.apply(frame, part.text_column, times, notices, untimed)
            if standard:
                frame = part.standard(frame, notices)
                if edges is not None:
                    edges.add_plain_posts(frame)
            else:
                part.check_ids(frame, notices)
            yield frame


def _parts(
    sources: list[Table | Export], options: ReadOptions, notices: Notices
) -> tuple[list[PlainPosts | Export], dict[Path | None, Stage]]:
    """The sources that hold posts, and the files that were passed over as our own output."""
    parts: dict[int, PlainPosts | Export] = {}
    earliest: dict[object, Stage] = {}
    passed, faults = {}, []
    for stage, place in sorted((stage, place) for place, stage in enumerate(stages(sources))):
        source, name = sources[place], sources[place].file.name
        if stage > earliest.get(source.file.found_in, stage):
            passed[source.file.path] = stage
            notices.add(f"{name} was skipped: it looks like moodgraph's own output. To read it, name it.")
            continue
        try:
            parts[place] = source if isinstance(source, Export) else PlainPosts(source, options, notices)
            earliest[source.file.found_in] = stage
        except InputError as error:
            faults.append(error if str(error).startswith(name) else InputError(f"{name}: {error}"))
            # A folder may hold labels and edges beside the posts.
            if source.file.named or not isinstance(error, NoTextError):
                raise faults[-1] from None
            notices.add(f"{name} was skipped: it has no text column.")
    if not parts:
        raise faults[0]
    return [parts[place] for place in sorted(parts)], passed


def _union(heads: Iterable[tuple[pl.Schema, str]], text_column: str) -> tuple[pl.Schema, list[list[str]]]:
    """One schema for all the files, and each file's names in it. A name keeps its first spelling."""
    dtypes: dict[str, pl.DataType] = {}
    spellings: dict[str, str] = {}
    renamed = []
    for schema, own_text in heads:
        wanted = [spellings.get(plain(name), name) if name not in dtypes else name for name in schema]
        wanted = [f"input_{name}" if name == text_column else name for name in wanted]
        wanted[schema.names().index(own_text)] = text_column
        names = wanted if len(set(wanted)) == len(wanted) else distinct(wanted)
        for name, dtype in zip(names, schema.dtypes(), strict=True):
            known = dtypes.get(name, dtype)
            dtypes[name] = dtype if known in (dtype, pl.Null) else known if dtype == pl.Null else pl.String()
        spellings = {plain(name): name for name in names if plain(name)} | spellings
        renamed.append(names)
    return pl.Schema(dtypes), renamed


def _conform(frame: pl.DataFrame, names: list[str], schema: pl.Schema) -> pl.DataFrame:
    if frame.schema == schema:
        return frame
    own = dict(zip(names, frame, strict=True))
    columns = {}
    for name, dtype in schema.items():
        cells = own.get(name)
        if cells is None or cells.dtype == pl.Null:
            cells = pl.Series(dtype=dtype).clear(frame.height)
        columns[name] = cells if cells.dtype == dtype else as_text(cells)
    return pl.DataFrame(columns)

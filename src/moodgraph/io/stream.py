"""The posts of any number of files, as one stream of frames."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.formats.layout import distinct
from moodgraph.io.formats.tables import Table, as_text, rebatched
from moodgraph.io.notices import MALFORMED, Notices, or_warnings
from moodgraph.io.options import ReadOptions
from moodgraph.io.platforms.collecting import Collector, Export
from moodgraph.io.schema.columns import find_column, is_text_name, plain
from moodgraph.io.schema.dates import DayOrderError, day_order
from moodgraph.io.schema.edges import EdgeBuilder
from moodgraph.io.schema.standard import Roles, apply_roles, find_roles, post_times, report_rounded
from moodgraph.io.selection import Selection


@dataclass
class _PlainPosts:
    """A table of posts that is no platform's export."""

    table: Table
    text_column: str
    options: ReadOptions

    @cached_property
    def roles(self) -> Roles:
        return find_roles(self.table.sample(), self.text_column, self.options)

    @cached_property
    def _day_first(self) -> bool | None:
        """One date anywhere in the file can settle it for all."""
        orders = (day_order(frame[self.roles["created_at"]]) for frame in self.table.frames(Notices()))
        return next((order for order in orders if order is not None), None)

    def times(self, frame: pl.DataFrame, notices: Notices) -> pl.Series:
        if "created_at" not in self.roles:
            raise InputError(
                f"--since and --until need a time, and {self.table.file.name} has no such column. "
                "Name it with --created-at-column."
            )
        try:
            return post_times(frame, self.roles, self.options.day_first, notices)
        except DayOrderError:
            return post_times(frame, self.roles, self._day_first, notices)

    def standard(self, frame: pl.DataFrame, notices: Notices) -> pl.DataFrame:
        times = self.times(frame, notices) if "created_at" in self.roles else None
        return apply_roles(frame, self.roles, times, notices)


def _text_column(table: Table, named: str | None, notices: Notices) -> str:
    name = find_column(table.schema.to_frame(), "text", named, required=False) or str(
        find_column(table.sample(), "text", named)
    )
    if table.schema[name].is_nested():
        raise InputError(
            f"The column {name!r} holds lists or objects, not text. Choose another with --text-column."
        )
    others = [other for other in table.schema if other != name and is_text_name(other)]
    if named is None and (others or not is_text_name(name)):
        unlike = f", not {others[0]!r}" if others else ""
        notices.add(f"The text is read from the column {name!r}{unlike}. Choose another with --text-column.")
    return name


class PostStream:
    """Iterate for frames with the files' own columns; call `posts` for the standard posts table."""

    def __init__(
        self, sources: list[Table | Export], options: ReadOptions, notices: Notices | None, found: Notices
    ) -> None:
        self._selection, self._notices = Selection(options), notices
        self._parts: list[_PlainPosts | Export] = []
        faults = []
        for source in sources:
            try:
                if isinstance(source, Export):
                    self._parts.append(source)
                else:
                    self._parts.append(
                        _PlainPosts(source, _text_column(source, options.text_column, found), options)
                    )
            except InputError as error:
                faults.append(InputError(f"{source.file.name}: {error}"))
                # A folder may hold labels and edges beside the posts.
                if source.file.named or "could be" in str(error):
                    raise faults[-1] from None
                found.add(f"{source.file.name} was skipped: it has no text column.")
        if not self._parts:
            raise faults[0]
        self._files = [part.file if isinstance(part, Export) else part.table.file for part in self._parts]
        self._at = 0
        first = self._parts[0]
        self.text_column: str = "text" if isinstance(first, Export) else first.text_column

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

    def _frames(self, standard: bool, edges: EdgeBuilder | None) -> Iterator[pl.DataFrame]:
        text_column = "text" if standard else self.text_column
        heads = []
        for part in self._parts:
            if isinstance(part, Export):
                heads.append((part.schema, "text"))
            elif standard:
                heads.append((part.standard(part.table.schema.to_frame(), Notices()).schema, "text"))
            else:
                heads.append((part.table.schema, part.text_column))
        schema, names = _union(heads, text_column)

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
            if is_empty:
                if notices.left_out.keys() == {MALFORMED}:
                    raise notices.nothing_read()
                if not any(reason.startswith("Posts left out") for reason in notices.counts):
                    notices.add(
                        f"{self._files[0].name if len(self._files) == 1 else 'The input'} holds no posts."
                    )
                yield schema.to_frame()

    def _plain(
        self, part: _PlainPosts, standard: bool, edges: EdgeBuilder | None, notices: Notices
    ) -> Iterator[pl.DataFrame]:
        ids = find_column(part.table.schema.to_frame(), "id", required=False)
        for frame in part.table.frames(notices):
            frame = self._selection.apply(
                frame, part.text_column, partial(part.times, frame, notices), notices
            )
            if standard:
                frame = part.standard(frame, notices)
                if edges is not None:
                    edges.add_plain_posts(frame)
            elif ids and frame[ids].dtype == pl.String:
                report_rounded(frame[ids], notices)
            yield frame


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

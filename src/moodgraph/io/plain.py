"""A table of posts that is no platform's export: its text, its other roles, and its standard form."""

import re
from collections.abc import Iterator
from functools import cached_property

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.formats.layout import distinct
from moodgraph.io.formats.tables import Table, as_text, without_columns
from moodgraph.io.notices import Notices
from moodgraph.io.options import JOINED, ReadOptions
from moodgraph.io.platforms.tools import Tool, tool_of
from moodgraph.io.schema import content, nested
from moodgraph.io.schema.columns import candidates, listed, spelled
from moodgraph.io.schema.content import some_cells
from moodgraph.io.schema.dates import DayOrderError, could_be_times, day_order, parse_times
from moodgraph.io.schema.names import is_usual_name
from moodgraph.io.schema.roles import MIDNIGHT, find_roles, first_filled, tell_other_texts, tell_roles
from moodgraph.io.schema.standard import POSTS, names_beside, report_rounded, standard_columns, trimmed
from moodgraph.io.schema.zones import UNCLEAR, Zone, time_zone, zone_in_name

_NO_TOOL = Tool("", "", {})
_UNREAD = "Times that could not be read and were left empty"


class NoTextError(InputError):
    """A table has no column of posts."""


class PlainPosts:
    def __init__(self, table: Table, options: ReadOptions, notices: Notices) -> None:
        self._options = options
        named = options.text_column
        if named and (items := nested.of_items(table, named)):
            table, named = items
        self._table, self.file = table, table.file
        sample = table.sample()
        flat = nested.flattened(sample)
        self._tool = (None if set(POSTS) <= set(flat.columns) else tool_of(flat.columns)) or _NO_TOOL
        self._described = _described_rows(sample, self._tool)
        sample, flat = sample[self._described.height :], flat[self._described.height :]

        self._texts = _named_texts(sample, named) if named else [self._found_text(flat, notices)]
        for path in self._texts:
            if held := content.not_text(some_cells(_cells(sample, path), spread=True)):
                raise NoTextError(
                    f"The column {path!r} holds {held}, not posts. "
                    "Name another with `text_column`, or a path in it such as data.text."
                )
        self.text_column = self._texts[0]
        if len(self._texts) > 1 or self.text_column not in table.schema:
            self.text_column = distinct([*table.schema, "joined_text" if "text" in table.schema else "text"])[
                -1
            ]
        self.schema = self._with_text(table.schema.to_frame()).schema

        chosen = filter(None, [options.id_column, options.author_column, options.created_at_column])
        deep = {path: cells for path in chosen if (cells := nested.cells_at(sample, path)) is not None}
        flat = flat.with_columns(**{path: deep[path] for path in deep if not spelled(flat.columns, path)})
        self._roles = find_roles(flat, self._texts[0], options, self._tool.columns)
        self._zone = self._local_zone()
        shown = self._roles | {"text": JOINED.join(self._texts)}
        tell_roles(without_columns(flat, self._texts), shown, self._tool.name, self._zone, notices)

    def _found_text(self, flat: pl.DataFrame, notices: Notices) -> str:
        known = "" if "text" in flat.columns else self._tool.columns.get("text", "")
        if text := first_filled(flat, known):
            return text
        marked = [
            cells.name
            for cells in self._described
            if self._tool.text_mark and as_text(cells).str.contains(self._tool.text_mark).any()
        ]
        marked = [name for name in marked if len(some_cells(flat[name]))]
        marked = marked and (candidates(flat[marked], "text") or marked)
        if not (found := marked or candidates(flat, "text")):
            raise NoTextError(
                f"No text column among {listed(self._table.schema)}. Name it with `text_column`."
            )
        text = found[0]
        first = self._table.repeats.get(text, text)
        twins = [first, *(name for name, written in self._table.repeats.items() if written == first)]
        samples = [cells for name in twins if len(cells := some_cells(flat[name]))]
        if len({tuple(cells) for cells in samples if content.could_be_text(cells)}) > 1:
            places = " and ".join(str(self._table.schema.names().index(name) + 1) for name in twins)
            raise InputError(
                f"The header has {first!r} more than once, as columns {places}. "
                "Choose one by its number with `text_column`."
            )
        if set(found) - set(twins):
            raise InputError(
                f"The text could be any of {listed(found)}. "
                f"Choose one with `text_column`, or join several, as in {','.join(found[:2])}."
            )
        tell_other_texts(without_columns(flat, twins), text, notices)
        return text

    def _local_zone(self) -> Zone | None:
        """The zone of the times that name none."""
        if self._options.times_in is not None:
            return time_zone(self._options.times_in)
        name = self._roles.get("created_at", "")
        if self._tool.zone_mark and name in self._described.columns:
            for zone in as_text(self._described[name]).str.extract(self._tool.zone_mark).drop_nulls():
                return time_zone(zone)
        return zone_in_name(name) or zone_in_name(self._roles.get("clock", "")) or self._tool.zone

    def _with_text(self, frame: pl.DataFrame) -> pl.DataFrame:
        if self.text_column in frame.columns:
            return frame
        parts = pl.DataFrame({path: as_text(_cells(frame, path)).replace("", None) for path in self._texts})
        joined = parts.select(pl.concat_str(pl.all(), separator="\n", ignore_nulls=True)).to_series()
        return frame.with_columns(joined.replace("", None).alias(self.text_column))

    def frames(self, notices: Notices) -> Iterator[pl.DataFrame]:
        """The rows that are posts, under the table's own names."""
        for frame in self._table.frames(notices):
            for row in self._described.iter_rows():  # Also where two files were joined.
                kept = frame.remove(*(pl.nth(place).eq_missing(cell) for place, cell in enumerate(row)))
                notices.count("Rows that describe the columns skipped", frame.height - kept.height)
                frame = kept
            frame = self._with_text(frame)
            if (texts := frame[self.text_column]).dtype == pl.String:
                is_nested = texts.str.contains(content.NESTED).fill_null(False)
                if count := int(is_nested.sum()):
                    notices.leave_out("Rows left out because their text is nested JSON", count)
                    frame = frame.filter(~is_nested)
            yield frame

    def check_ids(self, frame: pl.DataFrame, notices: Notices) -> None:
        if frame.schema.get(self._roles.get("id", "")) == pl.String:
            report_rounded(frame[self._roles["id"]], notices)

    @cached_property
    def _day_first(self) -> bool | None:
        """One date anywhere in the file can settle it for all."""
        orders = (day_order(_cells(frame, self._roles["created_at"])) for frame in self.frames(Notices()))
        return next((order for order in orders if order is not None), None)

    def times(self, frame: pl.DataFrame, notices: Notices) -> pl.Series:
        if "created_at" not in self._roles:
            raise InputError(
                f"`since` and `until` need a time, and {self.file.name} has no such column. "
                "Name it with `created_at_column`."
            )
        cells = _cells(frame, self._roles["created_at"])
        if "clock" in self._roles:
            days = as_text(cells).str.replace(MIDNIGHT, "")
            cells = days + " " + as_text(_cells(frame, self._roles["clock"])).fill_null("")
        elif cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object):
            cells = as_text(cells)
        try:
            times = parse_times(cells, self._options.day_first, self._zone)
        except DayOrderError:
            times = parse_times(cells, self._day_first, self._zone)
        _tell_times(cells, times, self._zone, notices)
        return times

    def standard(self, frame: pl.DataFrame, notices: Notices, with_times: bool = True) -> pl.DataFrame:
        """A frame of `frames` as the posts table."""
        found = {self._standard_name(role): _cells(frame, path) for role, path in self._wanted.items()}
        found["text"] = frame[self.text_column]
        if with_times and "created_at" in self._roles:
            found["created_at"] = self.times(frame, notices)
        posts = standard_columns(found, self._tool.repost_text, notices)
        others = [name for name in frame.columns if self._replaced.get(name) not in POSTS]
        kept = [name for name in others if name not in self._replaced]
        beside = dict(zip(kept, names_beside(posts.columns, kept), strict=True))
        rest = [frame[name].alias(beside[name]) if name in beside else posts[name] for name in others]
        further = [cells for cells in posts if cells.name not in POSTS and cells.name not in self._replaced]
        return pl.DataFrame([*posts[:, : len(POSTS)], *rest, *further])

    @staticmethod
    def _standard_name(role: str) -> str:
        return "author_handle" if role == "handle" else role

    @cached_property
    def _wanted(self) -> dict[str, str]:
        """A handle under one of its usual names needs no second column."""
        apart = {"text", "created_at", "clock"}
        apart |= {"handle"} if is_usual_name(self._roles.get("handle", ""), "handle") else set()
        return {role: path for role, path in self._roles.items() if role not in apart}

    @cached_property
    def _replaced(self) -> dict[str, str]:
        """The columns that become standard ones. A column with a looser name is also kept as it is."""
        named = [self._options.id_column, self._options.author_column, self._options.created_at_column]
        replaced = {self.text_column: "text"}
        for role, name in self._roles.items():
            is_usual = is_usual_name(name, "created_at" if role == "clock" else role)
            is_usual |= re.fullmatch(r"(?i)name|column_\d+", name) is not None
            is_named = any(spelled([name], each) for each in named if each)
            if name not in self.schema or role == "text":
                continue
            if (role in POSTS or role == "clock") and (is_usual or is_named):
                replaced[name] = "created_at" if role == "clock" else role
            elif name == self._standard_name(role) != "is_repost" and role in self._wanted:
                replaced[name] = name
        return replaced

    def names(self) -> dict[str, str]:
        """Each column's name in the posts table, under both that name and the table's own."""
        standard = self.standard(self.schema.to_frame(), Notices()).columns
        others = [name for name in self.schema if self._replaced.get(name) not in POSTS]
        filled = [name for name in standard if name not in POSTS or name in self._roles or name == "kind"]
        beside = dict(zip(others, standard[len(POSTS) :], strict=False))
        return {name: name for name in filled} | self._replaced | beside


def _cells(frame: pl.DataFrame, path: str) -> pl.Series:
    cells = nested.cells_at(frame, path)
    return pl.Series(path, dtype=pl.String).clear(frame.height) if cells is None else cells


def _named_texts(sample: pl.DataFrame, named: str) -> list[str]:
    """One column or path, or several to join."""

    def resolved(name: str) -> str | None:
        numbers = {str(place): each for place, each in enumerate(sample.columns, 1)}
        is_path = nested.cells_at(sample, name) is not None
        return spelled(sample.columns, name) or numbers.get(name) or (name if is_path else None)

    for parts in ([named], *(named.split(mark) for mark in (JOINED, "+", ","))):
        if all(found := [resolved(part.strip()) for part in parts]):
            return list(dict.fromkeys(map(str, found)))
    missing = next((part for part in re.split(r"[+,]", named) if not resolved(part.strip())), named)
    raise NoTextError(
        f"There is no column {missing.strip()!r}. "
        f"Give `text_column` one of: {listed(nested.flattened(sample).columns or sample.columns)}."
    )


def _described_rows(sample: pl.DataFrame, tool: Tool) -> pl.DataFrame:
    """The rows under a survey's header that hold its questions, and no time."""
    time = first_filled(sample, tool.columns["created_at"]) if tool.described_rows else None
    count = 0
    while time and count < min(tool.described_rows, sample.height):
        if could_be_times(some_cells(sample[time][count : count + 1])):
            break
        count += 1
    return sample.head(count)


def _tell_times(cells: pl.Series, times: pl.Series, zone: Zone | None, notices: Notices) -> None:
    if cells.dtype == pl.String and zone is None:
        for name in (
            cells.gather_every(1 + len(cells) // 50).str.extract(UNCLEAR).drop_nulls().unique().sort()
        ):
            reading = {"CST": "were read as American", "BST": "were read as British"}.get(
                name, "are not read"
            )
            notices.add(
                f"{name} is the name of several zones, and its times {reading}. Name yours with --times-in."
            )
    if times.null_count() > cells.null_count() and len(unread := some_cells(cells.filter(times.is_null()))):
        if not notices.counts[_UNREAD]:
            notices.add(
                f"In the column {cells.name!r}, {unread[0][:40]!r} is not a date. Write it as 2024-01-31."
            )
        notices.count(_UNREAD, trimmed(cells.filter(times.is_null())).count())

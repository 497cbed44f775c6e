"""Opening exports: pairing each record of a file with the platform module that reads it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import PurePath
from typing import Any, NamedTuple, TypedDict

import msgspec
import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.files import File, damaged, disk_file
from moodgraph.io.formats.json_records import Records, json_batches
from moodgraph.io.formats.json_tables import open_json_table
from moodgraph.io.formats.layout import distinct
from moodgraph.io.formats.tables import Table, as_text, text_schema
from moodgraph.io.notices import Notices
from moodgraph.io.options import ReadOptions, several
from moodgraph.io.platforms import PLATFORMS
from moodgraph.io.platforms.collecting import EXPORT_POSTS, Batch, Entry, Export
from moodgraph.io.platforms.items import NOT_A_POST, RECORD_FAULTS, Item, Json, dig
from moodgraph.io.platforms.protocol import Format, Neighbour, Platform, Reader, TableFormat
from moodgraph.io.schema.columns import is_label_name, is_text_name
from moodgraph.io.schema.standard import POSTS

_SNIFFED_RECORDS = 500
_WRAPPER_DEPTH = 3
# A row with more keys than this has all that an API gives, and not the fields that someone chose.
_CHOSEN_KEYS = 25
_OWN_COLUMNS = ("text", "tweet", "full_text")  # To name one of these changes nothing.


class _Known(NamedTuple):
    platform: Platform
    format: Format


def _read_all(inside: list[tuple[_Known | None, Any]]) -> Iterator[Item]:
    if not inside:
        yield NOT_A_POST
    for known, record in inside:
        yield from known.format.read(record) if known else [NOT_A_POST]


def _rows(frame: pl.DataFrame, used: dict[str, str]) -> Iterator[Json]:
    cells = pl.DataFrame({name: as_text(frame[own]) for name, own in used.items()})
    return cells.select(pl.all().replace("", None)).iter_rows(named=True)


def _carried_names(names: Iterable[str], used: Iterable[str]) -> dict[str, str]:
    """Each carried column's new name. A standard column replaces the one that it was made from."""
    replaced = {name for name in used if name.lower() in EXPORT_POSTS}
    kept = [name for name in names if name not in replaced]
    renamed = distinct([*EXPORT_POSTS, *(f"input_{name}" if name in EXPORT_POSTS else name for name in kept)])
    return dict(zip(kept, renamed[len(EXPORT_POSTS) :], strict=True))


def _row_decoder(format: Format, carried: Iterable[str]) -> Callable[[bytes], Any]:
    """Parses only the keys that are needed, which is far quicker. Other records are parsed whole."""
    keys = dict.fromkeys([*format.row_keys, *carried], Any)
    narrow = msgspec.json.Decoder(TypedDict("Row", keys, total=False)).decode  # type: ignore[operator]

    def decode(line: bytes) -> Any:
        return row if format.matches(row := narrow(line)) else msgspec.json.decode(line)

    return decode


class Exports:
    """The files of one run, since an archive's posts and a stream's deletions can be in different ones."""

    def __init__(self, files: list[File], options: ReadOptions) -> None:
        self._files, self.options = files, options
        self._platforms = [platform(self) for platform in PLATFORMS]
        self._formats = [_Known(platform, each) for platform in self._platforms for each in platform.formats]
        self._found: set[str] = set()
        self._scans: defaultdict[Reader, list[Callable[[bytes], Iterable[Any]]]] = defaultdict(list)

    def records(self, read: Reader, containing: bytes = b"") -> Iterator[Any]:
        return chain.from_iterable(scan(containing) for scan in self._scans[read])

    def beside(self, file_name: str, pattern: re.Pattern[str]) -> list[Neighbour]:
        folder = PurePath(file_name).parent
        given = {file.base_name: file for file in self._files if PurePath(file.name).parent == folder}
        path = next(file.path for file in self._files if file.name == file_name)
        lying = sorted(path.parent.iterdir()) if path and str(path) == file_name else []
        near = {other.name: disk_file(other) for other in lying if pattern.fullmatch(other.name)}
        return [
            Neighbour(name, name in given, self._all_records(file))
            for name, file in (near | given).items()
            if pattern.fullmatch(name)
        ]

    def _all_records(self, file: File) -> Iterator[Any]:
        for batch in self._batches(file, Notices()):
            yield from (record for _, record in batch)

    def _batches(self, file: File, notices: Notices, **how: Any) -> Iterator[Records]:
        large = [each for platform in self._platforms for each in platform.large_objects]
        return json_batches(file, self.options.encoding, notices, large_objects=large, **how)

    def _export(self, file: File, batches: Callable[[Notices], Iterator[Batch]], **more: Any) -> Export:
        return Export(file, batches, options=self.options, platforms=self._found, **more)

    def check_options(self, sources: list[Table | Export]) -> None:
        """Refuse those that none of the input can act on."""
        for role in (
            ("text", "id", "author", "created_at")
            if all(isinstance(each, Export) for each in sources)
            else ()
        ):
            name = getattr(self.options, f"{role}_column")
            if name not in (None, role) and not (role == "text" and is_text_name(name)):
                raise InputError(
                    f"`{role}_column` has no effect: {sources[0].file.name} is a platform's export, whose "
                    f"{role} is known. Leave it out, or convert the file and choose among its columns."
                )
        has_chats = any(each.has_private_chats for each in self._platforms if each.name in self._found)
        if self.options.private_chats and not has_chats:
            raise InputError(
                "`private_chats` has no effect, because no input is a chat export. Leave it out."
            )

    def closed(self, file: File) -> Export | None:
        """An empty export, for a file that must not be opened."""
        is_closed = any(platform.is_closed(file.base_name) for platform in self._platforms)
        return self._export(file, lambda notices: iter(())) if is_closed else None

    def from_script(self, file: File, head: bytes, notices: Notices) -> Export | None:
        for platform in self._platforms:
            try:
                read = platform.open_script(file.name, head, notices)
            except InputError:
                raise
            except RECORD_FAULTS as error:
                raise damaged(f"a file beside {file.name}", error) from error
            if read is not None:
                self._found.add(platform.name)
                return self._export(file, partial(self._script_batches, file, platform.name, read))
        return None

    def _script_batches(self, file: File, platform: str, read: Reader, notices: Notices) -> Iterator[Batch]:
        for records in self._batches(file, notices):
            yield ((line, platform, read, record) for line, record in records), None

    def _format_of(self, record: Any) -> _Known | None:
        if type(record) is dict:
            for known in self._formats:
                if known.format.matches(record):
                    return known
        return None

    def _inside(self, value: Any, depth: int = _WRAPPER_DEPTH) -> Iterator[tuple[_Known | None, Any]]:
        """The records in a wrapper such as `{"data": [...]}`, or in an API's page, if there are any."""
        if known := self._format_of(value):
            yield known, value
        elif depth and type(value) in (dict, list):
            parts = value if type(value) is list else value.values()
            if type(value) is dict and any(
                type(value[key]) is str and is_text_name(key) for key in islice(value, 50)
            ):
                return  # A post in its own right, with a copy of its source.
            if any(any(self._inside(part, depth - 1)) for part in islice(parts, 5 if parts is value else 50)):
                for part in parts:
                    inner = list(self._inside(part, depth - 1))
                    yield from inner or ([(None, part)] if parts is value else [])

    def _names_other_column(self, names: Iterable[str]) -> bool:
        """Whether the user has chosen among these columns, and so wants them read as a plain table."""
        options = self.options
        chosen = [
            *several(options.text_column),
            options.id_column,
            options.author_column,
            options.created_at_column,
        ]
        wanted = {part.strip().lower() for name in chosen if name for part in (name, *re.split("[,+]", name))}
        wanted -= set(_OWN_COLUMNS)
        return any(map(str.isdecimal, wanted)) or not wanted.isdisjoint(name.lower() for name in names)

    def from_json(self, file: File, notices: Notices) -> Table | Export:
        batches = filter(None, self._batches(file, Notices()))
        head = [record for batch in islice(batches, 2) for _, record in batch[:_SNIFFED_RECORDS]]
        found = [known for record in head for known, _ in islice(self._inside(record), 20) if known]
        objects = [record for record in head if type(record) is dict]
        keys = {key: None for each in objects for key in each}
        is_row = bool(found and found[0].format.row_keys and objects and found[0].format.matches(objects[0]))
        is_own = bool(objects) and set(POSTS) <= objects[0].keys()
        if (
            not found
            or is_own
            or (
                is_row
                and ("text" in keys.keys() - found[0].format.row_keys or self._names_other_column(keys))
            )
        ):
            return open_json_table(file, self.options, notices, is_one_record=len(head) == 1 and not found)
        for platform, format in {id(known): known for known in found}.values():
            self._found.add(platform.name)
            self._scans[format.read].append(partial(self._scan, file, format))
        nested = {key for each in objects for key, cell in each.items() if type(cell) in (list, dict)}
        is_chosen = is_row and len(keys) <= _CHOSEN_KEYS
        labels = {key for key in keys if is_label_name(key)} - found[0].format.row_keys
        scalars = [key for key in keys if key not in nested and (is_chosen or key in labels)]
        carried = _carried_names(scalars, found[0].format.row_keys)
        decode = _row_decoder(found[0].format, carried) if is_row else None
        return self._export(
            file,
            partial(self._json_batches, file, carried, decode),
            extras=text_schema(carried.values()),
            identity=list(filter(is_label_name, carried.values())),
        )

    def _scan(self, file: File, format: Format, containing: bytes) -> Iterator[Any]:
        for batch in self._batches(file, Notices(), containing=containing):
            for _, record in batch:
                if type(record) is dict and format.matches(record):
                    yield record
                else:
                    yield from (
                        inner for known, inner in self._inside(record) if known and known.format is format
                    )

    def _json_batches(
        self, file: File, carried: dict[str, str], decode: Callable[[bytes], Any] | None, notices: Notices
    ) -> Iterator[Batch]:
        for records in self._batches(file, notices, decode=decode):
            cells = {name: [dig(record, key) for _, record in records] for key, name in carried.items()}
            texts = {
                name: [None if cell is None else str(cell) for cell in each] for name, each in cells.items()
            }
            yield self._json_entries(records), pl.DataFrame(texts, text_schema(texts)) if carried else None

    def _json_entries(self, records: Records) -> Iterator[Entry]:
        known = None
        for line, record in records:
            if known and type(record) is dict and known.format.matches(record):
                yield line, known.platform.name, known.format.read, record
                continue
            inside = list(self._inside(record))
            known = inside[0][0] if inside and inside[0][1] is record else None
            yield (
                line,
                next((each.platform.name for each, _ in inside if each), ""),
                _read_all,
                inside,
            )

    def from_table(self, table: Table) -> Table | Export:
        """A collector's CSV. Its own columns are carried over after the standard ones."""
        if set(POSTS) <= {name.lower() for name in table.schema}:
            return table
        for platform in self._platforms:
            for format in platform.tables:
                used = format.find(table.schema)
                if used and (not format.confirms or any(map(format.confirms, _rows(table.sample(), used)))):
                    is_plain = not format.has_private and self._names_other_column(table.schema)
                    return table if is_plain else self._table_export(table, platform, format, used)
        return table

    def _table_export(
        self, table: Table, platform: Platform, format: TableFormat, used: dict[str, str]
    ) -> Export:
        dropped = {used.get(name) for name in format.dropped.split()}
        carried = _carried_names([name for name in table.schema if name not in dropped], used.values())

        def batches(notices: Notices) -> Iterator[Batch]:
            done = 0
            for frame in table.frames(notices):
                numbered = enumerate(_rows(frame, used), done + 1)
                entries = ((number, platform.name, format.read, row) for number, row in numbered)
                yield entries, frame[list(carried)].rename(carried) if carried else None
                done += frame.height

        self._found.add(platform.name)
        self._scans[format.read].append(
            lambda _: (row for frame in table.frames(Notices()) for row in _rows(frame, used))
        )
        return self._export(
            table.file,
            batches,
            extras=pl.Schema({new: table.schema[old] for old, new in carried.items()}),
            unit="row",
            identity=[*["text"] * format.has_loose_ids, *filter(is_label_name, carried.values())],
        )

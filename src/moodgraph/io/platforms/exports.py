"""Opening exports: pairing each record of a file with the platform module that reads it."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.files import X_ARCHIVE_FILE, File, damaged, disk_file
from moodgraph.io.formats.json_records import Records, json_batches
from moodgraph.io.formats.json_tables import open_json_table
from moodgraph.io.formats.layout import distinct
from moodgraph.io.formats.tables import Table, as_text, text_schema
from moodgraph.io.notices import Notices
from moodgraph.io.options import ReadOptions
from moodgraph.io.platforms import bluesky, format_of
from moodgraph.io.platforms.collecting import EXPORT_POSTS, RECORD_FAULTS, Batch, Entry, Export
from moodgraph.io.platforms.items import NOT_A_POST, dig
from moodgraph.io.platforms.x_archive import Archive
from moodgraph.io.platforms.x_tables import TABLES
from moodgraph.io.schema.columns import is_label_name
from moodgraph.io.schema.standard import POSTS

_SNIFFED_RECORDS = 500
_ARCHIVE_KINDS = {"tweet", "tweets", "like", "following", "follower"}
_ARCHIVE_CONTEXT = ("account", "note-tweet")


class Exports:
    """The files of one run, since an archive's posts and a stream's deletions can be in different ones."""

    def __init__(self, files: list[File], options: ReadOptions) -> None:
        self._files, self._options = files, options
        self._streams: list[File] = []
        self._archives: dict[PurePath, Archive] = {}

    def _records(self, file: File, notices: Notices, containing: bytes = b"") -> Iterator[tuple[int, Any]]:
        return chain.from_iterable(json_batches(file, self._options.encoding, notices, containing))

    def nothing(self, file: File) -> Export:
        return Export(file, [], lambda notices: iter(()))

    def from_json(self, file: File, notices: Notices) -> Table | Export:
        batches = filter(None, json_batches(file, self._options.encoding, Notices()))
        head = [record for batch in islice(batches, 2) for _, record in batch[:_SNIFFED_RECORDS]]
        known = next(filter(None, map(format_of, head)), None)
        objects = [record for record in head if type(record) is dict]
        if known is None or set(POSTS) <= objects[0].keys():
            return open_json_table(
                file, self._options, notices, is_one_record=len(head) == 1 and known is None
            )
        if known.matches is bluesky.is_event:
            self._streams.append(file)
        scalars = {
            key: None for each in objects for key, cell in each.items() if type(cell) not in (list, dict)
        }
        extras = list(filter(is_label_name, scalars))
        return Export(file, extras, partial(self._json_batches, file, extras))

    @cached_property
    def _deleted(self) -> dict[str, str]:
        return bluesky.deletions(
            record for file in self._streams for _, record in self._records(file, Notices(), b'"delete')
        )

    def _json_batches(self, file: File, extras: list[str], notices: Notices) -> Iterator[Batch]:
        for records in json_batches(file, self._options.encoding, notices):
            cells = {key: [dig(record, key) for _, record in records] for key in extras}
            carried = {
                key: [None if cell is None else str(cell) for cell in each] for key, each in cells.items()
            }
            yield self._json_entries(records), pl.DataFrame(carried, text_schema(extras)) if extras else None

    def _json_entries(self, records: Records) -> Iterator[Entry]:
        known = None
        for line, record in records:
            if known is None or type(record) is not dict or not known.matches(record):
                known = format_of(record)
            if known is None:
                yield line, "", [NOT_A_POST]
            elif known.matches is bluesky.is_event:
                yield line, known.platform, bluesky.read_event(record, self._deleted)
            else:
                yield line, known.platform, known.read(record)

    def from_archive(self, file: File, kind: str, notices: Notices) -> Export:
        if kind not in _ARCHIVE_KINDS:
            return self.nothing(file)
        folder = PurePath(file.name).parent
        if folder not in self._archives:
            self._archives[folder] = self._archive_beside(file, notices)
        archive = self._archives[folder]

        def batches(notices: Notices) -> Iterator[Batch]:
            for records in json_batches(file, self._options.encoding, notices):
                yield ((line, "x", archive.read(record)) for line, record in records), None

        return Export(file, [], batches)

    def _archive_beside(self, file: File, notices: Notices) -> Archive:
        folder = PurePath(file.name).parent
        given = {other.base_name: other for other in self._files if PurePath(other.name).parent == folder}
        beside = sorted(file.path.parent.glob("*.js")) if file.path and str(file.path) == file.name else []
        near = {path.name: disk_file(path) for path in beside if X_ARCHIVE_FILE.fullmatch(path.name)}
        missing = [name for name in near if name.startswith("tweet") and name not in given]
        if missing and file.base_name.startswith("tweet"):
            notices.add(
                f"{missing[0]} lies beside {file.name} and was not read. Give the folder to read both."
            )
        context = [
            other
            for name, other in (near | given).items()
            if X_ARCHIVE_FILE.fullmatch(name) and name.startswith(_ARCHIVE_CONTEXT)
        ]
        try:
            archive = Archive(record for other in context for _, record in self._records(other, notices))
        except InputError:
            raise
        except RECORD_FAULTS as error:
            raise damaged(f"account.js or note-tweet.js beside {file.name}", error) from error
        if archive.owner.account is None:
            notices.add(f"There is no account.js in {folder}, so the archive's author is unknown.")
        return archive

    def from_table(self, table: Table) -> Table | Export:
        """A collector's CSV. The columns that say nothing about the post's standard ones are carried over."""
        spelled = {name.lower(): name for name in table.schema}
        if set(POSTS) <= spelled.keys() or self._options.text_column not in (None, "text", "tweet"):
            return table
        for columns in TABLES:
            names = {
                name: spelled[name.lower()]
                for name in columns.used | columns.sign_names
                if name.lower() in spelled
            }
            if columns.matches(set(names)):
                break
        else:
            return table
        used = {name: found for name, found in names.items() if name in columns.used}
        others = [name for name in table.schema if name not in used.values()]

        renamed = (f"input_{name}" if name in EXPORT_POSTS else name for name in others)
        extras = distinct([*EXPORT_POSTS, *renamed])[len(EXPORT_POSTS) :]

        def batches(notices: Notices) -> Iterator[Batch]:
            done = 0
            for frame in table.frames(notices):
                cells = pl.DataFrame({name: as_text(frame[found]) for name, found in used.items()})
                rows = enumerate(cells.select(pl.all().replace("", None)).iter_rows(named=True), done + 1)
                carried = {extra: as_text(frame[name]) for extra, name in zip(extras, others, strict=True)}
                entries = ((number, "x", columns.read(row)) for number, row in rows)
                yield entries, pl.DataFrame(carried) if extras else None
                done += frame.height

        return Export(table.file, extras, batches, "row")

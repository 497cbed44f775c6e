"""Recognising each file by its content, as a plain table or as a platform's export."""

from collections.abc import Sequence

from moodgraph.errors import InputError
from moodgraph.io import limits
from moodgraph.io.files import File, Paths, damaged, find_files
from moodgraph.io.formats.decoding import utf8_blocks
from moodgraph.io.formats.delimited import open_delimited
from moodgraph.io.formats.json_records import looks_like_json
from moodgraph.io.formats.parquet import open_parquet
from moodgraph.io.formats.tables import Table
from moodgraph.io.notices import Notices
from moodgraph.io.options import ReadOptions
from moodgraph.io.platforms.collecting import Export
from moodgraph.io.platforms.exports import Exports

_WORKBOOK_SIGNS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_sources(
    paths: Paths, options: ReadOptions, notices: Notices, roles: Sequence[str] = (), with_exports: bool = True
) -> list[Table | Export]:
    """`roles` name the columns of a headerless table. Without `with_exports`, any CSV stays a table."""
    files = find_files(paths, notices)
    exports = Exports(files, options)
    sources: list[Table | Export] = []
    for file in files:
        source = _open(file, exports, options, notices, roles)
        sources.append(exports.from_table(source) if isinstance(source, Table) and with_exports else source)
        file.done = 0.0
    if with_exports:
        exports.check_options(sources)
    return sources


def _open(
    file: File, exports: Exports, options: ReadOptions, notices: Notices, roles: Sequence[str]
) -> Table | Export:
    if closed := exports.closed(file):
        return closed
    start = file.start()
    if start.startswith(b"PAR1") and (b"\x15" in start or file.suffix == ".parquet"):
        return open_parquet(file)
    if start.startswith(_WORKBOOK_SIGNS):
        from moodgraph.io.formats.workbooks import open_workbook

        return open_workbook(file, options, notices, roles)
    if (
        file.suffix in (".parquet", ".xlsx")
        and not start[:200].decode(errors="replace").strip().split("\n")[0].isprintable()
    ):
        raise damaged(file.name, ValueError(f"it does not start as {file.suffix} files do"))
    head = next(utf8_blocks(file, options.encoding, Notices()))
    if len(head) > limits.BLOCK_BYTES // 2 and head.isspace():
        raise InputError(f"{file.name} starts with over a megabyte of blank space, the limit. Remove it.")
    if head.startswith(
        (b"%PDF-", b"{\\rtf", b"<!DOCTYPE html", b"<!doctype html", b"<?xml", b"SQLite format")
    ):
        raise InputError(
            f"{file.name} is a document or a database, not a table of posts. Save the posts as CSV or xlsx."
        )
    if script := exports.from_script(file, head, notices):
        return script
    if options.separator is None and looks_like_json(head, file.suffix):
        return exports.from_json(file, notices)
    return open_delimited(file, head, options, notices, roles)

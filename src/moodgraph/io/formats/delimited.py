"""CSV, TSV and plain lines.

Polars parses the cells. It gets only records that a pattern has found regular, because it misreads stray
quotes in silence and cannot name the line of a fault; the few others are first rewritten one at a time.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io import limits
from moodgraph.io.files import File
from moodgraph.io.formats.decoding import line_count, utf8_blocks
from moodgraph.io.formats.dialect import QUOTED, Dialect, Record, as_row, sniff
from moodgraph.io.formats.layout import HEAD_ROWS, distinct, find_layout
from moodgraph.io.formats.tables import Table, text_schema, without_empty_rows
from moodgraph.io.notices import Notices
from moodgraph.io.options import ReadOptions
from moodgraph.io.writing.formulas import unguarded

_ENDS = (b"\n", b"\r")


def open_delimited(
    file: File, head: bytes, options: ReadOptions, notices: Notices, roles: Sequence[str]
) -> Table:
    dialect, at = sniff(head, file.suffix, options, is_table=bool(roles))
    if dialect is None:
        return Table(file, text_schema(["text"]), partial(_plain_frames, file, options))
    records = list(dialect.head(head, at))
    layout = find_layout(list(map(as_row, records)), file.name, options, notices, roles)
    start = records[layout.start - 1].end if layout.start else at

    def parse(width: int, notices: Notices) -> Iterator[pl.DataFrame]:
        blocks = utf8_blocks(file, options.encoding, notices)
        return _Parser(file.name, dialect, width, notices).frames(blocks, start)

    names = unguarded(pl.DataFrame({"name": layout.names}))["name"].to_list()
    # A spreadsheet ends every row with separators when there is a note off to the right, anywhere below.
    spanned = (
        len(records[layout.start - layout.has_header].cells)
        if len(records) == HEAD_ROWS > layout.start
        else 0
    )
    for frame in parse(spanned, Notices()) if spanned > len(names) else ():
        used = [place for place, cells in enumerate(frame, 1) if (cells != "").any()]
        names += [""] * (max(used, default=0) - len(names))
    names = distinct(names)
    is_repeatable = layout.has_header and len(names) > 1 and any(len(name) > 1 for name in names)
    may_swallow = dialect.separator == b"\t" and dialect.quoted

    def frames(notices: Notices) -> Iterator[pl.DataFrame]:
        for frame in without_empty_rows(parse(len(names), notices), notices):
            frame = unguarded(frame)
            if is_repeatable and (frame.to_series() == names[0]).any():  # Files that were joined end to end.
                kept = frame.remove(*(pl.nth(place).eq_missing(name) for place, name in enumerate(names)))
                notices.count("Repeated header rows skipped", frame.height - kept.height)
                frame = kept
            if may_swallow and frame.select(pl.any_horizontal(pl.all().str.contains(r"\n.*\t").any())).item():
                notices.add(
                    f"{file.name}: a quoted cell spans lines that hold tabs. Check for a stray quote."
                )
            frame.columns = names
            yield frame

    return Table(file, text_schema(names), frames)


def _plain_frames(file: File, options: ReadOptions, notices: Notices) -> Iterator[pl.DataFrame]:
    def frames() -> Iterator[pl.DataFrame]:
        rest, line = b"", 1
        for block in utf8_blocks(file, options.encoding, notices):
            rest += block
            if len(rest) > limits.RECORD_BYTES:
                raise limits.record_too_long(f"{file.name}, line {line}")
            if block.endswith(_ENDS):
                yield (frame := _lines(rest))
                rest, line = b"", line + frame.height
        if rest:
            yield _lines(rest)

    return without_empty_rows(frames(), notices)


def _lines(text: bytes) -> pl.DataFrame:
    end = "\n" if b"\n" in text else "\r"
    lines = pl.Series("text", text.decode(errors="replace").removesuffix(end).split(end))
    return lines.str.strip_chars_end("\r").replace("", None).to_frame()


class _Parser:
    def __init__(self, name: str, dialect: Dialect, width: int, notices: Notices) -> None:
        self._name, self._dialect, self._width, self._notices = name, dialect, width, notices
        self._separator = dialect.separator or b"\x1f"
        self._schema = text_schema(f"c{place}" for place in range(width))
        self._line = 1
        separator = re.escape(self._separator)
        cell = (
            rb'(?:%s|[^"%s\r\n]*+)' % (QUOTED, separator) if dialect.quoted else rb"[^%s\r\n]*+" % separator
        )
        trailing = separator + b"*+" if dialect.separator else b""
        record = rb"%s(?:%s%s){%d}%s" % (cell, separator, cell, width - 1, trailing)
        self._regular = re.compile(b"" if dialect.padded else rb"(?:\n++|%s\r?\n)*+" % record)

    def frames(self, blocks: Iterator[bytes], start: int) -> Iterator[pl.DataFrame]:
        text = next(blocks)
        while True:
            following = next(blocks, None)
            if following is None or (len(text) > start and text.endswith(_ENDS)):
                pieces, end = self._pieces(text, start, is_last=following is None)
                if any(pieces):
                    yield self._parse(pieces)
                self._line += line_count(text, 0, end)
                text, start = text[end:], 0
            if following is None:
                return
            if len(text) > limits.RECORD_BYTES:
                raise limits.record_too_long(f"{self._name}, line {self._line + line_count(text, 0, start)}")
            text += following

    def _pieces(self, text: bytes, at: int, is_last: bool) -> tuple[list[bytes], int]:
        """Regular text for the records that are complete, and where they end."""
        pieces = []
        line, counted = self._line, 0
        while at < len(text):
            run = self._regular.match(text, at)
            assert run is not None
            pieces.append(run[0])
            if (at := run.end()) == len(text):
                break
            record = self._dialect.record(text, at)
            if record.open_quote and not is_last:
                break
            line, counted = line + line_count(text, counted, at), at
            is_torn = record.open_quote and record.end == len(text) and not text.endswith(_ENDS)
            pieces.append(self._rewritten(record, line, is_torn))
            at = record.end
        return pieces, at

    def _rewritten(self, record: Record, line: int, is_torn: bool) -> bytes:
        cells, where = record.cells, f"{self._name}, line {line}"
        if self._width > 1 and (cells == [b"```"] or not any(cell and cell.strip() for cell in cells)):
            return b"\n"
        if is_torn:
            self._notices.record(f"{where}: the last record is cut off inside a quote, and was skipped.")
            return b""
        if any(cell and cell.strip() for cell in cells[self._width :]):
            self._notices.record(
                f"{where} has {len(cells)} cells where the table has {self._width}, and was skipped. "
                "Put quotes round a cell that holds the separator."
            )
            return b""
        if len(cells) < self._width:
            message = f"{where} has {len(cells)} of {self._width} cells; the rest are left empty."
            self._notices.record(message, "Rows with cells missing")
        elif record.open_quote:
            self._notices.record(
                f"{where}: a quote is never closed, and was read as text.", "Unclosed quotes"
            )
        if self._dialect.quoted:
            cells = [None if cell is None else b'"%s"' % cell.replace(b'"', b'""') for cell in cells]
        return self._separator.join(cell or b"" for cell in cells[: self._width]) + b"\n"

    def _parse(self, pieces: list[bytes]) -> pl.DataFrame:
        # A header of our own keeps Polars from taking the first bytes for a byte-order mark or for zlib.
        header = self._separator.join(name.encode() for name in self._schema) + b"\n"
        try:
            return pl.read_csv(
                b"".join([header, *pieces]),
                schema=self._schema,
                separator=self._separator.decode(),
                quote_char='"' if self._dialect.quoted else None,
                truncate_ragged_lines=True,
            )
        except pl.exceptions.PolarsError as error:
            raise InputError(
                f"Cannot read {self._name} after line {self._line}. Check --separator and --encoding."
            ) from error

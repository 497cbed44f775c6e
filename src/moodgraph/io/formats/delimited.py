"""CSV, TSV and plain lines.

Polars parses the cells. It gets only records that a pattern has found regular, because it misreads stray
quotes in silence and cannot name the line of a fault; the few others are first rewritten one at a time.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io import limits
from moodgraph.io.files import File
from moodgraph.io.formats.decoding import line_count, utf8_blocks
from moodgraph.io.formats.dialect import QUOTED, Dialect, Record, as_row, sniff
from moodgraph.io.formats.layout import (
    HEAD_ROWS,
    Row,
    distinct,
    filled,
    find_layout,
    repeated,
    without_headers,
)
from moodgraph.io.formats.repairs import Cells, suspect_cells, swallowed_rows, with_text_rejoined
from moodgraph.io.formats.tables import Table, text_schema, without_empty_rows
from moodgraph.io.notices import Notices
from moodgraph.io.options import ReadOptions
from moodgraph.io.schema.columns import find_column
from moodgraph.io.writing.formulas import unguarded

_ENDS = (b"\n", b"\r")
_STAND_IN = "\ufdd0"  # No character. It carries a separator through a file that has no quoting.


def open_delimited(
    file: File, head: bytes, options: ReadOptions, notices: Notices, roles: Sequence[str]
) -> Table:
    dialect, at = sniff(head, file.suffix, options, is_table=bool(roles))
    if dialect is None:
        return Table(file, text_schema(["text"]), partial(_plain_frames, file, options))
    records = list(dialect.head(head, at))
    layout = find_layout(list(map(as_row, records)), file.name, options, notices, roles)
    start = records[layout.start - 1].end if layout.start else at

    written = unguarded(pl.DataFrame({"name": layout.names}))["name"].to_list()
    header = (
        head[records[layout.start - 2].end if layout.start > 1 else at : start] if layout.has_header else b""
    )

    @cache
    def text_place() -> int | None:
        return _text_place(list(map(as_row, records[layout.start :])), distinct(written), options)

    def parse(width: int, notices: Notices, size: int = limits.BLOCK_BYTES) -> Iterator[pl.DataFrame]:
        blocks = (_rejoined(block, header) for block in utf8_blocks(file, options.encoding, notices, size))
        parser = _Parser(file.name, dialect, width, notices, text_place, bool(options.skip_bad_rows))
        return parser.frames(blocks, start)

    # A spreadsheet ends every row with separators when there is a note off to the right, anywhere below.
    spanned = (
        len(records[layout.start - layout.has_header].cells)
        if len(records) == HEAD_ROWS > layout.start
        else 0
    )
    for frame in parse(spanned, Notices()) if spanned > len(written) else ():
        used = [place for place, cells in enumerate(frame, 1) if (cells != "").any()]
        written += [""] * (max(used, default=0) - len(written))
    names = distinct(written)

    def frames(notices: Notices, size: int = limits.BLOCK_BYTES) -> Iterator[pl.DataFrame]:
        for frame in without_empty_rows(parse(len(names), notices, size), notices):
            frame.columns = names
            yield without_headers(frame, written, file.name, notices) if layout.has_header else frame

    small_frames = partial(frames, size=limits.SAMPLE_BYTES + 4 * start)
    return Table(file, text_schema(names), frames, repeated(written), small_frames)


def _rejoined(block: bytes, header: bytes) -> bytes:
    """Where files were joined end to end, each brings its byte-order mark, and may lack its last line end."""
    start = header.rstrip(b"\r\n")
    if not start or BOM_UTF8 + start not in block:
        return block
    return block.replace(b"\n" + BOM_UTF8 + start, b"\n" + start).replace(BOM_UTF8 + start, b"\n" + start)


def _has_more_quotes(pieces: list[bytes], most: int) -> bool:
    quotes = (quote for piece in pieces for quote in re.finditer(b'"', piece))
    return next(islice(quotes, most, None), None) is not None


def _text_place(rows: list[Row], names: list[str], options: ReadOptions) -> int | None:
    """Which column may take a row's extra cells. None does if they look like a column with no name."""
    rows, width = [row for row in rows if filled(row)], len(names)
    is_even = len(rows) > 1 and len(set(map(len, rows))) == 1 and len(rows[0]) > width
    if is_even and not any(cell.startswith(" ") for row in rows for cell in row):
        return None
    regular = [row for row in rows if len(row) == width] or [row[:width] for row in rows if len(row) > width]
    try:
        sample = pl.DataFrame(regular, text_schema(names), orient="row")
        return names.index(str(find_column(sample, "text", options.text_column)))
    except InputError:
        return None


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
    def __init__(
        self,
        name: str,
        dialect: Dialect,
        width: int,
        notices: Notices,
        text_place: Callable[[], int | None],
        skips_bad_rows: bool,
    ) -> None:
        self._text_place, self._skips_bad_rows = text_place, skips_bad_rows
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
                first, lines = self._line + line_count(text, 0, start), line_count(text, start, end)
                if any(pieces):
                    frame = self._parse(pieces)
                    breaks = lines + (not text.endswith(_ENDS, 0, end)) - frame.height
                    yield self._unswallowed(frame, first, breaks, pieces)
                self._line = first + lines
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
            pieces.append(self._rewritten(record, text[at : record.end], line, is_torn))
            at = record.end
        return pieces, at

    def _rewritten(self, record: Record, written: bytes, line: int, is_torn: bool) -> bytes:
        cells, where = record.cells, f"{self._name}, line {line}"
        if self._width > 1 and (cells == [b"```"] or not any(cell and cell.strip() for cell in cells)):
            return b"\n"
        if is_torn:
            self._notices.record(f"{where}: the last record is cut off inside a quote, and was skipped.")
            return b""
        if any(cell and cell.strip() for cell in cells[self._width :]):
            if (whole := self._rejoined(cells, written, where)) is None:
                return b""
            cells = whole
        if len(cells) < self._width:
            message = f"{where} has {len(cells)} of {self._width} cells; the rest are left empty."
            self._notices.record(message, "Rows with cells missing")
        elif record.open_quote:
            self._notices.record(
                f"{where}: a quote is never closed, and was read as text.", "Unclosed quotes"
            )
        if self._dialect.quoted:
            cells = [None if cell is None else b'"%s"' % cell.replace(b'"', b'""') for cell in cells]
        else:
            cells = [cell and cell.replace(self._separator, _STAND_IN.encode()) for cell in cells]
        return self._separator.join(cell or b"" for cell in cells[: self._width]) + b"\n"

    def _rejoined(self, cells: Cells, written: bytes, where: str) -> Cells | None:
        place, line = self._text_place(), written.rstrip(b"\r\n")
        fault = f"{where} has {len(cells)} cells where the table has {self._width}"
        if place is not None and (
            whole := with_text_rejoined(cells, line, self._separator, self._width, place)
        ):
            self._notices.count("Rows whose text holds the separator without quotes")
            return whole
        if not self._skips_bad_rows:
            raise InputError(
                f"{fault}, and it is not clear which belong together. "
                "Put quotes round a cell that holds the separator, or give `skip_bad_rows`."
            )
        self._notices.record(f"{fault}, and was skipped.")
        return None

    def _unswallowed(self, frame: pl.DataFrame, line: int, breaks: int, pieces: list[bytes]) -> pl.DataFrame:
        """Two stray quotes, rows apart, make one valid cell of all that lies between them."""
        separator = self._separator.decode()
        if not (breaks and self._dialect.quoted and (suspects := suspect_cells(frame, separator, breaks))):
            return frame
        is_quoting_usual = _has_more_quotes(pieces, 2 * len(suspects))
        if self._width == 1:  # With no other cell to go by, it may as well be one post.
            if not is_quoting_usual:
                where = f"{self._name}, line {line + min(suspects)}"
                self._notices.add(
                    f"{where}: quotes join several lines. If each is a post, give --separator none."
                )
            return frame
        parts, done = [], 0
        for at, place in sorted(suspects.items()):
            if rows := swallowed_rows(frame.row(at), place, separator, is_quoting_usual):
                parts += [frame[done:at], pl.DataFrame(rows, self._schema, orient="row")]
                above = parts[-2].select(pl.sum_horizontal(pl.all().str.count_matches("\n").sum())).item()
                line += at - done + above
                self._notices.record(
                    f"{self._name}, line {line}: a stray quote is closed {len(rows) - 1} row(s) further on. "
                    "Both quotes were read as text.",
                    "Stray quotes",
                )
                line, done = line + len(rows), at + 1
        return pl.concat([*parts, frame[done:]]) if parts else frame

    def _parse(self, pieces: list[bytes]) -> pl.DataFrame:
        # A header of our own keeps Polars from taking the first bytes for a byte-order mark or for zlib.
        header = self._separator.join(name.encode() for name in self._schema) + b"\n"
        content = b"".join([header, *pieces])
        try:
            frame = pl.read_csv(
                content,
                schema=self._schema,
                separator=self._separator.decode(),
                quote_char='"' if self._dialect.quoted else None,
                truncate_ragged_lines=True,
            )
        except pl.exceptions.PolarsError as error:
            raise InputError(
                f"Cannot read {self._name} after line {self._line}. Check `separator` and `encoding`."
            ) from error
        frame = unguarded(frame)
        if not self._dialect.quoted and _STAND_IN.encode() in content:
            return frame.select(pl.all().str.replace_all(_STAND_IN, self._separator.decode(), literal=True))
        return frame

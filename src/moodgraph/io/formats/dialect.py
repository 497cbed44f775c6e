"""How a text file's cells are separated and quoted, and one forgiving reading of a record."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from moodgraph.errors import InputError
from moodgraph.io.formats.layout import HEAD_ROWS, Row, filled, is_value, known_names, usual_width
from moodgraph.io.options import ReadOptions

QUOTED = rb'"[^"]*+(?:""[^"]*+)*+"'
_QUOTED = re.compile(QUOTED)
# A whole quoted cell, or else a stray quote and the rest of its cell.
_TSV_QUOTE = re.compile(rb'(?<![^\t\r\n])(%s)(?![^\t\r\n])|"[^\t\r\n]*+' % QUOTED)
_LINE_END = re.compile(rb"\r*\n|\r|\Z")
_PREAMBLE = re.compile(rb'(?:```\w*\r?\n)?(?:"?sep=([^\r\n"])"?[\r\n]+)?', re.IGNORECASE)
_SEPARATORS = {".csv": b",;\t|", ".tsv": b"\t,;|", ".tab": b"\t,;|"}
_SPELLED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " ", "none": ""}


class Record(NamedTuple):
    cells: list[bytes | None]
    end: int
    stray_quote: bool  # A cell holds a quote that is not CSV's quoting.
    open_quote: bool  # A cell starts with a quote that nothing read so far closes.


@dataclass(frozen=True)
class Dialect:
    separator: bytes  # Empty where a line is one cell.
    quoted: bool = True
    padded: bool = False  # A space follows each separator.

    @cached_property
    def _cell(self) -> re.Pattern[bytes]:
        stop = re.escape(self.separator) + rb"\r\n"
        space = b"" if self.separator == b" " else b" *+"
        quoted = rb"%s(%s)%s(?![^%s])" % (space, QUOTED, space, stop) if self.quoted else rb"(?!)()"
        return re.compile(rb"%s|%s([^%s]*+)" % (quoted, b" ?" * self.padded, stop))

    def record(self, text: bytes, at: int, most: int = 1 << 16) -> Record:
        """As a person would read it: a quote that does not enclose a whole cell is part of the text."""
        cells: list[bytes | None] = []
        stray = unclosed = False
        while (cell := self._cell.match(text, at)) is not None:
            quoted, bare = cell.groups()
            cells.append(quoted[1:-1].replace(b'""', b'"') if quoted else bare or None)
            if self.quoted and bare and b'"' in bare:
                stray = True
                unclosed |= bare.startswith(b'"') and not _QUOTED.match(text, cell.start(2))
            at = cell.end()
            if not self.separator or not text.startswith(self.separator, at) or len(cells) > most:
                break
            at += 1
        if len(cells) > most:
            cells.append(b"...")  # Whatever is in the rest of the line.
        ending = _LINE_END.search(text, at)
        return Record(cells, ending.end() if ending else at, stray, unclosed)

    def head(self, text: bytes, at: int) -> Iterator[Record]:
        for _ in range(HEAD_ROWS):
            if at >= len(text):
                return
            yield (record := self.record(text, at))
            at = record.end


def as_row(record: Record) -> Row:
    return [(cell or b"").decode(errors="replace") for cell in record.cells]


def sniff(text: bytes, suffix: str, options: ReadOptions, is_table: bool) -> tuple[Dialect | None, int]:
    """The dialect, or None for plain lines, and the offset at which the content starts."""
    preamble = _PREAMBLE.match(text)
    assert preamble is not None
    at, is_table = preamble.end(), is_table or suffix in _SEPARATORS or options.header is not None
    separator = preamble[1]
    if options.separator is not None:
        separator = _SPELLED.get(options.separator.lower(), options.separator).encode(errors="replace")
        if len(separator) > 1 or separator in (b'"', b"\n", b"\r"):
            raise InputError(
                f"Cannot split cells at {options.separator!r}. Give `separator` one character, or 'tab'."
            )
        if not separator and not options.header:
            return None, 0
    if separator is None:
        candidates = [bytes([byte]) for byte in _SEPARATORS.get(suffix, b"\t,;|")]
        fits = {
            each: _fit(_refined(each, text, at), text, at, options, is_table)
            for each in candidates
            if each in text
        }
        separator = max(fits, key=fits.__getitem__, default=b"")
        if not separator or not fits[separator]:
            first = as_row(Dialect(b"").record(text, at))
            if not is_table and not (
                (options.text_column or suffix != ".txt") and known_names(first, options)
            ):
                return None, 0
            separator = b""
    return _refined(separator, text, at), at


def _has_no_quoting(text: bytes) -> bool:
    """Many TSV files have none, so that a quote may open in one post and close in another."""
    found = _TSV_QUOTE.findall(text) if b'"' in text else []
    # Quoting shows in a doubled quote or an enclosed tab or line break. Both at once may be swallowed rows.
    needed = sum(b'"' in cell[1:-1] or (b"\t" in cell) != (b"\n" in cell) for cell in found)
    # One stray quote at the very end may be a cell that the block cuts, or the file does.
    is_cut = found[-1:] == [b""] and re.search(rb'[\t\n]"(?:[^"]|"")*+\Z', text[-100_000:]) is not None
    return found.count(b"") - is_cut > needed


def _refined(separator: bytes, text: bytes, at: int) -> Dialect:
    dialect = Dialect(separator)
    if separator == b"\t" and _has_no_quoting(text[at:]):
        return replace(dialect, quoted=False)
    first = next((text[at : each.end] for each in dialect.head(text, at) if len(each.cells) > 1), b"")
    return replace(dialect, padded=0 < first.count(separator) == first.count(separator + b" "))


def _fit(dialect: Dialect, text: bytes, at: int, options: ReadOptions, is_table: bool) -> float:
    """How well this dialect explains the first rows; 0 if they are not such a table."""
    records = [record for record in dialect.head(text, at) if any(record.cells)]
    rows = [row for row in map(as_row, records) if filled(row)]
    width = usual_width(rows)
    regular = [row for row in rows if len(row) == width]
    share = len(regular) / max(len(rows), 1)
    clean = 1 - sum(record.stray_quote for record in records) / max(len(records), 1)
    spaced = sum(row[-1].startswith(" ") for row in regular) * 2 > len(regular) or dialect.padded
    is_lone_name = bool(rows) and len(rows[0]) == 1 and known_names(rows[0], options) > 0
    for place, row in enumerate(rows[:30]):
        known = known_names(row, options)
        at_home = len(row) == width and share >= 0.6
        if is_lone_name:  # The header of one column, unless it is a title over a clear header.
            is_header = known > 1 and not row[-1].startswith(" ")
        elif is_table:
            is_header = place == 0 or at_home or known > 1
        else:  # It takes more to show that a text file is not plain lines.
            is_header = at_home and place < 5 and (known > 1 or not spaced)
        if len(row) > 1 and known and is_header:
            return 2 + known + share + clean / 2
    if is_lone_name or width == 1 or share < 0.6 or (len(rows[0]) == 1 and len(rows) < 3):
        return 0
    # Sentences have commas too. Cells have none of the spaces after them, or a column of numbers or labels.
    has_values = any(
        all(is_value(row[place]) for row in regular[1:] or regular) for place in range(min(width, 50))
    )
    if is_table:
        is_likely = has_values or not spaced or options.header is not None
    else:
        is_likely = (
            (dialect.separator == b"\t" or (has_values and not spaced)) and share >= 0.9 and len(rows) > 1
        )
    return share + clean / 2 + has_values / 2 if is_likely else 0

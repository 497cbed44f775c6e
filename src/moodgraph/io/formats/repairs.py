"""Rows that were typed without CSV's quoting: separators in the text, and quotes that swallow other rows."""

import re
from collections.abc import Sequence

import polars as pl

from moodgraph.io.formats.dialect import QUOTED
from moodgraph.io.formats.layout import is_value
from moodgraph.io.schema.names import is_usual_name

Cells = list[bytes | None]


def with_text_rejoined(cells: Cells, line: bytes, separator: bytes, width: int, place: int) -> Cells | None:
    """A row with too many cells, if it is clear that the extra ones are parts of the text at `place`."""
    is_last = place == width - 1
    end = place + len(cells) - width + 1
    first, *extra = (cell or b"" for cell in cells[place:end])
    spaced = [cell.startswith(b" ") for cell in extra]  # As prose has after a comma.
    if first.startswith(b" ") and place:
        return None
    if not is_last:
        is_clear = all(spaced) and not (cells[end] or b"").startswith(b" ")
        text = separator.join([first, *extra])
        return [*cells[:place], text, *cells[end:]] if is_clear and text in line else None
    # The cells have lost their quotes, so the text is taken from the line.
    mark = re.escape(separator)
    before = re.match(rb"(?:(?:%s|[^%s]*+)%s){%d}" % (QUOTED, mark, mark, place), line)
    text = line[before.end() :] if before else b""
    could_be_cells = (text.startswith(b'"') and not text.startswith(first)) or is_value(
        first.decode(errors="replace")
    )
    if not text or (could_be_cells and not spaced[0]) or (is_value(extra[-1].decode()) and not spaced[-1]):
        return None
    return [*cells[:place], text]


def _shape(value: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", value))


def _likeness(cell: str, above: str) -> int:
    """2 if a cell plainly belongs under another, 1 if it may, and 0 if it does not."""
    if cell.isdecimal() and above.isdecimal() and len(cell) + len(above) < 80:
        return 1 + (0 < int(cell) - int(above) < 10 or len(cell) == len(above) > 3)
    if cell and above and is_value(above):
        return 2 * (is_value(cell) and _shape(cell) == _shape(above))
    if cell and cell == above:
        return 2
    return int(" " in above or " " not in cell)


def swallowed_rows(
    row: Sequence[str | None], place: int, separator: str, is_quoting_usual: bool
) -> list[list[str | None]] | None:
    """The rows that a record really is, if its cell at `place` runs from one stray quote to another."""
    width, lines = len(row), re.split(r"\r?\n", f'"{row[place]}"')
    if '"' in str(row[place]):  # It was doubled, as only proper quoting does.
        return None
    parts: list[list[str]] = [line.split(separator) for line in lines if line.strip(f" {separator}")]
    parts[0] = [*(cell or "" for cell in row[:place]), *parts[0]]
    parts[-1] += [cell or "" for cell in row[place + 1 :]]
    if len(parts) < 2 or min(len(parts[0]), len(parts[-1])) < width:
        return None
    rows = []
    for cells in parts:
        end = max(len(cells) - width, 0) + place + 1
        rows.append([*cells[:place], separator.join(cells[place:end]), *cells[end:], *[""] * width][:width])
    above, evidence = rows[0], []
    for cells, written in zip(rows[1:], parts[1:], strict=True):
        if all(map(is_usual_name, cells[:2])):  # The header again.
            continue
        likeness = [_likeness(cells[at], above[at]) for at in range(width) if at != place]
        is_spaced = any(cell.startswith(" ") for cell in cells[1:])
        is_prose = len(written) < width or is_spaced or re.match(r"\d{1,3},\d{3}\b", separator.join(cells))
        evidence.append(0 if is_prose or not all(likeness) else max(likeness))
        above = cells if evidence[-1] else above
    is_plain = evidence.count(2) * 2 > len(evidence) and evidence[-1]
    if is_plain or (evidence and all(evidence) and not is_quoting_usual):
        return [[cell or None for cell in cells] for cells in rows]
    return None


def suspect_cells(frame: pl.DataFrame, separator: str, breaks: int) -> dict[int, int]:
    """By row, a cell with several lines and separators enough for a row. The cells hold `breaks` in all."""
    suspects: dict[int, int] = {}
    for place, cells in sorted(enumerate(frame), key=lambda column: -column[1].estimated_size()):
        if breaks > 0 and len(rows := cells.str.contains("\n", literal=True).arg_true()):
            texts = cells.gather(rows)
            breaks -= int(texts.str.count_matches("\n", literal=True).sum())
            possible = texts.str.count_matches(separator, literal=True) >= frame.width - 1
            if place and possible.any():  # The last line must start as a row does.
                mark = f"\\x{ord(separator):02x}"
                possible &= texts.str.contains(f"\\n[^\\n{mark}]*{mark}([^ \\n][^\\n]*)?$")
            suspects |= dict.fromkeys(rows.filter(possible), place)
    return suspects

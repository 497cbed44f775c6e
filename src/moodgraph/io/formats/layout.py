"""Where a table starts and what its columns are called, judged from its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io import limits
from moodgraph.io.notices import Notices
from moodgraph.io.options import ReadOptions
from moodgraph.io.schema.columns import unnamed
from moodgraph.io.schema.content import LABEL_WORDS
from moodgraph.io.schema.names import USUAL_NAMES, is_usual_name, plain

Row = Sequence[str]

HEAD_ROWS = 200
_MOST_TITLE_ROWS = 30
_VALUE = re.compile(r"[-+]?\d[\d.,]*(e[-+]?\d+)?|.{0,20}(\d:\d\d|\d[-/.]\d+[-/.]\d).{0,30}", re.IGNORECASE)
_LABEL = re.compile(LABEL_WORDS, re.IGNORECASE)
_PROSE = re.compile(r"\s\S+\s|[!@]|://|[^\x00-\u1fff]{4}")


class Layout(NamedTuple):
    names: list[str]  # As written, so that some may be blank or repeated.
    start: int  # The index of the first row of data.
    has_header: bool


def is_value(cell: str) -> bool:
    """A number, a date or a well-known label: not the name of a column."""
    return len(cell) < 60 and bool(_VALUE.fullmatch(cell.strip()) or _LABEL.fullmatch(cell.strip()))


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def known_names(row: Row, options: ReadOptions) -> int:
    named = _named(options.text_column, options.id_column, options.author_column, options.created_at_column)
    longest = 300 if named else 40
    keys = [plain(cell) for cell in row if 0 < len(cell) < longest]
    return sum(key in USUAL_NAMES or key in named for key in keys)


@cache
def _named(*given: str | None) -> set[str]:
    named = {plain(part) for name in given if name for part in (name, *re.split("[+,]", name))}
    return {name for name in named if name and not name.isdigit()}


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row) for row in rows if filled(row))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _first_row(rows: Sequence[Row], options: ReadOptions) -> int:
    """The row after any title, export details or group names."""
    used = [place for place, row in enumerate(rows) if filled(row)][:_MOST_TITLE_ROWS]
    if not used:
        return 0
    best = used[0]
    widths = {place: filled(rows[place]) for place in used}
    names = {place: known_names(rows[place], options) for place in used}
    for count, place in enumerate(used[1:], 1):
        row, above = rows[place], [rows[earlier] for earlier in used[:count]]
        after_gap = not filled(rows[place - 1])
        widest = all(widths[earlier] < widths[place] for earlier in used[:count])
        known, known_before = names[place], names[best]
        if known and not any(map(is_value, row)):
            clearer = known > known_before and (after_gap or (count == 1 and known > 1 and not known_before))
            if clearer or (widest and known >= known_before):
                best = place
        elif widest and not known_before and all(filled(earlier) == 1 for earlier in above):
            alone = all(len(earlier) == 1 for earlier in above) and len(row) == usual_width(rows)
            best = place if after_gap or alone else best
    return best


def _is_header(first: Row, below: Sequence[Row], options: ReadOptions, expected: bool) -> bool:
    if len(first) > 1 and [cell for cell in first if cell] == [str(place) for place in range(filled(first))]:
        return True  # As pandas writes it.
    seen = {cell.strip() for row in below for cell in row}
    votes = 0.0
    for place, cell in enumerate(cell.strip() for cell in first):
        column = [row[place].strip() for row in below if place < len(row) and row[place].strip()]
        values = sum(map(is_value, column))
        if not cell:
            continue
        if known_names([cell], options):
            votes += 3
        elif _VALUE.fullmatch(cell[:100]):
            votes -= 2 if values or not column else 0.5
        elif cell in seen or (is_value(cell) and not any(_VALUE.fullmatch(other[:100]) for other in column)):
            votes -= 2
        elif column and values == len(column):
            votes += 2
        elif _PROSE.search(cell[:300]):
            votes -= 0 if cell.endswith(("?", ":")) and len(first) > 1 else 1
        elif (len(column) >= 10 and len(set(column)) <= len(column) // 5) or (
            cell.isidentifier() and sum(" " in other for other in column) * 2 > len(column) and len(first) > 1
        ):
            votes += 1
    return votes > 0 or (votes == 0 and len(first) > 1 and not expected)


def _has_sentences(rows: Sequence[Row]) -> bool:
    return sum(any(cell.count(" ") > 3 for cell in row) for row in rows) * 2 > len(rows)


def distinct(names: Sequence[str]) -> list[str]:
    """Blank names are numbered, and repeated ones get `_2`, `_3`."""
    taken: dict[str, None] = {}
    written = set(names)
    for name, fallback in zip(names, unnamed(len(names)), strict=True):
        stem = chosen = name or fallback
        number = 1
        while chosen in taken or (chosen != name and chosen in written):
            number += 1
            chosen = f"{stem}_{number}"
        taken[chosen] = None
    return list(taken)


def repeated(written: Sequence[str]) -> dict[str, str]:
    """The new name of each column whose own name an earlier one has, with that name."""
    return {new: old for new, old in zip(distinct(written), written, strict=True) if old and new != old}


def without_headers(frame: pl.DataFrame, written: Sequence[str], name: str, notices: Notices) -> pl.DataFrame:
    """Files that were joined end to end repeat their header."""
    header = [cell.lower() for cell in written]
    if not any(len(cell) > 1 for cell in header) or (len(header) == 1 and not is_usual_name(header[0])):
        return frame
    # One column is enough to find the few rows that need a closer look.
    cells = frame.to_series(next(place for place, cell in enumerate(header) if cell))
    spellings = {form for cell in written for form in (cell, cell.lower(), cell.upper(), cell.title())}
    spellings = set(written) if len(header) == 1 else spellings | {f"\ufeff{form}" for form in spellings}
    repeats = []
    for at in cells.is_in(list(spellings - {""})).arg_true():
        row = [(cell or "").strip("\ufeff ").lower() for cell in frame.row(at)]
        if row == header:
            repeats.append(at)
        elif sorted(row) == sorted(header):
            raise InputError(
                f"{name} has a second header with the columns in another order. Give it as two files."
            )
    notices.count("Repeated header rows skipped", len(repeats))
    return frame.filter(~pl.int_range(pl.len()).is_in(repeats)) if repeats else frame


def find_layout(
    rows: Sequence[Row], name: str, options: ReadOptions, notices: Notices, roles: Sequence[str] = ()
) -> Layout:
    limits.check_columns(name, max(map(len, rows), default=0))
    if not any(map(filled, rows)):
        return Layout(list(roles) or [options.text_column or "text"], len(rows), False)
    at = _first_row(rows, options)
    first, below = rows[at], rows[at + 1 :]
    if titles := sum(map(bool, map(filled, rows[:at]))):
        notices.add(f"{name}: {titles} row(s) above the table were taken for a title and skipped.")
    has_header = _is_header(first, below, options, bool(roles)) if options.header is None else options.header
    width = len(first) if has_header else usual_width(rows[at:])
    while width > 1 and not any(len(row) >= width and row[width - 1].strip() for row in rows[at:]):
        width -= 1
    if has_header:
        names = [cell.strip() for cell in first[:width]]
    elif roles and ("text" in roles or not _has_sentences(rows[at:])):
        names = [*roles, *unnamed(width)[len(roles) :]][:width]
    else:
        names = ["text"] if width == 1 else unnamed(width)
    if options.header is None and not has_header:
        notices.add(
            f"{name} seems to have no header, so its first row is read as data. If not, give --header."
        )
    elif options.header is None and not known_names(first, options):
        notices.add(f"{name}: the first row is read as column names. If it is data, give --no-header.")
    for new, old in list(repeated(names).items())[:3]:
        notices.add(f"{name} has more than one column {old!r}. The later one is read as {new!r}.")
    return Layout(names, at + has_header, has_header)

"""Results that are dictionaries, and also print as tables and show in a notebook."""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

_SHOWN_ROWS = 30
_SHOWN_CHARACTERS = 300
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


def printable(value: object) -> str:
    """Users' text without the characters that would steer a terminal."""
    if isinstance(value, float):
        return f"{value:.3f}"
    text = "" if value is None else _CONTROLS.sub(" ", str(value))
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"


class Table(NamedTuple):
    header: Sequence[object]
    rows: Sequence[Sequence[object]]
    title: str = ""

    def _cells(self) -> list[list[str]]:
        more = [["…"] * len(self.header)] * (len(self.rows) > _SHOWN_ROWS)
        return [list(map(printable, row)) for row in [self.header, *self.rows[:_SHOWN_ROWS], *more]]

    def as_text(self) -> str:
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * width for width in widths])
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
        return "\n".join([printable(self.title), *lines]).strip("\n")

    def as_html(self) -> str:
        # A notebook would take the text between two dollar signs for mathematics.
        rows = "".join(
            "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for place, row in enumerate(self._cells())
            for tag in ["td" if place else "th"]
        )
        caption = f"<caption>{escape(printable(self.title))}</caption>" * bool(self.title)
        return f'<table class="tex2jax_ignore mathjax_ignore">{caption}{rows}</table>'


def _is_plain(value: object) -> bool:
    return not isinstance(value, Mapping | list | tuple)


def _records(records: Sequence[Mapping[str, Any]], title: str) -> Table:
    names = list(dict.fromkeys(name for row in records for name, cell in row.items() if _is_plain(cell)))
    return Table(names, [[row.get(name) for name in names] for row in records], title)


def _tables(figures: Mapping[str, Any], title: str = "") -> Iterator[Table]:
    plain, nested = [], []
    for name, value in figures.items():
        if _is_plain(value):
            plain.append([name, value])
        elif not isinstance(value, Mapping) and all(map(_is_plain, value)):
            plain.append([name, ", ".join(map(printable, value))])
        else:
            nested.append((f"{title} {name}".strip(), value))
    if plain:
        yield Table(["figure", "value"], plain, title)
    for name, value in nested:
        if not isinstance(value, Mapping):
            if all(isinstance(row, Mapping) for row in value):
                yield _records(value, name)
        elif value and all(isinstance(row, Mapping) for row in value.values()):
            yield _records([{"": key, **row} for key, row in value.items()], name)
        else:
            yield from _tables(value, name)


class Figures(dict[str, Any]):
    """A dictionary of results that prints as tables. A subclass chooses its own by overriding `tables`."""

    def tables(self) -> list[Table]:
        return [table for table in _tables(self) if table.header]

    def __repr__(self) -> str:
        return "\n\n".join(table.as_text() for table in self.tables()) or "{}"

    def _repr_html_(self) -> str:
        return "\n".join(table.as_html() for table in self.tables())

"""JSON records that are no platform's export, as a table. A first pass finds every key and its type."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import msgspec
import polars as pl

from moodgraph.io import limits
from moodgraph.io.files import File
from moodgraph.io.formats.json_records import json_batches
from moodgraph.io.formats.tables import Table
from moodgraph.io.notices import Notices
from moodgraph.io.options import ReadOptions
from moodgraph.io.schema.columns import is_text_name, is_usual_name

_MOST_FIELDS = 200
_MOST_TYPED_DEPTH = 12
_SCALARS: dict[type, pl.DataType] = {str: pl.String(), bool: pl.Boolean(), float: pl.Float64()}
_INTEGERS = [(pl.Int64(), -(2**63), 2**63), (pl.UInt64(), 0, 2**64)]


@dataclass
class _Shape:
    """All that has been seen at one place in the records."""

    types: set[type] = field(default_factory=set)
    least: int = 0
    most: int = 0
    items: "_Shape | None" = None
    fields: dict[str, "_Shape"] = field(default_factory=dict)

    def add(self, values: list[Any], name: str, depth: int = 0) -> None:
        if depth > limits.JSON_DEPTH:
            raise limits.too_deep(name)
        types = set(map(type, values)) - {type(None)}
        self.types |= types
        if int in types:
            whole = [value for value in values if type(value) is int]
            self.least, self.most = min(self.least, min(whole)), max(self.most, max(whole))
        if list in types:
            self.items = self.items or _Shape()
            self.items.add(
                [item for value in values if type(value) is list for item in value], name, depth + 1
            )
        if dict in types:
            objects = [value for value in values if type(value) is dict] if depth else values
            for key in dict.fromkeys(chain.from_iterable(objects)):
                if depth and len(self.fields) > _MOST_FIELDS:
                    break
                limits.check_columns(name, len(self.fields) + (key not in self.fields))
                self.fields.setdefault(key, _Shape()).add(
                    [each.get(key) for each in objects], name, depth + 1
                )

    def dtype(self, depth: int = 0) -> pl.DataType | None:
        """None where no one type holds all the values exactly."""
        if self.types == {int}:
            return next(
                (dtype for dtype, low, high in _INTEGERS if low <= self.least and self.most < high), None
            )
        if self.types == {int, float}:
            return pl.Float64() if max(-self.least, self.most) <= 2**53 else None
        if len(self.types) > 1 or depth > _MOST_TYPED_DEPTH:
            return None
        if self.items is not None:
            inner = self.items.dtype(depth + 1)
            return None if inner is None else pl.List(inner)
        if dict in self.types:
            typed = {
                key: dtype
                for key, shape in self.fields.items()
                if (dtype := shape.dtype(depth + 1)) is not None
            }
            return pl.Struct(typed) if 0 < len(typed) == len(self.fields) <= _MOST_FIELDS else None
        return _SCALARS[next(iter(self.types), str)]


def _listed_in(wrapper: dict[str, Any], depth: int = 3) -> list[Any]:
    """The list of objects that an object wraps, however deeply. Of several, the one that has texts."""

    def lists(part: Any, depth: int) -> Iterator[list[Any]]:
        if isinstance(part, list) and part and isinstance(part[0], dict):
            yield part
        elif isinstance(part, dict) and depth:
            yield from chain.from_iterable(lists(inner, depth - 1) for inner in part.values())

    found = list(lists(wrapper, depth))
    found = [rows for rows in found if any(map(is_text_name, rows[0]))] or found
    return found[0] if len(found) == 1 else []


def _unwrapped(record: Any) -> list[Any]:
    """The rows of a file that is one object: `{"data": [...]}`, or a table by columns as pandas writes it."""
    if not isinstance(record, dict):
        return [record]
    texts = [cell for key, cell in record.items() if isinstance(cell, str) and is_text_name(key)]
    rows = _listed_in(record)
    # In a wrapper, `message` is a word such as "ok".
    if rows and not any(" " in text for text in texts) and (not texts or any(map(is_text_name, rows[0]))):
        return rows
    if any(isinstance(cell, str) and is_usual_name(key) for key, cell in record.items()):
        return [record]
    parts = list(record.values())
    if parts and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(record, row, strict=True)) for row in zip(*parts, strict=True)]
    if parts and all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        if not any(map(is_usual_name, record)):
            return [{"key": key, **part} for key, part in record.items()]
        return [{name: part[key] for name, part in record.items()} for key in parts[0]]
    return [record]


def _column(name: str, values: list[Any], dtype: pl.DataType | None) -> pl.Series:
    if dtype is None or dtype.is_nested():
        texts = [v if v is None or type(v) is str else msgspec.json.encode(v).decode() for v in values]
        cells = pl.Series(name, texts, pl.String)
        return cells if dtype is None else cells.str.json_decode(dtype)
    return pl.Series(name, values, dtype, strict=False)


def open_json_table(file: File, options: ReadOptions, notices: Notices, is_one_record: bool) -> Table:
    def batches(notices: Notices) -> Iterator[list[dict[str, Any]]]:
        for batch in json_batches(file, options.encoding, notices):
            if is_one_record and batch:
                batch = [(batch[0][0], row) for row in _unwrapped(batch[0][1])]
            rows = []
            for line, record in batch:
                if type(record) is dict:
                    rows.append(record)
                elif record is None or type(record) is str:
                    rows.append({"text": record})
                else:
                    notices.record(f"{file.name}, line {line}: a record that is not an object was skipped.")
            if rows:
                yield rows

    shape = _Shape()
    for rows in batches(Notices()):
        shape.add(rows, file.name)
    dtypes = {key: each.dtype() for key, each in shape.fields.items()} or {
        options.text_column or "text": pl.String()
    }
    for key in [key for key, dtype in dtypes.items() if dtype is None][:3]:
        notices.add(f"{file.name}: the values of {key!r} have no one type, so they are kept as text.")

    def frames(notices: Notices) -> Iterator[pl.DataFrame]:
        for rows in batches(notices):
            yield pl.DataFrame(
                {key: _column(key, [row.get(key) for row in rows], dtypes[key]) for key in dtypes}
            )

    schema = pl.Schema({key: pl.String() if dtype is None else dtype for key, dtype in dtypes.items()})
    return Table(file, schema, frames)

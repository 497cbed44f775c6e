"""Posts and labels as callers give them: columns, a pandas or Polars table, or files."""

import os
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import polars as pl

from moodgraph.analysis.coders import coded_labels, label_cells, label_columns
from moodgraph.errors import InputError
from moodgraph.inputs import as_strings
from moodgraph.io import Notices, ReadOptions, as_frame, find_column, read_rows
from moodgraph.labels import no_label_notice
from moodgraph.training.options import TrainOptions


class Examples(NamedTuple):
    """Columns of one length. Where several coders labelled a post, it has a row for each."""

    texts: Any
    labels: Any
    targets: Any = None
    weights: Any = None  # that add up to 1 for each post


def is_table_or_file(given: Any) -> bool:
    """A list of texts is a column of posts, so a list of files has to hold paths."""
    if isinstance(given, list | tuple):
        return bool(given) and isinstance(given[0], os.PathLike | Mapping)
    return isinstance(given, str | os.PathLike | pl.LazyFrame) or hasattr(given, "columns")


@dataclass(frozen=True)
class Reader:
    """Reads all the inputs of one call."""

    reading: ReadOptions
    label_column: str | None = None
    target_column: str | None = None
    label_map: Mapping[str, str] | None = None
    verbose: bool = False

    @classmethod
    def and_options(cls, keywords: Mapping[str, Any], **own: Any) -> tuple[Self, TrainOptions]:
        """Part a call's keywords into the fields of `ReadOptions` and those of `TrainOptions`."""
        of_reading = {"reading", *(field.name for field in fields(ReadOptions))}
        if unknown := keywords.keys() - of_reading - set(TrainOptions.names()):
            raise InputError(
                f"There is no option {min(unknown)!r}. Choose from {', '.join(TrainOptions.names())}."
            )
        options = TrainOptions(**{name: keywords[name] for name in keywords.keys() - of_reading})
        reading = ReadOptions.of(**{name: keywords[name] for name in keywords.keys() & of_reading})
        return cls(reading, verbose=options.verbose, **own), options

    @contextmanager
    def _noticing(self) -> Iterator[Notices]:
        yield (notices := Notices())
        for line in notices.lines():
            if self.verbose:
                print(line, file=sys.stderr)
            else:
                warnings.warn(line, stacklevel=5)

    def table(self, given: Any, main: bool = True) -> tuple[pl.DataFrame, pl.Series]:
        """Every row and column, and the texts. The reading options are for the `main` inputs."""
        with self._noticing() as notices:
            rows, texts = read_rows(given, self.reading if main else ReadOptions(), notices)
        return as_frame(rows), texts

    def _refuse_table_options(self) -> None:
        given = vars(self.reading) | {"label_column": self.label_column, "target_column": self.target_column}
        if idle := [name for name, value in given.items() if value is not None]:
            raise InputError(f"`{idle[0]}` is for a table or a file. Give one of those, without `labels`.")

    def texts(self, given: Any, main: bool = False) -> pl.Series:
        if is_table_or_file(given):
            return self.table(given, main)[1]
        if main and self.reading != ReadOptions():
            self._refuse_table_options()
        return as_strings(given)

    def examples(
        self, given: Any, labels: Any = None, multi_label: bool = False, main: bool = True
    ) -> Examples:
        """From texts and `labels`, or from a table or files whose label column `labels` may name."""
        if labels is not None and not (isinstance(labels, str) and is_table_or_file(given)):
            self._refuse_table_options()
            return Examples(given, labels)
        if not is_table_or_file(given):
            raise InputError("There are no labels. Give `labels` too, or a table or file that has them.")
        return self.from_table(*self.table(given, main), labels or self.label_column, multi_label)

    def further(self, given: Any, multi_label: bool = False, main: bool = True) -> Examples | None:
        """Posts to validate or test on, which may also be the tuple `(texts, labels)`."""
        if given is None or (isinstance(given, tuple | list) and not is_table_or_file(given)):
            return Examples(*given) if given else None
        return self.examples(given, None, multi_label, main)

    def from_table(
        self, table: pl.DataFrame, texts: pl.Series, named: str | None, multi_label: bool
    ) -> Examples:
        targets = None
        if self.target_column is not None:
            targets = as_strings(table[find_column(table, "target", self.target_column) or ""])
            table = (
                table if named else table.drop(targets.name)
            )  # a column called `target` is often the label
        cells = label_cells(table, columns := label_columns(table, named))["cell"]
        if multi_label:
            if len(columns) > 1:
                raise InputError("`multi_label` takes one column of labels. Name it with `label_column`.")
            return Examples(texts, cells, targets)
        coded = coded_labels(table, columns, self.label_map, texts)
        if coded["item"].is_unique().all() and len(columns) == 1:
            return Examples(texts, cells, targets)
        with self._noticing() as notices:
            if notice := no_label_notice(cells, self.label_map):
                notices.add(notice)
        rows = coded["row"]
        typed = label_cells(table, columns).join(
            coded, ["row", "coder"], nulls_equal=True, maintain_order="right"
        )
        return Examples(
            texts[rows], typed["cell"], None if targets is None else targets[rows], coded["weight"]
        )

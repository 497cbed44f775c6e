"""Labelled sheets as people return them: their labels, the weight of each row, and which post it is."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from python_calamine import CalamineError, CalamineWorkbook

from moodgraph.analysis.coders import LabelColumns, label_cells, label_columns, without_results
from moodgraph.analysis.marks import read_marks
from moodgraph.analysis.predictions import TaskLabels
from moodgraph.analysis.repeats import LONG_TEXT, known_authors, text_keys
from moodgraph.analysis.scored_posts import kept_name
from moodgraph.errors import InputError
from moodgraph.inputs import as_strings
from moodgraph.io import Notices, ReadOptions, find_column, is_paths, read_table
from moodgraph.io.files import as_list
from moodgraph.io.formats.tables import as_text
from moodgraph.io.schema.columns import listed, plain
from moodgraph.io.schema.dates import TIME, parse_times
from moodgraph.labels import clean_labels, is_filled, label_flags, label_key, label_sets, no_label_notice
from moodgraph.scoring.results import TARGET

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
DESIGN = ["population", "by"]  # the rows that share these were drawn in the same way


def tab_names(path: Any) -> list[str]:
    """Empty for what is no workbook."""
    if isinstance(path, str | Path) and Path(path).suffix.lower() in _WORKBOOKS:
        with suppress(CalamineError, OSError), CalamineWorkbook.from_path(Path(path).expanduser()) as book:
            return list(book.sheet_names)
    return []


def _has_tab(path: Any, tab: str | None) -> bool:
    names = [name.casefold() for name in tab_names(path)]
    return str(tab).casefold() in (*names, *map(str, range(1, len(names) + 1)))


def each_table(given: Any) -> list[Any]:
    """A path or a table, or a list of those, as a list."""
    is_list = isinstance(given, list | tuple) and not any(isinstance(one, Mapping | tuple) for one in given)
    return list(given) if is_list else [given]


def _identities(table: pl.DataFrame, reading: ReadOptions) -> pl.DataFrame:
    """What tells which post each row is. A sheet cut from the posts' file has that file's columns."""
    own, nothing, found = without_results(table), pl.Series(dtype=pl.String).clear(len(table)), {}
    for role in "text", "id", "author", "created_at":
        named = getattr(reading, f"{role}_column")
        is_there = named and plain(named) in map(plain, own.columns)
        name = find_column(own, role, named if is_there else None, required=False)
        found[role] = as_text(own[name]) if name else nothing
    times = nothing.cast(TIME)
    with suppress(InputError):  # a spreadsheet may have rewritten them; the other columns will do
        times = parse_times(found["created_at"], reading.day_first)
    targets = next((as_text(cells) for cells in table if plain(cells.name) == TARGET), nothing)
    identities = pl.DataFrame(found | {"created_at": times, TARGET: targets})
    return identities.hstack(text_keys(found["text"]).select("key", "length"))


@dataclass(frozen=True)
class Sheet:
    """One or more tables of labels, by name. A `line` is a row's place among all their rows."""

    tables: dict[str, pl.DataFrame]
    reading: ReadOptions
    label_column: LabelColumns = None
    label_map: Mapping[str, str] | None = None
    took_tab: bool = False  # whether `reading.sheet` named one of its tabs
    not_labels: tuple[str, ...] = ()  # columns with another job

    @cached_property
    def marks(self) -> pl.DataFrame:
        """For each line, its `file`, its `place` there, and the parts of its mark."""
        parts = (
            read_marks(table).with_columns(file=pl.lit(name), place=pl.row_index())
            for name, table in self.tables.items()
        )
        return pl.concat(parts).with_row_index("line")

    @cached_property
    def identities(self) -> pl.DataFrame:
        return pl.concat(_identities(table, self.reading) for table in self.tables.values())

    def reading_for(self, posts: Any) -> ReadOptions:
        """The options for the posts: without `sheet`, if that was meant for this sheet alone."""
        is_shared = is_paths(posts) and any(_has_tab(path, self.reading.sheet) for path in as_list(posts))
        return replace(self.reading, sheet=None) if self.took_tab and not is_shared else self.reading

    def _columns(self, table: pl.DataFrame, task: str, is_first: bool) -> list[str]:
        """The first task's labels are in the label column, and another's in the column of its name."""
        own = [name for name in without_results(table).columns if name.lower() in (task, f"input_{task}")]
        if not is_first:
            return own[:1]
        if own and self.label_column is None and task not in ("sentiment", "label"):
            return own[:1]
        return label_columns(table.drop(self.not_labels), self.label_column)

    def cells(self, task: str, is_first: bool, notices: Notices) -> pl.DataFrame:
        """`line`, `coder` and `cell`, for every cell that is meant for the task's labels."""
        parts, start = [pl.DataFrame(schema={"line": pl.UInt32, "coder": pl.String, "cell": pl.String})], 0
        for name, table in self.tables.items():
            if columns := self._columns(table, task, is_first):
                if len(columns) > 1 and self.label_column is None:
                    notices.add(f"The columns {listed(columns)} are read as different coders' labels.")
                coder = pl.col("coder").fill_null(pl.lit(name))
                parts.append(
                    label_cells(table, columns).select((pl.col("row") + start).alias("line"), coder, "cell")
                )
            start += len(table)
        return pl.concat(parts)

    def labels(
        self, cells: pl.DataFrame, known: Sequence[str], any_of: bool, notices: Notices
    ) -> pl.DataFrame:
        """`cells` with `labels`, a list or null, and whether each is `filled`."""
        if notice := no_label_notice(cells["cell"], self.label_map, known):
            notices.add(notice)
        if any_of:
            sets = label_sets(cells["cell"], self.label_map)
        else:
            label = pl.lit(clean_labels(cells["cell"], self.label_map, known))
            sets = pl.select(pl.when(label.is_not_null()).then(pl.concat_list(label))).to_series()
        return cells.with_columns(labels=sets, filled=is_filled(cells["cell"]))

    def flags(self, given: pl.DataFrame, task: TaskLabels) -> Any:
        """[given, labels]. A label that the task lacks is refused by its row."""
        each = given.select("line", "labels").explode("labels", empty_as_null=True).drop_nulls()
        known = set(map(label_key, task.labels))
        strange = [
            label for label in each["labels"].unique(maintain_order=True) if label_key(label) not in known
        ]
        if strange:
            lines = each.filter(pl.col("labels").is_in(strange))["line"]
            file, place = self.marks.select("file", "place").row(lines[0])
            more = f", and {len(lines) - 1:,} more have {listed(strange, 4)}" * (len(lines) > 1)
            raise InputError(
                f"Row {place + 2} of {file} has the label {strange[0][:40]!r}{more}, but the labels are "
                f"{listed(task.labels, 8)}. Mend that, or rename labels with `label_map`, as in "
                "0=negative,4=positive, or check `label_column`."
            )
        return label_flags(given["labels"], task.labels)

    def drawn(self, labelled: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """From `labels`: the lines in the sample, with their marks and `weight`; and the labels given.

        A sheet is in random order, so whoever stops early still has a random sample. A row that was left
        blank before that stays in the sample, since it may have been passed over for what it says.
        """
        run = [pl.coalesce("draw", "file"), pl.col("stratum")]
        cells = labelled.join(self.marks, on="line", maintain_order="left").with_columns(
            position=pl.coalesce("serial", "place"), unit=pl.coalesce("mark", pl.col("line").cast(pl.String))
        )
        position, filled = pl.col("position"), pl.col("filled")
        last = position.filter(filled).max()
        given = cells.filter(pl.col("labels").is_not_null(), position <= last.over(*run, "coder"))
        # A group that nobody labelled is as unknown as a blank row.
        forgotten = ~filled.any().over(*DESIGN, "stratum") & filled.any().over(DESIGN)
        lines = cells.filter((position <= last.over(run)).fill_null(False) | forgotten)
        lines = lines.unique("line", keep="first", maintain_order=True)
        size, units = pl.coalesce("stratum_size", "population", 1), pl.col("unit").n_unique()
        covered = size.filter(pl.col("stratum").is_first_distinct()).sum().over(DESIGN)
        weight = size / covered * units.over(DESIGN) / units.over(*DESIGN, "stratum")
        lines = lines.drop("labels", "filled", "cell").with_columns(covered=covered, weight=weight)
        return lines, given.select("line", "coder", "labels")

    def find_rows(self, lines: pl.DataFrame, posts: pl.DataFrame, part: float = 1.0) -> pl.Series:
        """The row among `posts` of each `line` with its `mark` and `coder`, or null.

        `part` is the fraction of the sheet's posts that can be expected among these.
        """
        wanted = lines.select("mark", "coder").hstack(self.identities[lines["line"]])
        for name in posts.columns:
            own = [
                next((cells for cells in table if plain(kept_name(cells.name)) == plain(name)), None)
                for table in self.tables.values()
            ]
            if all(cells is not None for cells in own):
                wanted = wanted.with_columns(
                    pl.concat(as_text(cells) for cells in own if cells is not None)
                    .gather(lines["line"])
                    .alias(name)
                )
        return _matched(wanted, posts, part)


def _comparable(frame: pl.DataFrame, traits: Sequence[str]) -> pl.DataFrame:
    def plainly(name: str) -> pl.Expr:
        if name == "created_at":
            return pl.col(name).dt.round("1s")
        return (
            known_authors(pl.col(name))
            if name == "author"
            else pl.lit(as_strings(as_text(frame[name]))).str.strip_chars().str.to_lowercase()
        )

    return frame.with_columns(plainly(name).alias(name) for name in traits)


def _matched(wanted: pl.DataFrame, posts: pl.DataFrame, part: float) -> pl.Series:
    """By text and whatever else a spreadsheet has left intact; failing that, by id; failing that, by text."""
    target = [TARGET] * (TARGET in posts.columns and bool(wanted[TARGET].count()))
    traits = [
        "id",
        "author",
        "created_at",
        *(name for name in wanted.columns if name.startswith(kept_name(""))),
    ]
    wanted = _comparable(wanted, target + traits)
    posts = posts.select("key", *target, *traits).with_row_index("row")
    is_near = pl.col("key").is_in(wanted["key"].implode()) | pl.col("id").str.to_lowercase().is_in(
        wanted["id"].implode()
    )
    posts, by_text = _comparable(posts.filter(is_near), target + traits), ["key", *target]
    known = wanted.join(posts, on=by_text, how="semi")
    intact = [
        name
        for name in traits
        if len(known.join(posts, on=[*by_text, name], how="semi")) > len(known) * part / 2
    ]

    def rows(on: list[str]) -> pl.Expr:
        """Lines that look alike are spread over the posts that look like them."""
        alike = posts.drop_nulls(on[0]).group_by(on).agg("row")
        found = wanted.join(alike, on=on, how="left", nulls_equal=True, maintain_order="left")
        copy = pl.coalesce(
            pl.col("mark").rank("dense").over(on) - 1, pl.int_range(pl.len()).over(*on, "coder")
        )
        return pl.lit(found.select(pl.col("row").list.get(copy % pl.col("row").list.len())).to_series())

    choices = [rows(by_text + intact)]
    if ("id" in intact or known.is_empty()) and posts.drop_nulls("id").select(
        "id", *target
    ).is_unique().all():
        choices.append(rows(["id", *target]))
    # Among a part of the posts, a short text by someone else is another post.
    choices.append(pl.when((pl.col("length") >= LONG_TEXT) | (part > 0.97)).then(rows(by_text)))
    return wanted.select(row=pl.coalesce(choices)).to_series()


def read_sheet(
    checked: Any,
    reading: ReadOptions,
    notices: Notices,
    label_column: LabelColumns = None,
    label_map: Mapping[str, str] | None = None,
) -> Sheet:
    """From paths or tables. `reading` describes the posts, but its `sheet` also picks a tab here."""
    tables, took_tab, sources = {}, False, each_table(checked)
    for number, source in enumerate(sources, 1):
        tab = reading.sheet if _has_tab(source, reading.sheet) else None
        took_tab |= tab is not None
        name = str(source) if is_paths(source) else f"table {number}" if len(sources) > 1 else "the table"
        tables[name] = read_table(source, ReadOptions(sheet=tab), notices, ("text", "label"))
    sheet = Sheet(tables, reading, label_column, label_map, took_tab)
    if not np.any([sheet.identities[name].count() for name in ("text", "id")]):
        raise InputError(
            f"{name} has no text or id to find its posts by. Draw a sheet with `moodgraph sample`."
        )
    return sheet

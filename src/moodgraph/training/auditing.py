"""How good a set of labels is: how far its coders agree, and which labels are most likely to be wrong."""

import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from moodgraph.analysis.coders import (
    LabelColumns,
    id_column,
    item_numbers,
    label_cells,
    label_columns,
    without_results,
)
from moodgraph.analysis.marks import MARKS, UNCERTAIN, checksum, read_marks, with_draw
from moodgraph.analysis.sheets import each_table, tab_names
from moodgraph.display import Figures, Table
from moodgraph.errors import InputError
from moodgraph.inputs import as_strings
from moodgraph.io import Notices, ReadOptions, find_column, is_paths, like, read_table
from moodgraph.io.notices import or_warnings
from moodgraph.labels import clean_labels, is_filled, label_sets, no_label_notice
from moodgraph.scoring.model import Model, as_model
from moodgraph.scoring.results import SEPARATOR, TARGET
from moodgraph.stats.agreement import Agreement, cohen_kappa, krippendorff_alpha

MOST_CLASSES = 1000
_MOST_PAIRED_CODERS = 20  # the busiest; a crowd has too many pairs
_FEWEST_POSTS = 30  # to learn which labels look wrong
_SUSPECT_PART = 0.1
_SHOWN = 10


def _figure(name: str, found: Mapping[str, Any]) -> list[Any]:
    ends = "" if found["value"] is None else f"{found['low']:.2f} to {found['high']:.2f}"
    return [
        name,
        f"{found['items']:,}",
        f"{found['agreement']:.1%}",
        found["value"] if ends else "undefined",
        ends,
    ]


class Audit(Figures):
    """The figures of `audit`. `sheet` holds the posts to review, as a table."""

    sheet: Any = None

    def tables(self) -> list[Table]:
        tables = []
        if "krippendorff_alpha" in self:
            rows = [_figure("Krippendorff's alpha", self["krippendorff_alpha"])]
            rows += [_figure(f"  for {label}", found) for label, found in self["alpha_by_label"].items()]
            rows += [
                _figure(f"Cohen's kappa, {pair['first']} and {pair['second']}", pair)
                for pair in self["cohen_kappa"]
            ]
            tables.append(Table(["agreement", "posts", "same label", "value", "95% interval"], rows))
        for name, title, columns in (
            ("confusions", "Where the coders disagree", ["first", "second", "posts"]),
            (
                "suspects",
                "The labels most likely to be wrong",
                ["row", "given", "suggested", "probability", "text"],
            ),
        ):
            if self.get(name):
                tables.append(
                    Table(columns, [[row[key] for key in columns] for row in self[name][:_SHOWN]], title)
                )
        return tables


def _tables(labelled: Any, reading: ReadOptions, notices: Notices) -> dict[str, pl.DataFrame]:
    """By name. Each tab of a workbook is a table, unless `sheet` picks one."""
    tables = {}
    for number, source in enumerate(each_table(labelled), 1):
        name, tabs = str(source) if is_paths(source) else f"table {number}", tab_names(source)
        if reading.sheet is not None or len(tabs) < 2:
            tables[name] = read_table(source, reading, notices, ("text", "label"))
            continue
        for tab in tabs:
            try:
                table = read_table(source, replace(reading, sheet=tab), notices, ("text", "label"))
                label_columns(table, any_name=True)
                tables[f"{name}: {tab}"] = table
            except InputError:
                notices.add(f"The tab {tab!r} of {name} was passed over: it has no column of labels.")
    if not tables:
        raise InputError(
            "There is no table of labels here. Name its tab with `sheet`, and its column with `label_column`."
        )
    return tables


def _cells(
    name: str, table: pl.DataFrame, reading: ReadOptions, label_column: LabelColumns, notices: Notices
) -> pl.DataFrame:
    """A row for each cell of a label column, with what tells its post."""
    columns = label_columns(table, label_column, any_name=True)
    if len(columns) > 1 and label_column is None:
        notices.add(f"The coders' columns are {', '.join(columns)}. Name others with `label_column`.")
    own = without_results(table).drop(columns, strict=False)
    names = {
        "text": find_column(own, "text", reading.text_column, required=False) if own.width else None,
        "id": id_column(own, reading.id_column),
        TARGET: TARGET if TARGET in own.columns else None,
    }
    posts = read_marks(table).select(
        pl.col("mark").alias(MARKS),
        *(
            pl.lit(as_strings(own[column]) if column else None, pl.String).alias(role)
            for role, column in names.items()
        ),
    )
    cells = label_cells(table, columns)
    return posts[cells["row"]].hstack(
        cells.select(
            pl.col("coder").fill_null(pl.lit(name)), "cell", file=pl.lit(name), row=pl.col("row") + 2
        )
    )


def _labels(cells: pl.DataFrame, label_map: Mapping[str, str] | None, notices: Notices) -> pl.DataFrame:
    """The cells that hold a label, with `class` and `item`. Several labels in a cell are one class."""
    if notice := no_label_notice(cells["cell"], label_map):
        notices.add(notice)
    labels = clean_labels(cells["cell"], label_map)
    if labels.str.contains(SEPARATOR).any():
        sets = label_sets(cells["cell"], label_map).list.sort().list.join(SEPARATOR)
        labels = sets.replace("", "none").set(~is_filled(cells["cell"]), None)
    items = item_numbers(cells.select(MARKS, "id", TARGET), cells["text"], cells["coder"])
    given = cells.with_columns(item=items, label=labels).drop_nulls("label")
    if not 0 < given["label"].n_unique() <= MOST_CLASSES:
        raise InputError(f"There are {given['label'].n_unique():,} different labels. Check `label_column`.")
    return given.with_columns(
        pl.col("item").rank("dense") - 1, (pl.col("label").rank("dense") - 1).alias("class")
    )


def _kappas(given: pl.DataFrame) -> list[dict[str, Any]]:
    busiest = given["coder"].value_counts().sort("count", "coder", descending=[True, False])
    own = {name: given.filter(coder=name) for name in sorted(busiest["coder"].head(_MOST_PAIRED_CODERS))}
    pairs = []
    for first, second in combinations(own, 2):
        if len(both := own[first].join(own[second], on="item")):
            found = cohen_kappa(both["class"].to_numpy(), both["class_right"].to_numpy())
            pairs.append({"first": first, "second": second} | found._asdict())
    return pairs


def _agreement(given: pl.DataFrame, labels: list[str]) -> dict[str, Any]:
    """Of the posts that have several labels."""
    items = given["item"].rank("dense").to_numpy() - 1
    counts = np.zeros((items.max() + 1, len(labels)), np.int64)
    np.add.at(counts, (items, given["class"].to_numpy()), 1)

    def against_the_rest(place: int) -> Agreement:
        return krippendorff_alpha(np.column_stack([counts[:, place], counts.sum(axis=1) - counts[:, place]]))

    kinds = given.select("item", "label").unique()
    pairs = kinds.join(kinds, on="item").filter(pl.col("label") < pl.col("label_right"))
    confusions = pairs.group_by(first="label", second="label_right").len("posts")
    disputed = given.filter(pl.col("class").n_unique().over("item") > 1).group_by("item", maintain_order=True)
    disputes = disputed.agg(
        pl.col("file", "row", "id", TARGET, "text").first(),
        given=pl.format("{}: {}", "coder", "label").str.join(", "),
    )
    return {
        "krippendorff_alpha": krippendorff_alpha(counts)._asdict(),
        "alpha_by_label": {label: against_the_rest(place)._asdict() for place, label in enumerate(labels)},
        "cohen_kappa": _kappas(given),
        "confusions": confusions.sort("posts", "first", "second", descending=[True, False, False]).to_dicts(),
        "disagreements": disputes.drop("item").to_dicts(),
    }


def _suspects(
    given: pl.DataFrame, labels: list[str], count: int | None, model: Any, seed: int
) -> pl.DataFrame:
    """The labels that held-out predictions make least likely, where they prefer another."""
    from moodgraph.training.held_out import held_out_probabilities

    classes, weights = (
        given["class"].to_numpy(),
        given.select(1 / pl.len().over("item")).to_series().to_numpy(),
    )
    probabilities = held_out_probabilities(
        given["text"], given[TARGET], classes, weights, len(labels), as_model(model), seed
    )
    own = probabilities[np.arange(len(given)), classes]
    ranked = given.with_columns(
        suggested=pl.Series(labels).gather(probabilities.argmax(axis=1)),
        probability=own.round(4),
    )[np.argsort(own, kind="stable")]
    ranked = ranked.filter(pl.col("suggested") != pl.col("label")).unique(
        ["item", "class"], keep="first", maintain_order=True
    )
    count = count or max(_SHOWN, round(_SUSPECT_PART * given["item"].n_unique()))
    return ranked.head(count).select(
        "file", "row", "id", TARGET, "text", pl.col("label").alias("given"), "suggested", "probability"
    )


def _review_sheet(figures: Mapping[str, Any]) -> pl.DataFrame:
    """The suspect labels, and then the other posts on which coders disagree."""
    rows = [*figures.get("suspects", []), *figures.get("disagreements", [])]
    names = {
        "text": pl.String,
        TARGET: pl.String,
        "label": pl.String,
        "given": pl.String,
        "suggested": pl.String,
    }
    schema = names | {"probability": pl.Float64, "id": pl.String, "file": pl.String, "row": pl.Int64}
    sheet = pl.DataFrame(rows, schema).unique(["file", "row"], keep="first", maintain_order=True)
    sheet = sheet.select(*(cells for cells in sheet if cells.count() or cells.name in ("text", "label")))
    sheet = sheet.with_columns(pl.lit(UNCERTAIN).alias(MARKS))
    return with_draw(sheet, checksum(sheet))


def audit(
    labelled: Any,
    *,
    label_column: LabelColumns = None,
    label_map: Mapping[str, str] | None = None,
    n: int | None = None,
    model: Model | str | os.PathLike[str] | None = None,
    seed: int = 0,
    **options: Any,
) -> Audit:
    """Agreement between coders, with 95% intervals, and the `n` labels that are most likely to be wrong.

    `labelled` is a path or a pandas or Polars table, or a list of them. Coders may have a column each, which
    `label_column` can name; or a row each, with a column `coder`; or a file or a tab each. `n` is a tenth of
    the posts by default. `model` gives the post vectors from which, with the words, labels are predicted.
    `options` are the reading options.

    The result has `krippendorff_alpha`, `alpha_by_label`, `cohen_kappa`, `confusions` and `disagreements` if
    some post has two coders, and `suspects` if there are texts. Its attribute `sheet` is a table of the posts
    to review.
    """
    if n is not None and n < 1:
        raise InputError(f"Cannot list {n} labels. Give `n` as 1 or more.")
    with or_warnings(options.pop("notices", None)) as notices:
        reading = ReadOptions.of(**options)
        if reading.filters() or reading.join is not None:
            raise InputError(
                "An audit reads whole tables. Leave out `since`, `until`, `match`, `where` and `join`."
            )
        tables = _tables(labelled, reading, notices)
        cells = pl.concat(
            _cells(name, table, reading, label_column, notices) for name, table in tables.items()
        )
        given = _labels(cells, label_map, notices)
        labels = given["label"].unique().sort().to_list()
        found = Audit(posts=given["item"].n_unique(), labels=labels, coders=sorted(given["coder"].unique()))
        if len(twice := given.filter(pl.len().over("item") > 1)):
            found |= _agreement(twice, labels)
        try:
            texts = given.filter(is_filled(given["text"]))
            if texts["item"].n_unique() < _FEWEST_POSTS or texts["class"].n_unique() < 2:
                raise InputError(
                    f"Finding wrong labels takes the texts of {_FEWEST_POSTS} posts, in two classes or more."
                )
            found["suspects"] = _suspects(texts, labels, n, model, seed).to_dicts()
        except InputError as error:
            if twice.is_empty() or model is not None or n is not None:
                raise InputError(
                    f"{'No post has labels from two coders. ' * twice.is_empty()}{error}"
                ) from None
            notices.add(f"Only the agreement is measured. {error}")
    found.sheet = like(each_table(labelled)[0], _review_sheet(found))
    return found

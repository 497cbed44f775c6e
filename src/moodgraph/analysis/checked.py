"""Match a labelled sheet to the posts, check that it is a random sample of them, and correct the shares."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from moodgraph.analysis.sampling import AT_RANDOM, DRAWN, UNCERTAIN
from moodgraph.analysis.scored_posts import ScoredPosts, text_keys
from moodgraph.arrays import Ints
from moodgraph.errors import InputError
from moodgraph.inputs import as_strings
from moodgraph.io import Notices, ReadOptions, find_column, read_table
from moodgraph.io.files import PathLike
from moodgraph.io.schema.columns import plain
from moodgraph.labels import class_numbers, clean_labels
from moodgraph.stats.metrics import measure
from moodgraph.stats.prediction_powered import corrected_shares, labelled_shares

FEWEST_LABELS = 10
_STANDARD_ERRORS = 5  # a random sample strays this far about once in a million
_DRAW_AGAIN = "Draw one with `moodgraph sample`, from the same files and with the same filters."


@dataclass(frozen=True)
class Sheet:
    """`rows` has the `text`, `id` and `label` of each labelled row."""

    rows: pl.DataFrame
    blank: int
    population: int | None  # how many posts `moodgraph sample` drew it from


def how_drawn(table: pl.DataFrame) -> tuple[bool, int | None]:
    """What the rows of a sheet say: whether any was picked as uncertain, and the population of the rest."""
    marks = next((cells for cells in table if plain(cells.name) == DRAWN and cells.dtype == pl.String), None)
    if marks is None:
        return False, None
    marks = marks.str.strip_chars().str.to_lowercase()
    sizes = marks.str.extract(AT_RANDOM.format(r"([0-9]{1,15})")).drop_nulls().cast(pl.Int64)
    return bool((marks == UNCERTAIN).any()), min(sizes, default=None)


def read_sheet(
    path: PathLike,
    reading: ReadOptions,
    notices: Notices,
    label_column: str | None = None,
    label_map: Mapping[str, str] | None = None,
) -> Sheet:
    """`reading` describes the posts; a sheet that was cut from their file has the same text column."""
    table = read_table(path, notices=notices, roles=("text", "label"))
    labels = clean_labels(table[str(find_column(table, "label", label_column))], label_map)
    labelled = table.filter(labels.is_not_null())
    uncertain, population = how_drawn(labelled)
    if uncertain:
        raise InputError(
            f"{path} was drawn with --uncertain, so it is no random sample and cannot correct shares. "
            "Use it for `moodgraph train`, and draw another without --uncertain."
        )
    if len(labelled) < FEWEST_LABELS:
        raise InputError(
            f"{path} has {len(labelled)} labelled posts. Fill in its label column for at least "
            f"{FEWEST_LABELS}, and better a few hundred."
        )
    found = {}
    for role, named in ("text", reading.text_column), ("id", reading.id_column):
        is_there = named and not population and plain(named) in map(plain, table.columns)
        found[role] = find_column(table, role, named if is_there else None, required=False)
    if not any(found.values()):
        raise InputError(f"{path} has no text or id column to find its posts by. {_DRAW_AGAIN}")
    nothing = pl.Series(dtype=pl.String).clear(len(labelled))
    cells = {role: as_strings(labelled[name]) if name else nothing for role, name in found.items()}
    return Sheet(pl.DataFrame(cells | {"label": labels.drop_nulls()}), labels.null_count(), population)


def _matched(sheet: Sheet, opinions: ScoredPosts) -> pl.DataFrame:
    """`row` among the opinions and `label`. By text or, where a spreadsheet has mangled that, by id."""
    posts = opinions.posts.select("key", "id").with_row_index("row")
    wanted = sheet.rows.select("label", pl.col("id").str.strip_chars(), text_keys(sheet.rows["text"]))
    by_id = posts.join(wanted, on="id", how="semi").filter(pl.col("id").is_unique()).select("id", by_id="row")
    return (
        wanted.join(posts.drop("id"), on="key", how="left", maintain_order="left")
        .join(by_id, on="id", how="left", maintain_order="left")
        .select("label", row=pl.coalesce("row", "by_id"))
        .drop_nulls()
    )


def _check_random(sheet: Sheet, opinions: ScoredPosts, rows: Ints, repeats: int) -> None:
    """A sample of all the posts is also a sample of any part of them, but not the other way round."""
    total, labelled = len(opinions.posts), len(sheet.rows) - repeats
    if sheet.population and total > sheet.population:
        raise InputError(
            f"The checked sheet was drawn from {sheet.population:,} posts, so it is no sample of these "
            f"{total:,}. {_DRAW_AGAIN}"
        )
    part = total / sheet.population if sheet.population else 0
    expected = labelled * part * 0.97 - _STANDARD_ERRORS * math.sqrt(labelled * part * (1 - part))
    if len(rows) < max(FEWEST_LABELS, expected):
        raise InputError(
            f"Only {len(rows):,} of the {labelled:,} checked posts are among the posts counted here. "
            f"Leave a sheet's text column as it is, and use a sheet of these posts. {_DRAW_AGAIN}"
        )
    # The confidence shows an uncertain sample that has lost its mark; the probabilities, a hand-picked one.
    traits = np.column_stack([opinions.probabilities, opinions.probabilities.max(axis=1)])
    gaps, spread = traits[rows].mean(axis=0) - traits.mean(axis=0), traits.std(axis=0)
    # The second term allows for one rare post, which can move the mean of a small sample a long way.
    if (abs(gaps) > _STANDARD_ERRORS * spread / math.sqrt(len(rows)) + 1 / len(rows)).any():
        raise InputError(
            "The checked posts differ from the others far more than chance allows, so they are no random "
            f"sample and cannot correct shares. {_DRAW_AGAIN}"
        )


def share_figures(opinions: ScoredPosts, sheet: Sheet | None) -> dict[str, Any]:
    """`shares`, a row for each label; and with a sheet `checked`, how the model did on it."""
    total, classes = len(opinions.posts), len(opinions.labels)
    counts = np.bincount(opinions.classes, minlength=classes)
    columns: dict[str, Any] = {
        "label": opinions.labels,
        "posts": counts,
        "model": counts / total,
        "with_repeats": opinions.with_repeats,
    }
    if sheet is None:
        return {"shares": pl.DataFrame(columns).to_dicts()}
    class_numbers(sheet.rows["label"], opinions.labels)
    found = _matched(sheet, opinions)
    matched = found.unique("row", keep="first", maintain_order=True)
    rows, truth = matched["row"].to_numpy(), class_numbers(matched["label"], opinions.labels)
    _check_random(sheet, opinions, rows, len(found) - len(matched))
    sampled = opinions.probabilities[rows]
    columns |= corrected_shares(truth, sampled, opinions.probabilities.mean(axis=0), total).columns(
        "corrected"
    )
    columns |= labelled_shares(truth, classes, total).columns("labelled")
    checked = measure(truth, sampled, opinions.labels) | {
        "unlabelled": sheet.blank,
        "unmatched": len(sheet.rows) - len(rows),
        "drawn_by_sample": sheet.population is not None,
    }
    return {"shares": pl.DataFrame(columns).to_dicts(), "checked": checked}

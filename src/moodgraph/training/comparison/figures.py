"""Paired tests between methods, and figures for slices of the posts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from moodgraph.arrays import Flags, Ints
from moodgraph.stats.metrics import HEADLINE, confusion, intervals, overall
from moodgraph.text.normalise import MENTION
from moodgraph.text.tokens import split

SHORT = 5  # tokens; a short post has fewer
MOST_VALUES = 20  # of a column get a slice each
_SHUFFLES = 10_000
_CELLS_AT_ONCE = 2_000_000


def paired_test(truth: Ints, first: Ints, second: Ints, classes: int, seed: int = 0) -> dict[str, Any]:
    """Each figure of `first` minus that of `second`, with the two-sided p-value of a permutation test.

    If the methods are equally good, a post's two predictions may be swapped. Posts with the same label and
    predictions are swapped by one binomial draw, so the cost does not grow with the posts.
    """
    matrices = [confusion(truth, predicted, classes) for predicted in (first, second)]

    def differences(moved: Ints) -> dict[str, Any]:
        ours, theirs = overall(matrices[0] + moved), overall(matrices[1] - moved)
        return {name: ours[name] - theirs[name] for name in HEADLINE}

    cells = classes * classes
    triples = truth.astype(np.int64) * cells + first * classes + second
    kinds, counts = np.unique(triples[first != second], return_counts=True)
    leaves, enters = kinds // classes, kinds // cells * classes + kinds % classes
    observed, random = differences(np.zeros_like(matrices[0])), np.random.default_rng(seed)
    at_once = int(np.clip(_CELLS_AT_ONCE // max(cells, len(kinds)), 1, _SHUFFLES))
    rounds = min(-(-_SHUFFLES // at_once), 100)
    as_large = dict.fromkeys(HEADLINE, 0)
    for _ in range(rounds):
        swapped = random.binomial(counts[:, None], 0.5, (len(counts), at_once))
        moved = np.zeros((cells, at_once), np.int64)
        np.add.at(moved, enters, swapped)
        np.subtract.at(moved, leaves, swapped)
        for name, drawn in differences(moved.T.reshape(at_once, classes, classes)).items():
            as_large[name] += int((abs(drawn) >= abs(observed[name]) - 1e-12).sum())
    return {
        name: {"difference": float(observed[name]), "p": (as_large[name] + 1) / (rounds * at_once + 1)}
        for name in HEADLINE
    }


def _value_slices(column: str, values: pl.Series) -> dict[str, Flags]:
    values = values.str.strip_chars().fill_null("").rename("value")
    counts = values.value_counts().sort("count", "value", descending=[True, False])
    common = counts["value"].head(MOST_VALUES).to_list()
    marks = {f"{column} = {value}" if value else f"{column} is blank": values == value for value in common}
    marks[f"{column}: other values"] = ~values.is_in(common)
    return {name: marked.to_numpy() for name, marked in marks.items()}


def find_slices(texts: pl.Series, columns: Mapping[str, pl.Series]) -> dict[str, Flags]:
    """Short posts, posts with a hashtag or a mention, and each column's commonest values, if any."""
    tokens = split(texts)
    is_tag = np.array([word == MENTION or (word[0] == "#" and len(word) > 1) for word in tokens.words])
    slices = {
        "short posts": tokens.lengths < SHORT,
        "posts with tags": np.bincount(tokens.posts(), is_tag[tokens.ids], len(texts)) > 0,
    }
    for column, values in columns.items():
        slices |= _value_slices(column, values)
    return {name: marked for name, marked in slices.items() if marked.any()}


def slice_figures(truth: Ints, predicted: Ints, classes: int) -> dict[str, Any]:
    matrix = confusion(truth, predicted, classes)
    figures = {name: float(figure) for name, figure in overall(matrix).items() if name in HEADLINE}
    return {"posts": len(truth), **figures, "intervals": intervals(matrix)}

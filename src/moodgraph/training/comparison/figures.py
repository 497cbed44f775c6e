"""Paired tests between methods, and figures for slices of the posts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from moodgraph.arrays import Flags, Floats
from moodgraph.stats.metrics import HEADLINE, macro_rates, measure_any_of, measure_predictions
from moodgraph.text.normalise import MENTION
from moodgraph.text.tokens import split

SHORT = 5  # tokens; a short post has fewer
MOST_VALUES = 20  # of a column get a slice each
_SHUFFLES = 10_000
_CELLS_AT_ONCE = 2_000_000


def _tallies(truth: Any, predicted: Any, classes: int) -> Any:
    """A sparse row for each post: whether it is wholly right, then the labels that it hits and is given."""
    if truth.ndim == 2:
        return sparse.csr_array(
            np.column_stack([(truth == predicted).all(1), truth & predicted, predicted]) * 1.0
        )
    given = sparse.eye_array(classes, format="csr")[predicted]
    right = (truth == predicted)[:, None] * 1.0
    return sparse.hstack([sparse.csr_array(right), given * right, given], format="csr")


def paired_test(truth: Any, first: Any, second: Any, classes: int, seed: int = 0) -> dict[str, Any]:
    """Each figure of `first` minus that of `second`, with the two-sided p-value of a permutation test.

    The arrays hold class numbers, or flags for each label. If the methods are equally good, a post's two
    predictions may be swapped. Posts with the same label and predictions are swapped by one binomial draw,
    so the cost does not grow with the posts.
    """
    actual = truth.sum(axis=0) if truth.ndim == 2 else np.bincount(truth, minlength=classes)
    tallies = [_tallies(truth, predicted, classes) for predicted in (first, second)]
    totals = [each.sum(axis=0) for each in tallies]

    def figures(total: Floats) -> dict[str, Any]:
        right, hits, called = np.split(total, [1, 1 + classes], axis=-1)
        return {"accuracy": right[..., 0] / len(truth)} | macro_rates(hits, actual, called)

    def differences(moved: Floats) -> dict[str, Any]:
        ours, theirs = figures(totals[0] + moved), figures(totals[1] - moved)
        return {name: ours[name] - theirs[name] for name in HEADLINE}

    differing = np.flatnonzero((first != second).reshape(len(truth), -1).any(axis=1))
    triples = np.column_stack([truth, first, second])[differing]
    _, kinds, counts = np.unique(triples, axis=0, return_index=True, return_counts=True)
    changes = (tallies[1] - tallies[0])[differing[kinds]]
    observed, random = differences(np.zeros_like(totals[0])), np.random.default_rng(seed)
    at_once = int(np.clip(_CELLS_AT_ONCE // max(changes.shape), 1, _SHUFFLES))
    rounds = min(-(-_SHUFFLES // at_once), 100)
    as_large = dict.fromkeys(HEADLINE, 0)
    for _ in range(rounds):
        swapped = random.binomial(counts[:, None], 0.5, (len(counts), at_once))
        for name, drawn in differences((changes.T @ swapped).T).items():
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


def slice_figures(truth: Any, predicted: Any, labels: list[str]) -> dict[str, Any]:
    figures = (measure_any_of if truth.ndim == 2 else measure_predictions)(truth, predicted, labels)
    return {name: figures[name] for name in ("posts", *HEADLINE, "intervals")}

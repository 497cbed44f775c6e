"""Stratified splits that keep duplicates on one side."""

import numpy as np
import polars as pl

from moodgraph.arrays import Flags, Floats, Ints
from moodgraph.errors import InputError
from moodgraph.text.normalise import duplicate_keys

_MOST_HELD_OUT = 20_000  # more would only take posts from training
MOST_TESTED = 5000  # an interval is then about a point either way


def repeats(texts: pl.Series, others: pl.Series) -> pl.Series:
    return duplicate_keys(texts).is_in(duplicate_keys(others).implode())


def _ranks(
    texts: pl.Series, classes: Ints, labels: list[str], least: int, seed: int
) -> tuple[Ints, Ints, Ints]:
    """For each row: the class of its duplicates, and their random rank in it. Then groups per class."""
    keys = duplicate_keys(texts).hash().to_numpy()
    first_row, group = np.unique(keys, return_index=True, return_inverse=True)[1:]
    leader = first_row[group]
    _require(
        np.bincount(np.unique(group * len(labels) + classes) % len(labels), minlength=len(labels)),
        labels,
        least,
    )
    # Duplicates whose labels differ go by the rarest of them, and not by the one that comes first.
    by_rarity = np.argsort(np.bincount(classes), kind="stable")
    rarest = np.full(len(first_row), len(by_rarity))
    np.minimum.at(rarest, group, by_rarity.argsort()[classes])
    classes = by_rarity[rarest][group]
    # Groups are known by their first row, since hashes differ between versions of Polars.
    shuffled = np.random.default_rng(seed).permutation(np.sort(first_row))
    ordered = shuffled[np.argsort(classes[shuffled], kind="stable")]
    counts = np.bincount(classes[ordered], minlength=len(by_rarity))
    rank = np.zeros(len(texts), np.int64)
    rank[ordered] = np.arange(len(ordered)) - (counts.cumsum() - counts)[classes[ordered]]
    return classes[leader], rank[leader], counts


def _require(counts: Ints, labels: list[str], least: int) -> None:
    small = [f"{label!r} ({count})" for label, count in zip(labels, counts, strict=True) if count < least]
    if small:
        listed = ", ".join(small[:5]) + (f" and {len(small) - 5:,} more" if len(small) > 5 else "")
        raise InputError(
            f"Too few distinct posts to split in class {listed}. Give each class at least {least}, "
            "merge classes with `label_map`, or check `label_column`."
        )


def held_out(texts: pl.Series, classes: Ints, labels: list[str], share: float, seed: int) -> Flags:
    """Marks about `share` of each class, and at least one post of each."""
    group_class, rank, counts = _ranks(texts, classes, labels, 2, seed)
    shares: Floats = np.minimum(share, _MOST_HELD_OUT / len(counts) / np.maximum(counts, 1))
    return _first(np.maximum((counts * shares).round(), 1), classes, group_class, rank)


def spared(texts: pl.Series, classes: Ints, labels: list[str], share: float, seed: int) -> Flags:
    """Marks about `share` of each class for a test, but never a class's last post."""
    group_class, rank, counts = _ranks(texts, classes, labels, 0, seed)
    wanted = np.maximum((counts * min(share, MOST_TESTED / counts.sum())).round(), counts > 2)
    return _first(np.minimum(wanted, counts - 1), classes, group_class, rank)


def _first(wanted: Floats, classes: Ints, group_class: Ints, rank: Ints) -> Flags:
    marked: Flags = rank < wanted[group_class]
    # A class whose posts all share another label may have been taken whole. Training needs it more.
    for lost in np.setdiff1d(classes, classes[~marked]):
        row = np.argmax(classes == lost)
        marked &= (rank != rank[row]) | (group_class != group_class[row])
    return marked


def fold_numbers(texts: pl.Series, classes: Ints, labels: list[str], folds: int, seed: int) -> Ints:
    """Each row's fold. Every class has a post in every fold, and enough outside it to train on."""
    group_class, rank, _ = _ranks(texts, classes, labels, 4 if folds == 2 else folds, seed)
    numbers: Ints = (rank + group_class) % folds
    return numbers

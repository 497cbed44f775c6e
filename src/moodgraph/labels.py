"""Labels as people type them: one class whatever the case and spacing."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from moodgraph.arrays import Ints
from moodgraph.errors import InputError
from moodgraph.inputs import as_strings


def label_key(label: str) -> str:
    """Equal for spellings of one class. A spreadsheet's 4.0 is the class 4."""
    key = "".join(label.split()).casefold()
    return key.removesuffix(".0") if key.removesuffix(".0").lstrip("+-").isdigit() else key


def parse_label_map(option: str | None) -> dict[str, str]:
    """Read `0=negative,4=positive`."""
    pairs = [[side.strip() for side in pair.split("=")] for pair in (option or "").split(",") if pair.strip()]
    if any(len(pair) != 2 or not all(pair) for pair in pairs):
        raise InputError(f"Cannot read --label-map {option!r}. Write it like 0=negative,4=positive.")
    return {old: new for old, new in pairs}  # noqa: C416


def clean_labels(labels: Any, label_map: Mapping[str, str] | None = None) -> pl.Series:
    """Each label renamed by `label_map`, then in its class's commonest spelling. Blanks become null."""
    typed = as_strings(labels)
    renamed = {label_key(str(old)): new for old, new in (label_map or {}).items()}
    counts = typed.drop_nulls().rename("label").value_counts().sort("count", "label", descending=True)
    spellings: dict[str, str] = {}
    cleaned = {}
    for label in counts["label"]:
        name = " ".join(renamed.get(label_key(label), label).split())
        cleaned[label] = spellings.setdefault(label_key(name), name) or None
    return typed.replace_strict(cleaned, default=None, return_dtype=pl.String)


def texts_and_labels(
    texts: Any, labels: Any, label_map: Mapping[str, str] | None
) -> tuple[pl.Series, pl.Series]:
    texts, labels = as_strings(texts), clean_labels(labels, label_map)
    if len(texts) != len(labels):
        raise InputError(
            f"There are {len(texts):,} texts but {len(labels):,} labels. Give one label per text."
        )
    return texts, labels


def class_numbers(labels: pl.Series, names: Sequence[str]) -> Ints:
    """Where each label, none of them null, stands in a model's `names`."""
    number = {label_key(name): position for position, name in enumerate(names)}
    found = {label: number.get(label_key(label)) for label in labels.unique().sort()}
    if strange := [label for label, position in found.items() if position is None]:
        raise InputError(
            f"The model's labels are {_listed(names)}, but the posts have {_listed(strange)}. "
            "Rename them, as in --label-map 0=negative,4=positive, or check --label-column."
        )
    return labels.replace_strict(found, return_dtype=pl.Int64).cast(pl.Int64).to_numpy()


def _listed(labels: Sequence[str]) -> str:
    return ", ".join(repr(label[:40]) for label in labels[:8]) + ", ..." * (len(labels) > 8)

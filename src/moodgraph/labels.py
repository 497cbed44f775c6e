"""Labels as people type them: one class whatever the case and spacing."""

import re
import unicodedata
from collections.abc import Mapping, Sequence, Sized
from typing import Any

import numpy as np
import polars as pl

from moodgraph.arrays import Flags, Ints
from moodgraph.errors import InputError
from moodgraph.inputs import as_strings

NO_LABEL_HOLDS = "none"  # where a post may have any number of labels
_NO_LABEL = {"n/a", "na", "n.a", "#n/a", "<na>", "nan", "null", "?", "??", "???", ".", "-", "--", "–", "—"}
_LIST_MARKS = r"""[\[\]]|\B['"]\b|\b['"]\B"""  # as in ['anger', 'fear']
_BETWEEN_LABELS = r"[;,|]"


def _tidy(label: str) -> str:
    """Without stray spaces, invisible marks, or the full stop that a telephone adds."""
    label = " ".join(re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFC", label)).split())
    return label.rstrip(" .,;") or label


def label_key(label: str) -> str:
    """Equal for spellings of one class. A spreadsheet's 4.0 is the class 4."""
    key = unicodedata.normalize("NFKC", _tidy(label).casefold()).replace(" ", "")
    return key.removesuffix(".0") if key.removesuffix(".0").lstrip("+-").isdigit() else key


def parse_label_map(option: str | None) -> dict[str, str]:
    """Read `0=negative,4=positive`."""
    pairs = [[side.strip() for side in pair.split("=")] for pair in (option or "").split(",") if pair.strip()]
    if any(len(pair) != 2 or not all(pair) for pair in pairs):
        raise InputError(f"Cannot read `label_map` {option!r}. Write it like 0=negative,4=positive.")
    return {old: new for old, new in pairs}  # noqa: C416


def clean_labels(
    labels: Any, label_map: Mapping[str, str] | None = None, known: Sequence[str] = ()
) -> pl.Series:
    """Each label renamed by `label_map`, then in its class's commonest spelling.

    Blanks become null. So do marks such as `n/a` and `?`, unless they are `known` or `label_map` gives them.
    """
    typed = as_strings(labels)
    renamed = {label_key(str(old)): str(new) for old, new in (label_map or {}).items()}
    counts = typed.drop_nulls().rename("label").value_counts().sort("count", "label", descending=True)
    keys = {label: label_key(label) for label in counts["label"]}
    meant = {*map(label_key, known), *(key for key, new in renamed.items() if label_key(new) == key)}
    marks = _NO_LABEL - meant - ({"-", "--"} if "+" in keys.values() else set())
    spellings: dict[str, str] = dict.fromkeys(marks, "")
    cleaned = {}
    for label, key in keys.items():
        name = _tidy(renamed.get(key, label))
        cleaned[label] = spellings.setdefault(label_key(name), name) or None
    return typed.replace_strict(cleaned, default=None, return_dtype=pl.String)


def renamed_labels(names: Sequence[str], label_map: Mapping[str, str] | None) -> list[str]:
    """A model's labels under the names of `label_map`, which must keep them apart."""
    if unknown := [str(old) for old in label_map or {} if label_key(str(old)) not in map(label_key, names)]:
        raise InputError(
            f"`label_map` names {_listed(unknown)}, but the labels are {_listed(names)}. Mend it."
        )
    renamed: list[str] = clean_labels(names, label_map, names).to_list()
    if len(set(renamed) - {None}) < len(names):
        raise InputError("Two labels have one name, or one has none. Keep them apart with `label_map`.")
    return renamed


def is_filled(cells: Any) -> pl.Series:
    return (as_strings(cells).str.strip_chars() != "").fill_null(False)


def no_label_notice(
    labels: Any, label_map: Mapping[str, str] | None = None, known: Sequence[str] = ()
) -> str | None:
    """What to tell the user of cells such as `n/a`, which `clean_labels` takes for no label."""
    marks = as_strings(labels).filter(is_filled(labels) & clean_labels(labels, label_map, known).is_null())
    if marks.is_empty():
        return None
    return (
        f"Cells that say {_listed(marks.unique().sort().to_list())} count as having no label: {len(marks):,}"
    )


def joined_labels(labels: Any) -> pl.Series:
    """Labels as text. A list of labels becomes `anger;fear`, and an empty one `none`."""
    if isinstance(labels, list | tuple) or getattr(labels, "ndim", None) == 1:
        several = list, tuple, set, np.ndarray
        labels = [
            ";".join(map(str, cell)) or NO_LABEL_HOLDS if isinstance(cell, several) else cell
            for cell in labels
        ]
    if isinstance(labels, pl.Series) and labels.dtype == pl.List:
        return labels.cast(pl.List(pl.String)).list.join(";").replace("", NO_LABEL_HOLDS)
    return as_strings(labels)


def label_sets(labels: Any, label_map: Mapping[str, str] | None = None) -> pl.Series:
    """A list for each cell such as `anger;fear`, and null for a post without a label.

    `none` means that no label holds. So does a blank, in a column that never says `none`.
    """
    cells = joined_labels(labels).rename("label")
    split = cells.str.replace_all(_LIST_MARKS, "").str.replace_all(_BETWEEN_LABELS, ";").str.split(";")
    parts = split.to_frame().with_row_index("row").explode("label", empty_as_null=True, keep_nulls=True)
    parts = parts.with_columns(label=clean_labels(parts["label"], label_map), typed=is_filled(parts["label"]))
    label, is_none = pl.col("label"), pl.col("label").str.to_lowercase() == NO_LABEL_HOLDS
    sets = parts.group_by("row", maintain_order=True).agg(
        held=label.filter(~is_none).unique(maintain_order=True),
        answered=label.is_not_null().any(),
        typed=pl.col("typed").any(),
    )
    blank_is_none = ~pl.col("typed") & (is_filled(cells) | (not parts.select(is_none.any()).item()))
    return sets.select(pl.when(pl.col("answered") | blank_is_none).then("held").alias("label")).to_series()


def label_flags(sets: pl.Series, names: Sequence[str]) -> Flags:
    """[posts, names], from `label_sets`."""
    held = sets.rename("label").to_frame().with_row_index("row").explode("label", empty_as_null=True)
    held, flags = held.drop_nulls(), np.zeros((len(sets), len(names)), bool)
    flags[held["row"].to_numpy(), class_numbers(held["label"], names)] = True
    return flags


def texts_and_labels(
    texts: Any, labels: Any, label_map: Mapping[str, str] | None
) -> tuple[pl.Series, pl.Series]:
    texts, labels = as_strings(texts), clean_labels(labels, label_map)
    one_label_per_text(texts, labels)
    return texts, labels


def one_label_per_text(texts: Sized, labels: Sized) -> None:
    if len(texts) != len(labels):
        raise InputError(
            f"There are {len(texts):,} texts but {len(labels):,} labels. Give one label per text."
        )


def class_numbers(labels: pl.Series, names: Sequence[str]) -> Ints:
    """Where each label, none of them null, stands in a model's `names`."""
    number = {label_key(name): position for position, name in enumerate(names)}
    found = {label: number.get(label_key(label)) for label in labels.unique().sort()}
    if strange := [label for label, position in found.items() if position is None]:
        raise InputError(
            f"The model's labels are {_listed(names)}, but the posts have {_listed(strange)}. "
            "Rename them with `label_map`, as in 0=negative,4=positive, or check `label_column`."
        )
    return labels.replace_strict(found, return_dtype=pl.Int64).cast(pl.Int64).to_numpy()


def _listed(labels: Sequence[str]) -> str:
    return ", ".join(repr(label[:40]) for label in labels[:8]) + ", ..." * (len(labels) > 8)

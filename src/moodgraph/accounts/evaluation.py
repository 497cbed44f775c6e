"""How good the methods are on held-out labels."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import polars as pl
from msgspec import Meta

from moodgraph.accounts.data.dataset import Dataset, Target
from moodgraph.accounts.methods.base import held_out_logits
from moodgraph.accounts.methods.registry import prepare
from moodgraph.accounts.settings import Settings
from moodgraph.arrays import Floats, softmax
from moodgraph.errors import InputError
from moodgraph.settings import converted
from moodgraph.stats.metrics import measure


def quality(target: Target, probabilities: Floats) -> dict[str, Any]:
    """The figures of held-out probabilities for the target's labelled accounts."""
    figures = measure(target.known.truth, probabilities, target.classes)
    del figures["reliability"], figures["calibration"]
    return {"accounts": figures.pop("posts"), **figures}


def cross_validate(
    dataset: Dataset, methods: Sequence[str], folds: int, settings: Settings
) -> list[dict[str, Any]]:
    """Every method meets the same folds. The figures are those of all held-out predictions together."""
    folds = converted("folds", folds, Annotated[int, Meta(ge=2)])
    for target in dataset.targets:
        if len(target.known) < folds or np.count_nonzero(target.known.counts() > 1) < 2:
            raise InputError(
                f"{len(target.known)} labelled accounts are too few for {folds} folds. "
                "Label at least one for each fold, and two of each stance."
            )
    rows = []
    for method in methods:
        learner = prepare(method, dataset.graph, settings)
        for target in dataset.targets:
            figures = quality(target, softmax(held_out_logits(learner, target.known, folds, settings.seed)))
            del figures["calibration_error"]  # These probabilities have had no temperature.
            rows.append({"target": target.name, "method": method, **figures})
    return rows


def comparison_table(rows: list[dict[str, Any]]) -> pl.DataFrame:
    """The main figures of `cross_validate`. Precision, recall and F1 are macro averages."""
    names = ["target", "method", "accounts", "accuracy", "macro_precision", "macro_recall", "macro_f1"]
    table = pl.DataFrame([{name.removeprefix("macro_"): row[name] for name in names} for row in rows])
    return table.cast({"target": pl.String}).with_columns(pl.col(pl.Float64).round(4))

"""Measure a model against labels."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from moodgraph.errors import InputError
from moodgraph.labels import class_numbers, texts_and_labels
from moodgraph.scoring.model import DEFAULT_MODEL, Model, as_model
from moodgraph.stats.metrics import measure
from moodgraph.stats.prediction_powered import labelled_shares


def evaluate(
    texts: Any,
    labels: Any,
    model: Model | str | os.PathLike[str] = DEFAULT_MODEL,
    label_map: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """Accuracy, macro and per-class figures, confusion matrix, calibration error and 95% intervals.

    Rows without a label, and posts that the model leaves unscored, are counted but not measured.
    """
    model = as_model(model)
    texts, labels = texts_and_labels(texts, labels, label_map)
    truth = class_numbers(labels.drop_nulls(), model.labels)
    probabilities = model.probabilities(texts.filter(labels.is_not_null()))
    scored = probabilities[:, 0] >= 0
    if not scored.any():
        raise InputError(
            "No post has both a text to score and a label. Check --text-column and --label-column."
        )
    left_out = {"unlabelled": labels.null_count(), "unscored": int((~scored).sum())}
    return measure(truth[scored], probabilities[scored], model.labels) | left_out


def sample_shares(figures: Mapping[str, Any], population: int) -> list[dict[str, Any]]:
    """The shares by the labels alone, where `evaluate` measured a random sample of `population` posts."""
    support = [row["support"] for row in figures["per_class"].values()]
    shares = labelled_shares(np.repeat(np.arange(len(support)), support), len(support), population)
    return pl.DataFrame({"label": figures["labels"]} | shares.columns("labelled")).to_dicts()

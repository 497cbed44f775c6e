"""From the user's texts and labels to a job: clean, check, split and weigh."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from moodgraph.errors import InputError
from moodgraph.inputs import as_strings
from moodgraph.labels import class_numbers, texts_and_labels
from moodgraph.scoring.results import LONGEST_POST
from moodgraph.text.tokens import has_tokens
from moodgraph.training.job import Job, Labelled, balancing_weights
from moodgraph.training.options import TrainOptions
from moodgraph.training.split import held_out

MOST_CLASSES = 1000


def readable(texts: pl.Series) -> pl.Series:
    """Which posts a model would score."""
    return (texts.str.len_chars() <= LONGEST_POST).fill_null(False) & has_tokens(texts)


def usable_rows(texts: Any, labels: Any, label_map: Mapping[str, str] | None = None) -> pl.DataFrame:
    """`row`, `text` and `label` of the posts that have both, with each class spelt one way."""
    texts, labels = texts_and_labels(texts, labels, label_map)
    rows = pl.DataFrame({"text": texts, "label": labels}).with_row_index("row")
    return rows.filter(labels.is_not_null() & readable(texts))


def class_names(labels: pl.Series) -> list[str]:
    names = labels.unique().sort().to_list()
    if len(names) < 2:
        found = f"Every post has the label {names[0]!r}" if names else "No post has both a text and a label"
        raise InputError(f"{found}. Training needs posts of at least two classes; check --label-column.")
    if len(names) > MOST_CLASSES:
        raise InputError(
            f"There are {len(names):,} labels; the limit is {MOST_CLASSES:,}. Check --label-column."
        )
    return names


def prepare(
    texts: Any,
    labels: Any,
    options: TrainOptions,
    *,
    validation: tuple[Any, Any] | None = None,
    unlabelled: Any = None,
    label_map: Mapping[str, str] | None = None,
) -> Job:
    texts = as_strings(texts)
    rows = usable_rows(texts, labels, label_map)
    names, left_out = class_names(rows["label"]), len(texts) - len(rows)
    if validation is None:
        classes = class_numbers(rows["label"], names)
        marked = held_out(rows["text"], classes, names, options.validation_share, options.seed)
        rows, held = rows.filter(~marked), rows.filter(marked)
    else:
        held = usable_rows(*validation, label_map)
        if held["label"].n_unique() < len(names):
            raise InputError("The validation posts lack a class. Give some of every class, or none at all.")

    def labelled(part: pl.DataFrame) -> Labelled:
        classes = class_numbers(part["label"], names)
        weights = balancing_weights(classes) if options.balance else np.ones(len(part), np.float32)
        return Labelled(part["text"], classes, weights)

    if unlabelled is not None:
        unlabelled = as_strings(unlabelled)
        unlabelled = unlabelled.filter(readable(unlabelled))
    job = Job(labelled(rows), labelled(held), names, options, unlabelled)
    if left_out:
        job.say(
            f"Left out {left_out:,} rows without a label or a text of at most {LONGEST_POST:,} characters."
        )
    job.say(f"Training on {len(job.train):,} posts in {len(names)} classes; validating on {len(held):,}.")
    return job

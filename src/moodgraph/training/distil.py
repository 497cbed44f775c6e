"""Teach a fast model the answers of a slow one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from moodgraph.arrays import Floats
from moodgraph.errors import InputError, needs_extra
from moodgraph.labels import clean_labels
from moodgraph.scoring.manifest import OneOf
from moodgraph.scoring.model import Model
from moodgraph.text.normalise import duplicate_keys

with needs_extra("train"):
    from moodgraph.training.given import Examples, Reader
    from moodgraph.training.job import Job, Labelled
    from moodgraph.training.prepare import labelled as labelled_rows
    from moodgraph.training.prepare import readable, unseen, usable_rows
    from moodgraph.training.split import repeats
    from moodgraph.training.teachers import given_answers, open_teacher, taught
    from moodgraph.training.train import finish, fit_method

_FEWEST_POSTS = 20
_MOST_HELD_OUT = 10_000
# Calibrating on the teacher's first choices would make the student surer than the teacher.
_AS_TAUGHT = OneOf(prior="teacher")


def _given(examples: Examples | None, names: list[str], but: pl.Series | None = None) -> Labelled | None:
    if examples is None:
        return None
    rows = usable_rows(examples)
    return labelled_rows(rows if but is None else rows.filter(~repeats(rows["text"], but)), names)


def _mean_answers(keys: pl.Series, answers: Floats) -> Floats:
    """For each distinct post, in order. Where its copies have different answers, each counts the same."""
    columns = pl.DataFrame(answers).fill_nan(None)
    return columns.group_by(keys.alias("key"), maintain_order=True).mean().drop("key").to_numpy()


def distil(
    texts: Any,
    teacher: Any,
    method: str | None = None,
    *,
    labelled: Any = None,
    validation: Any = None,
    label_column: str | None = None,
    unlabelled: Any = None,
    label_map: Mapping[str, str] | None = None,
    **options: Any,
) -> Model:
    """Train `method` on the teacher's probabilities for `texts`. `options` are those of `train`.

    `texts`, `labelled` and `validation` are given as in `train`: as columns, a table or a file's path.
    The student is a new `cnn+dgcnn` unless `method` or `start` names another.
    The teacher is a model, its name or folder, or a scored table with a row for each of `texts`.
    `labelled` posts are learned beside them. With `validation` posts the student is calibrated on their
    labels; without, it keeps the teacher's calibration, and its figures are agreement with the teacher.
    `label_map` renames the teacher's labels.
    """
    student = method or ("auto" if options.get("start") else "cnn+dgcnn")
    reader, chosen = Reader.and_options(options | {"method": student}, label_column=label_column)
    chosen.refuse_without_effect(unlabelled is not None)
    if chosen.multi_label:
        raise InputError("A student learns one label to a post. Leave out `multi_label`.")
    if label_column is not None and labelled is None and validation is None:
        raise InputError("`label_column` has no effect without `labelled` or `validation`. Leave it out.")
    posts, source = reader.texts(texts, main=True), None
    if hasattr(teacher, "columns"):
        labels, shares = given_answers(teacher, len(posts))
    else:
        labels = (source := open_teacher(teacher, chosen)).labels
    names = clean_labels(labels, label_map).to_list()
    if len(set(names)) < len(names):
        raise InputError("`label_map` gives two of the teacher's labels one name. Keep them apart.")
    held = _given(reader.further(validation, main=False), names)
    given = _given(reader.further(labelled, main=False), names, held.texts if held else None)

    kept = readable(posts).arg_true()
    keys = duplicate_keys(posts[kept])
    if held:
        is_new = ~keys.is_in(duplicate_keys(held.texts).implode())
        kept, keys = kept.filter(is_new), keys.filter(is_new)
    posts = posts[kept.filter(keys.is_first_distinct())]
    shares = taught(source, posts, chosen) if source else _mean_answers(keys, shares[kept.to_numpy()])
    rows = np.random.default_rng(chosen.seed).permutation(np.flatnonzero(shares[:, 0] >= 0))
    if len(rows) < _FEWEST_POSTS:
        raise InputError(f"The teacher scored {len(rows)} distinct posts. Give at least {_FEWEST_POSTS}.")

    def part(rows: Any) -> Labelled:
        return Labelled(
            posts[rows], shares[rows].argmax(axis=1), np.ones(len(rows), np.float32), shares[rows]
        )

    # The checkpoint is chosen by the teacher's answers: there are many, and they are what is being learned.
    count = min(max(round(len(rows) * chosen.validation_share), 1), _MOST_HELD_OUT)
    train = Labelled.joined([part(rows[count:]), given]) if given else part(rows[count:])
    extra = None if unlabelled is None else reader.texts(unlabelled)
    job = Job(
        train, part(rows[:count]), names, chosen, unseen(extra, held.texts if held else posts[rows[:count]])
    )
    job.say(f"Training on {len(train):,} posts; validating on {count:,}.")
    fitted = fit_method(job)
    if held:
        return finish(fitted, replace(job, validation=held))
    return finish(fitted, job, _AS_TAUGHT)

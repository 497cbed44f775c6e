"""Teach a fast model the answers of a slow one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from moodgraph.errors import InputError, needs_extra
from moodgraph.inputs import as_strings
from moodgraph.labels import class_numbers, clean_labels
from moodgraph.scoring.manifest import OneOf
from moodgraph.scoring.model import Model
from moodgraph.text.normalise import duplicate_keys

with needs_extra("train"):
    from moodgraph.training.job import Job, Labelled, balancing_weights
    from moodgraph.training.options import TrainOptions
    from moodgraph.training.prepare import readable, usable_rows
    from moodgraph.training.teachers import given_answers, open_teacher, taught
    from moodgraph.training.train import finish, fit_method

_FEWEST_POSTS = 20
_MOST_HELD_OUT = 10_000
# Calibrating on the teacher's first choices would make the student surer than the teacher.
_AS_TAUGHT = OneOf(prior="teacher")


def _given(texts_and_labels: tuple[Any, Any], names: list[str]) -> Labelled:
    rows = usable_rows(*texts_and_labels)
    classes = class_numbers(rows["label"], names)
    return Labelled(rows["text"], classes, balancing_weights(classes))


def distil(
    texts: Any,
    teacher: Any,
    method: str | None = None,
    *,
    labelled: tuple[Any, Any] | None = None,
    validation: tuple[Any, Any] | None = None,
    unlabelled: Any = None,
    label_map: Mapping[str, str] | None = None,
    **options: Any,
) -> Model:
    """Train `method` on the teacher's probabilities for `texts`. `options` are those of `train`.

    The student is a new `cnn+dgcnn` unless `method` or `start` names another.
    The teacher is a model, its name or folder, or a scored table with a row for each of `texts`.
    `labelled` posts are learned beside them. With `validation` posts the student is calibrated on their
    labels; without, it keeps the teacher's calibration, and its figures are agreement with the teacher.
    `label_map` renames the teacher's labels.
    """
    chosen = TrainOptions(method or ("auto" if options.get("start") else "cnn+dgcnn"), **options)
    posts, source = as_strings(texts), None
    if hasattr(teacher, "columns"):
        labels, shares = given_answers(teacher, len(posts))
    else:
        labels = (source := open_teacher(teacher, chosen)).labels
    names = clean_labels(labels, label_map).to_list()
    if len(set(names)) < len(names):
        raise InputError("--label-map gives two of the teacher's labels one name. Keep them apart.")
    given = labelled and _given(labelled, names)
    held = validation and _given(validation, names)

    kept = readable(posts).arg_true()
    keys = duplicate_keys(posts[kept])
    seen = duplicate_keys(held.texts) if held else keys.clear()
    kept = kept.filter(keys.is_first_distinct() & ~keys.is_in(seen.implode()))
    posts = posts[kept]
    shares = taught(source, posts, chosen) if source else shares[kept.to_numpy()]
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
    job = Job(
        train, part(rows[:count]), names, chosen, None if unlabelled is None else as_strings(unlabelled)
    )
    job.say(f"Training on {len(train):,} posts; validating on {count:,}.")
    fitted = fit_method(job)
    if held:
        return finish(fitted, replace(job, validation=held))
    return finish(fitted, job, _AS_TAUGHT)

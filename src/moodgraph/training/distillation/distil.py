"""Teach a fast model the answers of a slow one."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from moodgraph.errors import InputError, needs_extra
from moodgraph.io import as_frame, read_table
from moodgraph.labels import renamed_labels
from moodgraph.scoring.manifest import AnyOf, OneOf
from moodgraph.scoring.model import DEFAULT_MODEL, Model, bundled_names
from moodgraph.text.normalise import duplicate_keys

with needs_extra("train"):
    from moodgraph.training.data.given import Examples, Reader
    from moodgraph.training.data.prepare import labelled as labelled_rows
    from moodgraph.training.data.prepare import readable, unseen, usable_rows, without_test
    from moodgraph.training.data.split import MOST_TESTED, repeats
    from moodgraph.training.distillation.teacher_tables import (
        Answers,
        answered_posts,
        mean_by_post,
        read_answers,
    )
    from moodgraph.training.distillation.teachers import open_teacher, taught
    from moodgraph.training.heads import Head
    from moodgraph.training.job import Job, Labelled
    from moodgraph.training.options import TrainOptions
    from moodgraph.training.train import finish, fit_method

_FEWEST_POSTS = 20
_MOST_HELD_OUT = 10_000
_FEWEST_FOR_NEW_STUDENT = 50_000  # labels without probabilities
_TABLE_SUFFIXES = ".csv", ".tsv", ".xlsx", ".parquet", ".json", ".jsonl"


def _as_table(teacher: Any) -> pl.DataFrame | None:
    if hasattr(teacher, "columns"):
        return as_frame(teacher)
    if isinstance(teacher, Model) or teacher in bundled_names() or os.path.isdir(teacher):  # noqa: PTH112
        return None
    is_file = os.path.isfile(teacher) or os.fspath(teacher).lower().endswith(_TABLE_SUFFIXES)  # noqa: PTH113
    return as_frame(read_table(teacher)) if is_file else None


def _rows(examples: Examples | None, options: TrainOptions) -> pl.DataFrame | None:
    return examples and usable_rows(examples, multi_label=options.multi_label)


def _as_taught(answers: Answers) -> OneOf | AnyOf | None:
    """Calibrating on the teacher's first choices would make the student surer than the teacher."""
    if not answers.has_probabilities:
        return None
    if answers.thresholds:
        return AnyOf.unchanged(len(answers.labels)).replace(thresholds=answers.thresholds)
    return OneOf(prior="teacher")


def _student(options: TrainOptions, answers: Answers) -> TrainOptions:
    """Where none is named. Bare labels say less than probabilities, too little for a new network."""
    is_few = np.isfinite(answers.probabilities[:, 0]).sum() < _FEWEST_FOR_NEW_STUDENT
    if is_few and not answers.has_probabilities and not options.settings:
        return replace(options, method="auto", start=DEFAULT_MODEL)
    return options


def distil(
    texts: Any,
    teacher: Any,
    method: str | None = None,
    *,
    prediction_column: str | None = None,
    labelled: Any = None,
    validation: Any = None,
    label_column: str | None = None,
    unlabelled: Any = None,
    label_map: Mapping[str, str] | None = None,
    **options: Any,
) -> Model:
    """Train `method` on the teacher's answers for `texts`. `options` are those of `train`.

    `texts`, `labelled` and `validation` are given as in `train`: as columns, a table or a file's path.
    The teacher is a model, its name or folder, or a table or file of answers for some or all of `texts`:
    `p_` columns, or labels in `prediction_column`. `label_map` renames the teacher's labels.
    The student is a new `cnn+dgcnn`, or `fast` for up to 50,000 bare labels, unless `method` or `start`
    names another. `labelled` posts are learned beside the teacher's. With `validation` posts the student is
    calibrated on half of them and measured on the rest; without, its figures are agreement with the teacher.
    """
    student = method or ("auto" if options.get("start") else "cnn+dgcnn")
    reader, chosen = Reader.and_options(options | {"method": student}, label_column=label_column)
    if label_column is not None and labelled is None and validation is None:
        raise InputError("`label_column` has no effect without `labelled` or `validation`. Leave it out.")
    posts, table, source = reader.texts(texts, main=True), _as_table(teacher), None
    if table is not None:
        answers = read_answers(table, prediction_column, label_map)
        answered = answered_posts(table, posts, reader.reading.text_column)
    elif prediction_column is not None:
        raise InputError("`prediction_column` is for a table as the `teacher`. Leave it out.")
    else:
        source = open_teacher(teacher, chosen)
        answers = Answers(renamed_labels(source.labels, label_map), np.empty((0, 0)), source.thresholds)
    if chosen.multi_label and not answers.thresholds:
        raise InputError("This teacher gives one label to a post. Leave out `multi_label`.")
    chosen, names = replace(chosen, multi_label=bool(answers.thresholds)), answers.labels
    if table is not None and not (method or chosen.start or chosen.encoder or unlabelled is not None):
        chosen = _student(chosen, answers)
    chosen.refuse_several_labels()
    chosen.refuse_without_effect(unlabelled is not None)
    held, given = (
        _rows(reader.further(each, chosen.multi_label, main=False), chosen) for each in (validation, labelled)
    )

    posts = posts.filter(readable(posts))
    posts = posts.filter(duplicate_keys(posts).is_first_distinct())
    if held is not None:
        posts = posts.filter(~repeats(posts, held["text"]))
        given = None if given is None else given.filter(~repeats(given["text"], held["text"]))
    shares = taught(source, posts, chosen) if source else mean_by_post(posts, answered, answers.probabilities)
    rows = np.random.default_rng(chosen.seed).permutation(np.flatnonzero(shares[:, 0] >= 0))
    if len(rows) < _FEWEST_POSTS:
        raise InputError(f"The teacher scored {len(rows)} distinct posts. Give at least {_FEWEST_POSTS}.")

    # The checkpoint is chosen by the teacher's answers: there are many, and they are what is being learned.
    count = min(max(round(len(rows) * chosen.validation_share), 1), _MOST_HELD_OUT)
    tested = min(count, len(rows) // 10, MOST_TESTED) * (held is None)
    whole = Labelled(posts, shares.argmax(axis=1), np.ones(len(posts), np.float32), shares)
    parts = np.split(rows, [count, count + tested])
    watched, test, train = map(whole.take, parts)
    apart = pl.concat([watched.texts, test.texts])
    if given is not None:
        given = given.filter(~repeats(given["text"], test.texts))
        train = Labelled.joined([train, labelled_rows(given, names)])
    extra = unseen(
        None if unlabelled is None else reader.texts(unlabelled), apart if held is None else held["text"]
    )
    heads = [Head(len(names), "any-of")] * chosen.multi_label
    job = Job(train, watched, names, chosen, extra, heads, test or None)
    if len(rows) < len(posts):
        job.say(f"Left out {len(posts) - len(rows):,} distinct posts for which the teacher has no answer.")
    job.say_split()
    fitted = fit_method(job)
    if held is not None:
        held, spared = without_test(held, names, 0.5, chosen.seed)
        return finish(fitted, replace(job, validation=labelled_rows(held, names), test=spared))
    if answers.thresholds:  # the teacher's own calls are what the student is measured against
        called = replace(whole, shares=(shares >= answers.thresholds).astype(np.float32))
        watched, test, _ = map(called.take, parts)
        job = replace(job, validation=watched, test=test)
    return finish(fitted, job, _as_taught(answers))

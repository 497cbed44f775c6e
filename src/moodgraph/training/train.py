"""Train a model from texts and labels."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from moodgraph.arrays import Floats, Ints
from moodgraph.errors import InputError, needs_extra

with needs_extra("train"):
    import torch

    from moodgraph.scoring.cascade import encode
    from moodgraph.scoring.folder.training_posts import hashed_posts
    from moodgraph.scoring.manifest import AnyOf, Manifest, OneOf, Preprocessing, Task, TrainingData
    from moodgraph.scoring.model import Model
    from moodgraph.scoring.results import default_task_name
    from moodgraph.stats.metrics import measure, measure_any_of
    from moodgraph.text.languages import claim_for
    from moodgraph.training.calibration import calibrate_any_of, calibrate_one_of
    from moodgraph.training.export import export
    from moodgraph.training.given import Reader
    from moodgraph.training.job import Fitted, Job, Labelled
    from moodgraph.training.methods.names import trainer
    from moodgraph.training.methods.tuning import tune
    from moodgraph.training.options import TrainOptions
    from moodgraph.training.prepare import prepare


def _route(options: TrainOptions) -> Callable[[Job], Fitted]:
    if options.start is not None:
        return tune
    if options.encoder is not None and options.method != "vgcn-bert":
        with needs_extra("train"):
            from moodgraph.training.methods.encoder import train_encoder
        return train_encoder
    return trainer(options.method)


def fit_method(job: Job) -> Fitted:
    """Run the job's method from its seed, leaving the caller's random numbers alone."""
    with torch.random.fork_rng(), torch.enable_grad():
        torch.manual_seed(job.options.seed)
        fitted = _route(job.options)(job)
    return replace(fitted, method=fitted.method or job.options.method)


def _languages(fitted: Fitted, job: Job, posts: pl.Series) -> dict[str, list[str]]:
    start = fitted.start and fitted.start.manifest
    if job.options.encoder is not None or (start and not start.languages):
        return {}  # there is no telling which languages an encoder has seen
    return claim_for(posts, start.languages if start else None)


def _calibrated(task: Task, logits: Floats, job: Job, counts: Ints) -> Task:
    held = job.validation
    if job.options.multi_label and held.shares is not None:
        return task.replace(calibration=calibrate_any_of(logits, held.shares))
    return task.replace(calibration=calibrate_one_of(logits, held.classes, job.options.prior, counts))


def _measured(task: Task, logits: Floats, held: Labelled) -> dict[str, Any]:
    probabilities, labels = task.probabilities(logits), list(task.labels)
    if isinstance(task.calibration, AnyOf) and held.shares is not None:
        called = probabilities >= task.calibration.thresholds
        return measure_any_of(held.shares >= 0.5, called, labels, probabilities)
    return measure(held.classes, probabilities, labels, held.coder_weights)


def finish(fitted: Fitted, job: Job, calibration: OneOf | None = None) -> Model:
    """Export, then calibrate and measure the very graph that will score."""
    options, train, held = job.options, job.train, job.validation
    example = encode(fitted.features, train.texts[:64], None if train.targets is None else train.targets[:64])
    files = fitted.features.files() | export(fitted.network, example)
    counts = np.bincount(train.classes, minlength=len(job.labels))
    if options.multi_label and train.shares is not None:
        counts = np.count_nonzero(train.shares, axis=0)
    posts = pl.concat([train.texts, held.texts])
    task = Task(
        name=default_task_name(job.labels), labels=tuple(job.labels), takes_target=train.targets is not None
    )
    manifest = Manifest(
        method=fitted.method or options.method,
        tasks=(task,),
        preprocessing=Preprocessing(kind=fitted.features.kind, settings=fitted.features.settings()),
        network=fitted.spec,
        languages=_languages(fitted, job, posts),
        seed=options.seed,
        settings=fitted.settings | {"balance": options.balance and not options.multi_label},
        data=TrainingData(counts=tuple(counts.tolist()), validation=len(held)),
        history=fitted.history,
        details=fitted.details,
    )
    logits = Model(manifest, files).logits(held.texts, targets=held.targets)
    task = task.replace(calibration=calibration) if calibration else _calibrated(task, logits, job, counts)
    files |= hashed_posts(posts, fitted.start.files if fitted.start else None)
    return Model(manifest.replace(tasks=(task,), metrics=_measured(task, logits, held)), files)


def _check_method(options: TrainOptions, with_targets: bool) -> None:
    _route(options)
    if options.multi_label and options.method == "mlp":
        raise InputError("mlp learns one label to a post. Give another `method`, or leave out `multi_label`.")
    if with_targets and options.method != "auto" and (options.method != "bert" or options.encoder is None):
        raise InputError("Only an encoder can read a target. Leave out `method`, or give `encoder` instead.")


def train(
    texts: Any,
    labels: Any = None,
    method: str = "auto",
    *,
    label_column: str | None = None,
    target_column: str | None = None,
    validation: Any = None,
    unlabelled: Any = None,
    label_map: Mapping[str, str] | None = None,
    **options: Any,
) -> Model:
    """Train, validate and calibrate a model.

    Give texts and their `labels`, or else a pandas or Polars table or a file's path, whose columns are found
    by name. With `target_column`, each label is toward that column's target, and the model will need targets.
    With `multi_label=True`, a label is a list, or a cell such as `anger;fear`.
    `validation` is such a table, or `(texts, labels)`; without it, a tenth of the posts is held out.
    `unlabelled` posts teach the word vectors. `options` are fields of `TrainOptions` and of `ReadOptions`.
    """
    reader, chosen = Reader.and_options(
        options | {"method": method},
        label_column=label_column,
        target_column=target_column,
        label_map=label_map,
    )
    _check_method(chosen, target_column is not None)
    chosen.refuse_without_effect(unlabelled is not None, validation is not None)
    if target_column is not None and unlabelled is not None:
        raise InputError("`unlabelled` has no effect with `target_column`. Leave it out.")
    given = reader.examples(texts, labels, chosen.multi_label)
    job = prepare(
        given.texts,
        given.labels,
        chosen,
        targets=given.targets,
        weights=given.weights,
        validation=reader.further(validation, chosen.multi_label),
        unlabelled=None if unlabelled is None else reader.texts(unlabelled),
        label_map=label_map,
    )
    del given
    return finish(fit_method(job), job)

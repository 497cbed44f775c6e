"""Train a model from texts and labels."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from moodgraph.errors import InputError, needs_extra

with needs_extra("train"):
    import torch

    from moodgraph.scoring.folder.training_posts import hashed_posts
    from moodgraph.scoring.manifest import AnyOf, Manifest, OneOf, Preprocessing, Task, TrainingData
    from moodgraph.scoring.model import Model
    from moodgraph.scoring.results import default_task_name
    from moodgraph.text.languages import claim_for
    from moodgraph.training.data.given import Reader
    from moodgraph.training.data.prepare import prepare
    from moodgraph.training.export import export
    from moodgraph.training.job import Fitted, Job
    from moodgraph.training.measuring import calibrated, label_counts, measured, thresholds_of
    from moodgraph.training.methods.names import trainer
    from moodgraph.training.methods.tuning import tune
    from moodgraph.training.options import TrainOptions

_EXAMPLES = 64  # posts, which set the range of an int8 layer's inputs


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


def finish(fitted: Fitted, job: Job, calibration: OneOf | AnyOf | None = None) -> Model:
    """Export, then calibrate and measure the very graph that will score, unless that is cross-validated."""
    options, crossed, held = job.options, fitted.cross_validated, job.validation
    train = crossed.posts if crossed else job.train
    some = train.take(np.arange(0, len(train), -(-len(train) // _EXAMPLES)))
    files = fitted.features.files() | export(fitted.network, some.encoded(fitted.features))
    counts = label_counts(train, job)
    posts = train.texts if crossed else pl.concat([part.texts for part in (train, held, job.test) if part])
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
        data=TrainingData(counts=tuple(counts.tolist())),
        history=fitted.history,
        details=fitted.details,
    )
    if crossed:
        calibration, metrics = crossed.calibration, crossed.metrics
        data = manifest.data.replace(tested=len(train), folds=crossed.folds)
    else:
        model, test = Model(manifest, files), job.test or held
        logits = model.logits(held.texts, targets=held.targets)
        calibration = calibration or calibrated(logits, held, job, counts)
        logits = logits if test is held else model.logits(test.texts, targets=test.targets)
        metrics = measured(calibration.probabilities(logits), thresholds_of(calibration), test, job)
        data = manifest.data.replace(validation=len(held), tested=len(job.test or ()))
    files |= hashed_posts(posts, fitted.start.files if fitted.start else None)
    tasks = (task.replace(calibration=calibration),)
    return Model(manifest.replace(tasks=tasks, data=data, metrics=metrics), files)


def _check_method(options: TrainOptions, with_targets: bool) -> None:
    _route(options)
    options.refuse_several_labels()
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
    The figures in the model's `manifest.metrics` come from posts that chose nothing: half of `validation`,
    another tenth or, where `auto` has few posts, nested cross-validation.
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
        with_test=True,
    )
    del given
    return finish(fit_method(job), job)

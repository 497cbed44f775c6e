"""Train a model from texts and labels."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from moodgraph.errors import needs_extra

with needs_extra("train"):
    import torch

    from moodgraph.scoring.manifest import PLAIN_ENGLISH, Manifest, OneOf, Preprocessing, Task, TrainingData
    from moodgraph.scoring.model import Model
    from moodgraph.scoring.results import default_task_name
    from moodgraph.scoring.training_posts import hashed_posts
    from moodgraph.stats.metrics import measure
    from moodgraph.text.languages import claim_for
    from moodgraph.training.calibration import calibrate_one_of
    from moodgraph.training.export import export
    from moodgraph.training.job import Fitted, Job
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
    if start and start.routes:  # its other languages were its members'
        return claim_for(posts, {"codes": [PLAIN_ENGLISH], "scripts": ["LATIN"]})
    return claim_for(posts, start.languages if start else None)


def finish(fitted: Fitted, job: Job, calibration: OneOf | None = None) -> Model:
    """Export, then calibrate and measure the very graph that will score."""
    files = fitted.features.files() | export(fitted.network, fitted.features.encode(job.train.texts[:64]))
    options, counts = job.options, np.bincount(job.train.classes, minlength=len(job.labels))
    task, held = Task(name=default_task_name(job.labels), labels=tuple(job.labels)), job.validation
    posts = pl.concat([job.train.texts, held.texts])
    manifest = Manifest(
        method=fitted.method or options.method,
        tasks=(task,),
        preprocessing=Preprocessing(kind=fitted.features.kind, settings=fitted.features.settings()),
        network=fitted.spec,
        languages=_languages(fitted, job, posts),
        seed=options.seed,
        settings=fitted.settings | {"balance": options.balance},
        data=TrainingData(counts=tuple(counts.tolist()), validation=len(held)),
        history=fitted.history,
        details=fitted.details,
    )
    logits = Model(manifest, files).logits(held.texts)
    task = task.replace(
        calibration=calibration or calibrate_one_of(logits, held.classes, options.prior, counts)
    )
    metrics = dict(measure(held.classes, task.probabilities(logits), job.labels))
    files |= hashed_posts(posts, fitted.start.files if fitted.start else None)
    return Model(manifest.replace(tasks=(task,), metrics=metrics), files)


def train(
    texts: Any,
    labels: Any,
    method: str = "auto",
    *,
    validation: tuple[Any, Any] | None = None,
    unlabelled: Any = None,
    label_map: Mapping[str, str] | None = None,
    **options: Any,
) -> Model:
    """Train, validate and calibrate. `options` are the fields of `TrainOptions`.

    `validation` is `(texts, labels)`; without it, a share of the posts is held out.
    `unlabelled` posts teach the word vectors.
    """
    chosen = TrainOptions(method, **options)
    _route(chosen)  # refuse an unknown method before any work
    job = prepare(texts, labels, chosen, validation=validation, unlabelled=unlabelled, label_map=label_map)
    return finish(fit_method(job), job)

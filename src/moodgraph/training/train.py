"""Train a model from texts and labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from moodgraph.errors import needs_extra

with needs_extra("train"):
    import torch

    from moodgraph.analysis.metrics import measure
    from moodgraph.scoring.model import Model
    from moodgraph.training.calibration import calibrate
    from moodgraph.training.export import export
    from moodgraph.training.job import Fitted, Job
    from moodgraph.training.methods import trainer
    from moodgraph.training.options import TrainOptions
    from moodgraph.training.prepare import prepare


def fit_method(job: Job) -> Fitted:
    """Run the job's method from its seed, leaving the caller's random numbers alone."""
    with torch.random.fork_rng(), torch.enable_grad():  # type: ignore[no-untyped-call]
        torch.manual_seed(job.options.seed)
        if job.options.encoder is not None and job.options.method != "vgcn-bert":
            from moodgraph.training.encoder import train_encoder

            return train_encoder(job)
        return trainer(job.options.method)(job)


def finish(fitted: Fitted, job: Job) -> Model:
    """Export, then calibrate and measure the very graph that will score."""
    files = fitted.features.files() | export(fitted.network, fitted.features.encode(job.train.texts[:64]))
    options, counts = job.options, np.bincount(job.train.classes, minlength=len(job.labels))
    manifest: dict[str, Any] = {
        "method": options.method,
        "labels": job.labels,
        "seed": options.seed,
        "preprocessing": {"kind": fitted.features.kind, "settings": fitted.features.settings()},
        "network": fitted.spec,
        "settings": fitted.settings | {"balance": options.balance},
        "data": {"counts": counts.tolist(), "validation": len(job.validation)},
        "history": fitted.history,
        "details": fitted.details,
    }
    model, held = Model(manifest, files), job.validation
    manifest["calibration"] = calibrate(model.logits(held.texts), held.classes, counts, options.prior)
    manifest["metrics"] = measure(held.classes, model.probabilities(held.texts), job.labels)
    return model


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
    job = prepare(texts, labels, chosen, validation=validation, unlabelled=unlabelled, label_map=label_map)
    return finish(fit_method(job), job)

"""`auto`: try the methods that suit the data's size, and keep the best on validation."""

from dataclasses import replace
from typing import Any

import numpy as np

from moodgraph.scoring.model import DEFAULT_MODEL, TARGET_MODEL, as_model
from moodgraph.stats.calibration import fit_temperature
from moodgraph.training.forward import network_logits
from moodgraph.training.job import Fitted, Job
from moodgraph.training.loop import validate
from moodgraph.training.methods.tuning import mostly_english
from moodgraph.training.train import fit_method

_FEWEST_FROM_SCRATCH = 10_000  # posts; below this, a network needs a start from elsewhere
_MOST_FOR_ENCODER = 20_000  # posts; about ten minutes on two cores
_ENCODER = "tuned accurate"
# Few posts rank close candidates by chance, so the encoder is passed over only for a loss that is lower by
# this over the root of their number: about two standard errors.
_HEAD_START = 1.3


def _has_encoder_for(job: Job) -> bool:
    model = as_model(TARGET_MODEL)
    multilingual = any(member.is_encoder for member in model.network.members.values())
    return multilingual or mostly_english(model, job.train.texts)


def _validated(fitted: Fitted, job: Job) -> dict[str, float]:
    held, encoded = job.validation, job.validation.encoded(fitted.features)
    if not job.options.multi_label or held.shares is None:
        return validate(fitted.network, encoded, held.classes)
    pairs = zip(network_logits(fitted.network, encoded).T, held.shares.T.astype(np.int64), strict=True)
    fits = (fit_temperature(np.outer(logits, [0, 1]), holds, True, True) for logits, holds in pairs)
    return {"validation_loss": float(np.mean([fit.loss for fit in fits]))}


def _candidates(job: Job) -> dict[str, dict[str, Any]]:
    tried: dict[str, dict[str, Any]] = {"tuned fast": {"start": DEFAULT_MODEL}}
    if len(job.train) <= _MOST_FOR_ENCODER and _has_encoder_for(job):
        tried[_ENCODER] = {"start": TARGET_MODEL}
    if len(job.train) >= _FEWEST_FROM_SCRATCH or job.unlabelled is not None:
        tried["cnn+dgcnn"] = {"method": "cnn+dgcnn"}
    return tried | {"logistic": {"method": "logistic"}}


def train_auto(job: Job) -> Fitted:
    """Candidates are ranked by calibrated, class-balanced loss: on few posts it is far steadier than F1."""
    if job.train.targets is not None:  # only an encoder can read one
        return fit_method(replace(job, options=replace(job.options, start=TARGET_MODEL)))
    results: dict[str, dict[str, float]] = {}
    head_start: float = _HEAD_START / len(job.validation) ** 0.5

    def rank(name: str) -> float:
        return results[name]["validation_loss"] - head_start * (name == _ENCODER)

    best: tuple[str, Fitted] | None = None
    for name, choices in _candidates(job).items():
        job.say(f"Trying {name}.")
        fitted = fit_method(replace(job, options=replace(job.options, **choices)))
        results[name] = _validated(fitted, job)
        if best is None or rank(name) < rank(best[0]):
            best = name, fitted
    assert best is not None
    losses = {name: figures["validation_loss"] for name, figures in results.items()}
    merit = (
        "it has the lowest loss"
        if losses[best[0]] == min(losses.values())
        else "it is usually the best, and no other has a clearly lower loss"
    )
    listed = ", ".join(f"{name} {loss:.3f}" for name, loss in losses.items())
    reason = f"Chose {best[0]}: {merit} on {len(job.validation):,} validation posts ({listed})."
    job.say(reason)
    return replace(best[1], details=best[1].details | {"choice": reason, "candidates": results})

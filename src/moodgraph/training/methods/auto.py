"""`auto`: cross-validate a probe on few posts; on more, keep the best of the methods that suit them."""

from dataclasses import replace
from typing import Any

import numpy as np

from moodgraph.scoring.model import DEFAULT_MODEL, TARGET_MODEL, as_model
from moodgraph.stats.calibration import fit_temperature
from moodgraph.training.forward import network_logits
from moodgraph.training.job import FEW_POSTS, Fitted, Job
from moodgraph.training.loop import validate
from moodgraph.training.methods.probe import train_probe
from moodgraph.training.methods.tuning import mostly_english, part_to_tune
from moodgraph.training.options import TrainOptions
from moodgraph.training.train import fit_method

_FEWEST_FROM_SCRATCH = 10_000  # posts; below this, a network needs a start from elsewhere
_MOST_FOR_ENCODER = 20_000  # posts; about ten minutes on two cores
_ENCODER = "tuned accurate"
# Few posts rank close candidates by chance, so the encoder is passed over only for a loss that is lower by
# this over the root of their number: about two standard errors.
_HEAD_START = 1.3


def _has_encoder_for(job: Job) -> bool:
    if len(job.train) > _MOST_FOR_ENCODER:
        return False
    model = as_model(TARGET_MODEL)
    multilingual = any(member.is_encoder for member in model.network.members.values())
    return multilingual or mostly_english(model, job.train.texts)


def _validated(fitted: Fitted, job: Job) -> dict[str, float]:
    held, encoded = job.validation, job.validation.encoded(fitted.features)
    if not job.options.multi_label or held.shares is None:
        return validate(fitted.network, encoded, held.classes)
    pairs = zip(
        network_logits(fitted.network, encoded).T, held.shares.T.round().astype(np.int64), strict=True
    )
    fits = (fit_temperature(np.outer(logits, [0, 1]), holds, True, True) for logits, holds in pairs)
    return {"validation_loss": float(np.mean([fit.loss for fit in fits]))}


def _candidates(job: Job, with_encoder: bool) -> dict[str, dict[str, Any]]:
    """The quickest first. Where an encoder loses, it is to the words themselves, and not to `fast`."""
    tried: dict[str, dict[str, Any]] = {"logistic": {"method": "logistic"}}
    if not with_encoder:
        tried["tuned fast"] = {"start": DEFAULT_MODEL}
    if len(job.train) >= _FEWEST_FROM_SCRATCH or job.unlabelled is not None:
        tried["cnn+dgcnn"] = {"method": "cnn+dgcnn"}
    return tried | ({_ENCODER: {"start": TARGET_MODEL}} if with_encoder else {})


def _probe(job: Job) -> Fitted | None:
    """Where posts are few, unless the user has given options that only tuning could use."""
    options, posts = job.options, job.whole or job.train
    steps = options.epochs, options.batch_size, options.learning_rate
    if any(steps) or options.validation_share != TrainOptions.validation_share:
        return None
    is_taught = posts.shares is not None and (posts.shares % 1).any()  # a probe learns no probabilities
    if job.whole is None and (len(posts) > FEW_POSTS or is_taught):
        return None
    if job.whole:
        job.say(f"Fitting a linear probe on all {len(posts):,} posts, which takes less than a minute.")
    else:
        job.say_split()
    fitted = train_probe(job, part_to_tune(as_model(TARGET_MODEL), posts.texts), posts)
    reason = (
        f"Chose a linear probe: {len(posts):,} posts are too few to tell whether tuning would do better. "
        "Cross-validation set the weights of the frozen encoder and of TF-IDF."
    )
    job.say(reason)
    crossed = (
        fitted.cross_validated if job.whole else None
    )  # the user's validation posts may be of another kind
    return replace(fitted, details={"choice": reason}, cross_validated=crossed)


def train_auto(job: Job) -> Fitted:
    """Candidates are ranked by calibrated, class-balanced loss: on few posts it is far steadier than F1."""
    with_encoder = _has_encoder_for(job)
    if with_encoder and job.train.targets is None and (probe := _probe(job)):
        return probe
    job.say_split()
    if job.train.targets is not None:  # only an encoder can read one
        return fit_method(replace(job, options=replace(job.options, start=TARGET_MODEL)))
    candidates = _candidates(job, with_encoder)
    job.say(f"The candidates are {', '.join(candidates)}.")
    results: dict[str, dict[str, float]] = {}
    head_start: float = _HEAD_START / len(job.validation) ** 0.5

    def rank(name: str) -> float:
        return results[name]["validation_loss"] - head_start * (name == _ENCODER)

    best: tuple[str, Fitted] | None = None
    for name, choices in candidates.items():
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

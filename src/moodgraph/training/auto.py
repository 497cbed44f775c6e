"""`auto`: try the methods that suit the data's size, and keep the best on validation."""

from dataclasses import replace
from typing import Any

from moodgraph.training.job import Fitted, Job
from moodgraph.training.loop import validate
from moodgraph.training.train import fit_method

_FEWEST_FROM_SCRATCH = 10_000  # posts; below this, a network needs a start from elsewhere


def _candidates(job: Job) -> dict[str, dict[str, Any]]:
    tried: dict[str, dict[str, Any]] = {"tuned fast": {"start": "fast"}}
    if len(job.train) >= _FEWEST_FROM_SCRATCH or job.unlabelled is not None:
        tried["cnn+dgcnn"] = {"method": "cnn+dgcnn"}
    return tried | {"logistic": {"method": "logistic"}}


def train_auto(job: Job) -> Fitted:
    """Candidates are ranked by calibrated, class-balanced loss: on few posts it is far steadier than F1."""
    results: dict[str, dict[str, float]] = {}
    best: tuple[str, Fitted] | None = None
    for name, choices in _candidates(job).items():
        job.say(f"Trying {name}.")
        fitted = fit_method(replace(job, options=replace(job.options, **choices)))
        results[name] = validate(
            fitted.network, fitted.features.encode(job.validation.texts), job.validation.classes
        )
        if best is None or results[name]["validation_loss"] < results[best[0]]["validation_loss"]:
            best = name, fitted
    assert best is not None
    losses = ", ".join(f"{name} {figures['validation_loss']:.3f}" for name, figures in results.items())
    reason = (
        f"Chose {best[0]}: it has the lowest loss on {len(job.validation):,} validation posts ({losses})."
    )
    job.say(reason)
    return replace(best[1], details=best[1].details | {"choice": reason, "candidates": results})

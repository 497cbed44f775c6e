"""Calibrate a model on held-out posts, and measure it on others."""

from typing import Any

import numpy as np

from moodgraph.arrays import Floats, Ints
from moodgraph.scoring.manifest import AnyOf, OneOf
from moodgraph.stats.metrics import measure, measure_any_of
from moodgraph.training.calibration import calibrate_any_of, calibrate_one_of
from moodgraph.training.job import Job, Labelled


def label_counts(posts: Labelled, job: Job) -> Ints:
    if job.options.multi_label and posts.shares is not None:
        counts: Ints = np.count_nonzero(posts.shares >= 0.5, axis=0)
        return counts
    return np.bincount(posts.classes, minlength=len(job.labels))


def calibrated(logits: Floats, held: Labelled, job: Job, counts: Ints) -> OneOf | AnyOf:
    """`counts` is the training posts of each label."""
    if job.options.multi_label and held.shares is not None:
        return calibrate_any_of(logits, held.shares)
    return calibrate_one_of(logits, held.classes, job.options.prior, counts)


def thresholds_of(calibration: OneOf | AnyOf) -> tuple[float, ...]:
    return calibration.thresholds if isinstance(calibration, AnyOf) else ()


def measured(probabilities: Floats, thresholds: Any, held: Labelled, job: Job) -> dict[str, Any]:
    """`thresholds`, for all posts or for each, count where a post may have several labels."""
    if job.options.multi_label and held.shares is not None:
        return measure_any_of(held.shares >= 0.5, probabilities >= thresholds, job.labels, probabilities)
    return measure(held.classes, probabilities, job.labels, held.coder_weights)

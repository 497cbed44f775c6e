"""Calibrate a task on held-out logits. Labels may be NaN where they are unknown."""

import numpy as np
from scipy.optimize import minimize

from moodgraph.arrays import Floats, Ints, softmax
from moodgraph.scoring.manifest import AnyOf, OneOf
from moodgraph.stats.calibration import Scaling, fit_temperature
from moodgraph.training.options import Prior

_SHARPNESS = 6.0  # of the smooth stand-in for "the largest probability wins"
_THRESHOLDS = np.arange(2, 99) / 100
_THRESHOLD_BLUR = 0.02


def fit_balanced(logits: Floats, classes: Ints) -> Scaling:
    """Temperature, bias and remaining loss, as if all classes were equally common."""
    return fit_temperature(logits, classes, balanced=True, with_bias=True)


def _macro_f1_bias(balanced: Floats, classes: Ints, log_rates: Floats, even: bool) -> Floats:
    """A search on hard predictions would chase single posts; this one is smooth and starts from theory."""
    truth = np.eye(width := len(log_rates))[classes]
    counts, start = truth.sum(axis=0), log_rates * (0 if even else 0.5)
    weights = 1 / counts[classes, None] if even else np.ones((len(truth), 1))

    def loss_and_gradient(bias: Floats) -> tuple[float, Floats]:
        called = softmax(_SHARPNESS * (balanced + bias))
        totals = ((called + truth) * weights).sum(axis=0) + 1e-12
        f1 = 2 * (called * truth * weights).sum(axis=0) / totals
        by_called = weights * (f1 - 2 * truth) / totals
        by_bias = _SHARPNESS * (called * (by_called - (by_called * called).sum(axis=1, keepdims=True))).sum(0)
        pull = 2 * (bias - start) / (1 + counts)
        return (pull @ (bias - start) - f1.sum()) / width, (by_bias + 2 * pull) / width

    best: Floats = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", tol=1e-10).x
    return best


def calibrate_one_of(
    logits: Floats, labels: Floats | Ints, prior: Prior = "macro-f1", counts: Ints | None = None
) -> OneOf:
    """`labels` holds class numbers, or a probability for each class. A row with any NaN is left out.

    `counts` is the training posts in each class; by default the rates are those of `labels`.
    """
    known = ~(np.isnan(labels).reshape(len(labels), -1).any(axis=1) | np.isnan(logits[:, 0]))
    logits = logits[known]
    classes = labels[known].argmax(axis=1) if labels.ndim == 2 else labels[known].astype(np.int64)
    temperature, bias, _ = fit_balanced(logits, classes)
    counts = np.maximum(np.bincount(classes, minlength=len(bias)) if counts is None else counts, 1)
    log_rates = np.log(counts / counts.sum())
    if prior == "observed":
        bias = bias + log_rates
    elif prior != "uniform":
        bias = bias + _macro_f1_bias(logits / temperature + bias, classes, log_rates, even=prior == "even")
    return OneOf(temperature=temperature, bias=tuple((bias - bias.mean()).tolist()), prior=prior)


def f1_thresholds(probabilities: Floats, labels: Floats) -> tuple[float, ...]:
    """For each label, the threshold with the best F1. Both arrays are [posts, labels]."""
    thresholds = []
    for column, given in zip(probabilities.T, labels.T, strict=True):
        known = ~np.isnan(given + column)
        holds = given[known] >= 0.5
        # A blurred threshold does not chase single posts, and settles in the middle of a gap.
        called = 0.5 + 0.5 * np.tanh((column[known] - _THRESHOLDS[:, None]) / _THRESHOLD_BLUR)
        f1 = 2 * (called @ holds) / (called.sum(axis=1) + holds.sum() + 1e-12)
        thresholds.append(float(_THRESHOLDS[np.argmax(f1 - 1e-4 * np.abs(_THRESHOLDS - 0.5))]))
    return tuple(thresholds)


def calibrate_any_of(logits: Floats, labels: Floats) -> AnyOf:
    """Platt's scaling for each label, and thresholds for F1. In `labels`, 0.5 and up holds."""
    slopes, biases = [], []
    for column, given in zip(logits.T, labels.T, strict=True):
        known = ~np.isnan(given + column)
        pair, holds = np.outer(column[known], [0, 1]), (given[known] >= 0.5).astype(np.int64)
        temperature, bias, _ = (
            fit_temperature(pair, holds, with_bias=True) if known.any() else (1, np.zeros(2), 0)
        )
        slopes.append(1 / temperature)
        biases.append(float(bias[1] - bias[0]))
    scaled = AnyOf(slopes=tuple(slopes), bias=tuple(biases), thresholds=())
    return scaled.replace(thresholds=f1_thresholds(scaled.probabilities(logits), labels))

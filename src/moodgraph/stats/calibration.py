"""Temperature scaling, as in "On Calibration of Modern Neural Networks", with a bias for each class."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from moodgraph.arrays import Floats, Ints


class Scaling(NamedTuple):
    """The probabilities are softmax(logits / temperature + bias)."""

    temperature: float
    bias: Floats
    loss: float  # what remains of it


def fit_temperature(
    logits: Floats, classes: Ints, balanced: bool = False, with_bias: bool = False
) -> Scaling:
    """Fit to held-out logits and their true classes; if `balanced`, as if all classes were equally common.

    Platt's smoothing and a mild pull to "no change" keep a few separable rows from claiming certainty.
    """
    scores, (rows, width) = logits.astype(np.float64), logits.shape
    weights = 1 / np.maximum(np.bincount(classes, minlength=width), 1) if balanced else np.ones(width)
    slack = 1 / (rows + 2)
    truth = (np.eye(width)[classes] * (1 - slack) + slack / width) * weights / weights[classes].sum()
    totals = truth.sum(axis=1, keepdims=True)

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        power, bias = point[0], point[1:]
        scaled = scores * np.exp(power)
        logs = log_softmax(scaled + bias, axis=1)
        errors = np.exp(logs) * totals - truth
        loss = (0.1 * power**2 + bias @ bias) / rows - np.vdot(truth, logs)
        by_bias = (errors.sum(axis=0) + 2 * bias / rows) * with_bias
        return loss, np.append(np.vdot(errors, scaled) + 0.2 * power / rows, by_bias)

    bounds = [(-20, 20), *[(None, None)] * width]
    best = minimize(loss_and_gradient, np.zeros(1 + width), jac=True, bounds=bounds, tol=1e-10)
    return Scaling(float(np.exp(-best.x[0])), best.x[1:], float(best.fun))

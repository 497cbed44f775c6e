"""A temperature and a bias per class, fitted on validation logits."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from moodgraph.arrays import Floats, Ints
from moodgraph.training.options import Prior

_SHARPNESS = 6.0  # of the smooth stand-in for "the largest probability wins"


def _minimise(loss: Callable[[Tensor], Tensor], start: Tensor) -> Tensor:
    point = start.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([point], max_iter=50, line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        optimiser.zero_grad()
        value = loss(point)
        torch.autograd.backward(value)
        return value

    optimiser.step(closure)  # type: ignore[no-untyped-call]
    return point.detach()


def fit_balanced(logits: Floats, classes: Ints) -> tuple[float, Tensor, float]:
    """Temperature, bias and remaining loss, as if all classes were equally common."""
    scores, truth = torch.tensor(logits, dtype=torch.float64), torch.tensor(classes, dtype=torch.int64)
    weights = 1 / truth.bincount(minlength=scores.shape[1]).clamp(min=1).double()

    def loss(point: Tensor) -> Tensor:
        # Platt's smoothing and a mild pull to "no change" keep a few separable posts from claiming certainty.
        fit = torch.nn.functional.cross_entropy(
            scores * point[0].exp() + point[1:], truth, weights, label_smoothing=1 / (len(truth) + 2)
        )
        return fit + (0.1 * point[0] ** 2 + point[1:].square().sum()) / len(truth)

    best = _minimise(loss, scores.new_zeros(1 + scores.shape[1]))
    return float((-best[0]).exp()), best[1:], float(loss(best))


def _macro_f1_bias(balanced: Tensor, classes: Ints, log_rates: Tensor, even: bool) -> Tensor:
    """A search on hard predictions would chase single posts; this one is smooth and starts from theory."""
    truth = torch.nn.functional.one_hot(torch.tensor(classes, dtype=torch.int64), len(log_rates)).double()
    counts, start = truth.sum(0), log_rates * (0 if even else 0.5)
    weights = truth @ (1 / counts.clamp(min=1))[:, None] if even else truth.new_ones(len(truth), 1)

    def loss(bias: Tensor) -> Tensor:
        called = (_SHARPNESS * (balanced + bias)).softmax(1)
        f1 = 2 * (called * truth * weights).sum(0) / ((called + truth) * weights).sum(0)
        return -f1.mean() + ((bias - start).square() / (1 + counts)).mean() * 2

    return _minimise(loss, start)


def calibrate(logits: Floats, classes: Ints, counts: Ints, prior: Prior) -> dict[str, Any]:
    """Probabilities are softmax(logits / temperature + bias). `counts` is the training posts per class."""
    temperature, bias, _ = fit_balanced(logits, classes)
    log_rates = torch.tensor(np.log(counts / counts.sum()))
    if prior == "observed":
        bias = bias + log_rates
    elif prior != "uniform":
        balanced = torch.tensor(logits).double() / temperature + bias
        bias = bias + _macro_f1_bias(balanced, classes, log_rates, even=prior == "even")
    return {"temperature": temperature, "bias": (bias - bias.mean()).tolist(), "prior": prior}

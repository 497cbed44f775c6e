"""Ridge regression onto the classes, for all folds in one pass over the data."""

from collections.abc import Sequence

import numpy as np

from moodgraph.accounts.methods.auto.views import View
from moodgraph.arrays import Floats, Ints


def ridge_scores(
    views: Sequence[View], rows: Ints, wanted: Floats, weights: Floats, steps: int = 10
) -> Floats:
    """Scores by account, fold and class, from the views joined side by side.

    The accounts `rows` are fitted to `wanted` (account, fold, class), with `weights` (account, fold) that
    are 0 where an account is held out. Conjugate gradients solve the dual, whose size is that of `rows`.
    """
    _, folds, classes = wanted.shape
    class_sizes = np.einsum("afc,af->fc", wanted, weights)
    balanced = weights * (wanted / np.maximum(class_sizes, 1e-6)).sum(axis=2) * weights.sum(axis=0) / classes
    # The scores of the classes sum to 0, so the last needs no fitting.
    root = np.sqrt(np.repeat(balanced, classes - 1, axis=1), dtype=np.float32)
    mass = root**2 / np.maximum((root**2).sum(axis=0), 1e-9)
    fitted = [view.take(rows) for view in views]

    def coefficients(dual: Floats) -> list[Floats]:
        weighted = root * dual
        centred = (weighted - mass * weighted.sum(axis=0)) / np.float32(len(views) ** 0.5)
        return [view.transposed_times(centred) for view in fitted]

    def predict(through: Sequence[View], by: list[Floats]) -> Floats:
        total = through[0].times(by[0])
        for view, part in zip(through[1:], by[1:], strict=True):
            total += view.times(part)
        return total

    residual = root * (wanted[:, :, :-1] - 1 / classes).reshape(len(rows), -1).astype(np.float32)
    dual, direction, error = np.zeros_like(residual), residual.copy(), (residual**2).sum(axis=0)
    for _ in range(steps):
        guess = predict(fitted, coefficients(direction))
        pull = root * (guess - (mass * guess).sum(axis=0)) + direction
        step = error / np.maximum((direction * pull).sum(axis=0), 1e-20)
        dual += step * direction
        residual -= step * pull
        error, before = (residual**2).sum(axis=0), error
        direction = residual + error / np.maximum(before, 1e-20) * direction

    scores = predict(views, coefficients(dual))
    scores = (scores - (mass * scores[rows]).sum(axis=0)).reshape(-1, folds, classes - 1)
    return np.concatenate([scores, -scores.sum(axis=2, keepdims=True)], axis=2)

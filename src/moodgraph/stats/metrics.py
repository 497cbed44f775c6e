"""How well predictions match labels. Classes are numbers here; `classes` is how many there are."""

from typing import Any

import numpy as np

from moodgraph.arrays import Floats, Ints

HEADLINE = ("accuracy", "macro_recall", "macro_f1")
_RESAMPLES = 1000


def confusion(truth: Ints, predicted: Ints, classes: int) -> Ints:
    """Counts, with the true class by row."""
    cells = truth.astype(np.int64) * classes + predicted
    return np.bincount(cells, minlength=classes * classes).reshape(classes, classes)


def per_class(matrix: Ints) -> dict[str, Floats]:
    """Precision, recall and F1 of one confusion matrix or a stack of them; 0 where undefined."""
    hits, actual, called = matrix.diagonal(0, -2, -1), matrix.sum(axis=-1), matrix.sum(axis=-2)
    return {
        "precision": hits / np.maximum(called, 1),
        "recall": hits / np.maximum(actual, 1),
        "f1": 2 * hits / np.maximum(actual + called, 1),
    }


def overall(matrix: Ints) -> dict[str, Any]:
    """Accuracy, and macro means over the classes that truly occur."""
    occurs = matrix.sum(axis=-1) > 0
    macro = {
        f"macro_{name}": figure.mean(axis=-1, where=occurs) for name, figure in per_class(matrix).items()
    }
    return {"accuracy": matrix.trace(0, -2, -1) / matrix.sum(axis=(-2, -1))} | macro


def intervals(matrix: Ints, seed: int = 0) -> dict[str, list[float]]:
    """95% bootstrap intervals. Resampling the matrix's cells equals resampling the posts, at any size."""
    random, cells = np.random.default_rng(seed), matrix.ravel() / matrix.sum()
    draws = [
        overall(random.multinomial(matrix.sum(), cells, _RESAMPLES // 20).reshape(-1, *matrix.shape))
        for _ in range(20)
    ]
    return {name: np.quantile([draw[name] for draw in draws], [0.025, 0.975]).tolist() for name in HEADLINE}


def reliability(truth: Ints, probabilities: Floats, bins: int = 15) -> list[dict[str, float]]:
    """Mean confidence against accuracy, in each occupied bin of equal width."""
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    number = np.minimum((confidence * bins).astype(int), bins - 1)
    sums = (np.bincount(number, weights, bins).tolist() for weights in (None, confidence, right))
    return [
        {"posts": posts, "confidence": sure / posts, "accuracy": hits / posts}
        for posts, sure, hits in zip(*sums, strict=True)
        if posts
    ]


def measure(truth: Ints, probabilities: Floats, labels: list[str]) -> dict[str, Any]:
    """Every figure, as JSON."""
    matrix = confusion(truth, probabilities.argmax(axis=1), len(labels))
    figures, bins = per_class(matrix), reliability(truth, probabilities)
    gaps = sum(entry["posts"] * abs(entry["confidence"] - entry["accuracy"]) for entry in bins)
    return {
        "posts": len(truth),
        **{name: float(figure) for name, figure in overall(matrix).items()},
        "calibration_error": gaps / len(truth),
        "intervals": intervals(matrix),
        "labels": labels,
        "per_class": {
            label: {name: float(figure[row]) for name, figure in figures.items()}
            | {"support": int(matrix[row].sum())}
            for row, label in enumerate(labels)
        },
        "confusion": matrix.tolist(),
        "reliability": bins,
    }

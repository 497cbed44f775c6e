"""How well predictions match labels. Classes are numbers here; `classes` is how many there are."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from moodgraph.arrays import Flags, Floats, Ints
from moodgraph.stats.intervals import Estimate, mean_interval, proportion_interval, ratio, two_sided_z

HEADLINE = ("accuracy", "macro_recall", "macro_f1")
_CLASS_BINS = 10
_SHOWS_EVERY_CLASS = 60  # fewer labels often miss a class of 5% by chance
_MOST_NAMED_CLASSES = 5


def confusion(truth: Ints, predicted: Ints, classes: int, weights: Floats | None = None) -> Any:
    """Counts, or summed weights, with the true class by row."""
    cells = truth.astype(np.int64) * classes + predicted
    return np.bincount(cells, weights, classes * classes).reshape(classes, classes)


def _rates(hits: Any, actual: Any, called: Any) -> dict[str, Floats]:
    """0 where undefined."""
    return {
        "precision": ratio(hits, called),
        "recall": ratio(hits, actual),
        "f1": ratio(2 * hits, actual + called),
    }


def _totals(matrix: Any) -> tuple[Any, Any, Any]:
    return matrix.diagonal(0, -2, -1), matrix.sum(axis=-1), matrix.sum(axis=-2)


def macro_rates(hits: Any, actual: Any, called: Any) -> dict[str, Any]:
    rates = _rates(hits, actual, called)
    return {f"macro_{name}": rate.mean(axis=-1, where=actual > 0) for name, rate in rates.items()}


def overall(matrix: Ints) -> dict[str, Any]:
    """Accuracy, and macro means over the classes that truly occur, of one confusion matrix or a stack."""
    return {"accuracy": matrix.trace(0, -2, -1) / matrix.sum(axis=(-2, -1))} | macro_rates(*_totals(matrix))


def _ends(part: float, whole: float) -> list[float]:
    return [float(end) for end in proportion_interval(ratio(part, whole), whole)[1:]]


def _f1_interval(hits: Any, actual: Any, called: Any) -> Estimate:
    """F1 rises with one proportion: the hits among the posts that have the class or are given it."""
    either = actual + called - hits
    return Estimate(*(2 * end / (1 + end) for end in proportion_interval(ratio(hits, either), either)))


def _macro_intervals(hits: Any, actual: Any, called: Any, inflation: float) -> dict[str, list[float]]:
    occurs = actual > 0

    def ends(each: Estimate, inflation: float) -> list[float]:
        seen = Estimate(*(part[occurs] for part in each))
        if occurs.all() or actual.sum() >= _SHOWS_EVERY_CLASS:
            return mean_interval(seen, inflation)
        unknown = seen.value.mean(), 0, 1
        every = Estimate(*(np.where(occurs, *pair) for pair in zip(each, unknown, strict=True)))
        lows, highs = zip(mean_interval(seen, inflation), mean_interval(every, inflation), strict=True)
        return [min(lows), max(highs)]

    return {
        "macro_recall": ends(proportion_interval(ratio(hits, actual), actual), 1),
        "macro_f1": ends(_f1_interval(hits, actual, called), inflation),
    }


def _shared_errors(matrix: Ints) -> float:
    """One error lowers the F1 of two classes. This is what that does to the variance of their mean."""
    smoothed = matrix + 1 / len(matrix) ** 2  # a sample without errors still has their pattern
    hits, actual, called = _totals(smoothed)
    f1, occurs = 2 * hits / (actual + called), matrix.sum(axis=1) > 0
    per_hit, per_error = (occurs * step / (actual + called) for step in (2 * (1 - f1), f1))
    errors = smoothed - np.diag(hits)
    apart = hits @ per_hit**2 + (actual + called - 2 * hits) @ per_error**2
    return float(1 + 2 * per_error @ errors @ per_error / apart) if apart else 1.0


def intervals(matrix: Ints) -> dict[str, list[float]]:
    """95% intervals of the headline figures."""
    macro = _macro_intervals(*_totals(matrix), _shared_errors(matrix))
    return {"accuracy": _ends(matrix.trace(), matrix.sum())} | macro


def _binned(probability: Floats, happened: Flags, weights: Floats, bins: int) -> tuple[Any, ...]:
    """For each occupied bin of equal width: its posts, mean probability, and how often that came true."""
    number = np.minimum((probability * bins).astype(int), bins - 1)
    posts, expected, seen = (np.bincount(number, weights * each, bins) for each in (1, probability, happened))
    return posts[posts > 0], *(total[posts > 0] / posts[posts > 0] for total in (expected, seen))


def _records(**columns: Floats) -> list[dict[str, float]]:
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _class_calibration(
    truth: Flags, probabilities: Floats, labels: list[str], weights: Floats
) -> dict[str, Any]:
    """Each class on its own, since errors in opposite directions cancel when classes are pooled."""
    means, shares = (weights @ each / weights.sum() for each in (probabilities, truth))
    plausible = proportion_interval(shares, weights.sum(), two_sided_z(0.05 / len(labels)))
    biases = np.select([means > plausible.high, means < plausible.low], ["too high", "too low"], "")
    found = {}
    for place, label in enumerate(labels):
        posts, expected, seen = _binned(probabilities[:, place], truth[:, place], weights, _CLASS_BINS)
        _, low, high = proportion_interval(seen, posts)
        found[label] = {
            "mean_probability": float(means[place]),
            "share": float(shares[place]),
            "error": float(posts @ abs(expected - seen) / posts.sum()),
            "bias": str(biases[place]) or None,
            "bins": _records(posts=posts.round(2), probability=expected, share=seen, low=low, high=high),
        }
    return found


def calibration_in_words(figures: Mapping[str, Any]) -> str:
    """What `figures["calibration"]` shows."""
    gaps = {
        label: row["mean_probability"] - row["share"]
        for label, row in figures["calibration"].items()
        if row["bias"]
    }
    if not gaps:
        return "Each label's mean probability agrees with its share, as far as these posts show."
    worst = sorted(gaps, key=lambda label: -abs(gaps[label]))[:_MOST_NAMED_CLASSES]
    faults = [
        f"{100 * abs(gaps[label]):.0f} points {figures['calibration'][label]['bias']} for {label}"
        for label in worst
    ]
    return f"On average, the probabilities are {'; '.join(faults)}."


def _per_class(labels: list[str], rates: Mapping[str, Floats], support: Ints) -> dict[str, Any]:
    return dict(zip(labels, _records(**rates, support=support), strict=True))  # type: ignore[arg-type]


def measure_predictions(
    truth: Ints, predicted: Ints, labels: list[str], weights: Floats | None = None
) -> dict[str, Any]:
    """The figures that need no probabilities. `weights` add up to the effective number of posts."""
    counts, matrix = (confusion(truth, predicted, len(labels), each) for each in (None, weights))
    return {
        "posts": len(truth),
        **{name: float(figure) for name, figure in overall(matrix).items()},
        "intervals": intervals(matrix),
        "labels": labels,
        "per_class": _per_class(labels, _rates(*_totals(matrix)), counts.sum(axis=1)),
        "confusion": counts.tolist(),
    }


def measure(
    truth: Ints, probabilities: Floats, labels: list[str], weights: Floats | None = None
) -> dict[str, Any]:
    """Every figure of a task with one label to a post, as JSON."""
    predicted, worth = probabilities.argmax(axis=1), np.ones(len(truth)) if weights is None else weights
    posts, confidence, accuracy = _binned(probabilities.max(axis=1), predicted == truth, worth, 15)
    flags = truth[:, None] == np.arange(len(labels))
    return measure_predictions(truth, predicted, labels, weights) | {
        "calibration_error": float(posts @ abs(confidence - accuracy) / posts.sum()),
        "reliability": _records(posts=posts.round(2), confidence=confidence, accuracy=accuracy),
        "calibration": _class_calibration(flags, probabilities, labels, worth),
    }


def _inflation(influence: Floats, weights: Floats) -> float:
    """From [posts, labels]: the variance of the sum over labels, against that if they were independent."""
    centred = influence - weights @ influence / weights.sum()
    apart = (weights @ centred**2).sum()
    return max(float(weights @ centred.sum(axis=1) ** 2 / apart), 1.0) if apart > 1e-12 else 1.0


def measure_any_of(
    truth: Flags,
    predicted: Flags,
    labels: list[str],
    probabilities: Floats | None = None,
    weights: Floats | None = None,
) -> dict[str, Any]:
    """The figures of a task with any number of labels to a post, from arrays of [posts, labels].

    `accuracy` is the share of posts whose labels are all right.
    """
    worth = np.ones(len(truth)) if weights is None else weights
    both, named = truth & predicted, truth.astype(int) + predicted
    actual, called = worth @ truth, worth @ predicted
    totals = worth @ both, actual, called
    rates, exact = _rates(*totals), worth @ (truth == predicted).all(axis=1)
    micro = float(_rates(*map(np.sum, totals))["f1"])
    ends = {"accuracy": _ends(exact, worth.sum())}
    if actual.any():
        macro = {name: float(figure) for name, figure in macro_rates(*totals).items()}
        influence = ratio(2 * both - rates["f1"] * named, actual + called)[:, actual > 0]
        ends |= _macro_intervals(*totals, _inflation(influence, worth))
    else:
        macro = {f"macro_{name}": 0.0 for name in rates}
        ends |= {"macro_recall": [0.0, 1.0], "macro_f1": [0.0, 1.0]}
    inflation = _inflation(2 * both - micro * named, worth)
    ends["micro_f1"] = [float(end) for end in _f1_interval(*(each.sum() / inflation for each in totals))[1:]]
    figures = {
        "posts": len(truth),
        "accuracy": float(exact / worth.sum()),
        **macro,
        "micro_f1": micro,
        "intervals": ends,
        "labels": labels,
        "per_class": _per_class(labels, rates, truth.sum(axis=0)),
    }
    if probabilities is not None:
        figures["calibration"] = each = _class_calibration(truth, probabilities, labels, worth)
        figures["calibration_error"] = float(np.mean([row["error"] for row in each.values()]))
    return figures

"""Charts of how a model learnt and how well it does."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

from moodgraph.analysis.palette import BLUE, DIVERGING, GREY, INK, VERMILION, colours
from moodgraph.report.specs import TIP, Spec, amount, chart, isolated, layer, literal, named

LOSSES = {"loss": ("training", BLUE), "validation_loss": ("validation", VERMILION)}
SCORES = {"accuracy": ("accuracy", BLUE), "macro_f1": ("macro F1", VERMILION)}
_MOST_NUMBERED_CLASSES = 10
_MOST_DRAWN_CLASSES = 6


def _known(value: Any) -> bool:
    return value is not None and math.isfinite(value)


def learning_curves(
    history: Sequence[Mapping[str, Any]], curves: Mapping[str, tuple[str, str]], number_format: str
) -> Spec | None:
    """A method that trains in stages starts its epochs again; each stage gets lines of its own."""
    epochs = [check.get("epoch", place + 1) for place, check in enumerate(history)]
    stages = [0, *accumulate(int(later <= earlier) for earlier, later in pairwise(epochs))]
    rows = [
        {"epoch": epoch, "stage": stage, "value": check[key], "colour": colour}
        | {"tip": f"Epoch {epoch:.3g}, {title}: {check[key]:.3f}"}
        for check, epoch, stage in zip(history, epochs, stages, strict=False)
        for key, (title, colour) in curves.items()
        if _known(check.get(key))
    ]
    encoding = {
        "x": amount("epoch", "Epoch", tickMinStep=1, format="~g"),
        "y": amount("value", format=number_format) | {"scale": {"zero": False}},
        "color": literal("colour"),
    }
    lines = layer("line", encoding | {"detail": {"field": "stage"}})
    return chart(rows, 220, lines, layer("circle", encoding | {"tooltip": TIP}, opacity=1)) if rows else None


def confusion_matrix(labels: Sequence[str], matrix: Sequence[Sequence[int]]) -> Spec:
    rows = [
        {"row": row, "column": column, "share": count / max(sum(counts), 1), "text": f"{count:,}"}
        | {"tip": f"Labelled {isolated(labels[row])}, predicted {isolated(labels[column])}: {count:,}"}
        for row, counts in enumerate(matrix)
        for column, count in enumerate(counts)
        if count or row == column or len(labels) <= _MOST_NUMBERED_CLASSES
    ]
    place = {
        "x": named("column", "Predicted", labelAngle=-35 * (len(labels) > 3)),
        "y": named("row", "Label"),
    }
    scale = {"domain": [0, 1], "range": ["#f3f7fa", BLUE], "interpolate": "rgb"}
    shade = {"field": "share", "type": "quantitative", "legend": None, "scale": scale}
    layers = [layer("rect", place | {"color": shade, "tooltip": TIP}, stroke="white")]
    if len(labels) <= _MOST_NUMBERED_CLASSES:
        ink = {"condition": {"test": "datum.share > 0.7", "value": "white"}, "value": INK}
        layers.append(layer("text", place | {"text": {"field": "text"}, "color": ink}))
    return chart(rows, max(220, 16 * len(labels)), *layers, names=labels)


def class_colours(calibration: Mapping[str, Any]) -> dict[str, str]:
    """Of many classes, those whose probabilities are furthest off are drawn."""
    worst = sorted(calibration, key=lambda label: -calibration[label]["error"])[:_MOST_DRAWN_CLASSES]
    labels = [label for label in calibration if label in worst]
    return colours(labels)


def reliability_diagram(calibration: Mapping[str, Any]) -> Spec:
    """A line for each class, since errors in opposite directions cancel when classes are pooled."""
    tip = "{posts:,.0f} posts with a probability of {probability:.0%}, of which {share:.0%} have the label"
    rows = [
        {**entry, "line": line, "colour": colour, "tip": f"{isolated(label)}: {tip.format(**entry)}"}
        for line, (label, colour) in enumerate(class_colours(calibration).items())
        for entry in calibration[label]["bins"]
    ]
    place = {
        "x": amount("probability", "Probability of the label", [0, 1], format=".0%"),
        "y": amount("share", "Posts that have it", [0, 1], format=".0%"),
    }
    own = place | {"color": literal("colour")}
    ideal = {"data": {"values": [{"probability": end, "share": end} for end in (0, 1)]}}
    size = {"field": "posts", "type": "quantitative", "legend": None, "scale": {"range": [10, 300]}}
    return chart(
        rows,
        220,
        layer("line", place, color=GREY, strokeDash=[4, 4], strokeWidth=1) | ideal,
        layer("line", own | {"detail": {"field": "line"}}, strokeWidth=1),
        layer("circle", own | {"size": size, "tooltip": TIP}, opacity=0.85),
    )


def explained_variance(shares: Sequence[float]) -> Spec:
    rows = [
        {"components": place + 1, "total": total, "tip": f"{place + 1} components: {total:.1%}"}
        for place, total in enumerate(accumulate(shares))
    ]
    encoding = {
        "x": amount("components", "Components", tickMinStep=1),
        "y": amount("total", "Variance explained", format=".0%"),
        "tooltip": TIP,
    }
    return chart(rows, 220, layer("area", encoding, color=BLUE, opacity=0.15, line={"color": BLUE}))


def correlations(names: Sequence[str], matrix: Sequence[Sequence[float | None]]) -> Spec:
    rows = [
        {"row": row, "column": column, "r": round(value or 0, 3)}
        for row, values in enumerate(matrix)
        for column, value in enumerate(values)
        if _known(value)
    ]
    small: Spec = {"labelFontSize": 10, "labelOverlap": True}
    shade = {
        "field": "r",
        "type": "quantitative",
        "scale": {"domain": [-1, 0, 1], "range": DIVERGING, "interpolate": "rgb"},
        "legend": {"title": None, "orient": "bottom"},
    }
    encoding = {"x": named("column", **small), "y": named("row", **small), "color": shade, "tooltip": TIP}
    tip = "names[datum.row] + ' and ' + names[datum.column] + ': ' + datum.r"
    spec = chart(rows, min(13 * len(names) + 60, 460), layer("rect", encoding), names=names)
    return spec | {"transform": [{"calculate": tip, "as": "tip"}]}


def comparison(metrics: Mapping[str, Mapping[str, Any]]) -> Spec:
    """Macro F1 of each model, with its interval."""
    rows = []
    for row, figures in enumerate(metrics.values()):
        low, high = figures.get("intervals", {}).get("macro_f1", [None, None])
        value = figures["macro_f1"]
        rows.append({"row": row, "value": value, "low": low, "high": high, "tip": f"{value:.1%}"})
    y = named("row")
    x = amount("value", "Macro F1", format=".1~%") | {"scale": {"zero": False}}
    return chart(
        rows,
        28 * len(rows),
        layer(
            "rule", {"y": y, "x": x | {"field": "low"}, "x2": {"field": "high"}}, color=BLUE, strokeWidth=2
        ),
        layer("circle", {"y": y, "x": x, "tooltip": TIP}, color=BLUE, size=90, opacity=1),
        names=list(metrics),
    )

"""The page of pictures that `train`, `evaluate` and `compare` write on request."""

from collections.abc import Iterable, Mapping
from typing import Any

from moodgraph.io.files import PathLike
from moodgraph.report import training_charts as charts
from moodgraph.report.page import write_page
from moodgraph.stats.metrics import calibration_in_words


def _pictures(model: Mapping[str, Any]) -> dict[str, Any]:
    metrics, history, details = model["metrics"], model.get("history") or [], model.get("details") or {}
    pictures = {
        "losses": charts.learning_curves(history, charts.LOSSES, ".2f"),
        "scores": charts.learning_curves(history, charts.SCORES, ".1~%"),
    }
    if "confusion" in metrics:
        pictures["confusion"] = charts.confusion_matrix(metrics["labels"], metrics["confusion"])
    if metrics.get("calibration"):
        pictures["reliability"] = charts.reliability_diagram(metrics["calibration"])
    if details.get("explained_variance"):
        pictures["variance"] = charts.explained_variance(details["explained_variance"])
    for stage in "before", "after":
        if found := details.get(f"correlations_{stage}"):
            pictures[stage] = charts.correlations(found["names"], found["matrix"])
    return {name: spec for name, spec in pictures.items() if spec}


def write_training_page(
    path: PathLike, models: Mapping[str, Mapping[str, Any]], inputs: Iterable[PathLike] = ()
) -> None:
    """`models` maps a name to its `metrics` and, if it has them, `history` and `details`.

    The page is never written over one of `inputs`.
    """
    metrics = {name: model["metrics"] for name, model in models.items()}
    write_page(
        path,
        list(inputs),
        "training.html",
        metrics=metrics,
        pictures={name: _pictures(model) for name, model in models.items()},
        comparison=charts.comparison(metrics) if len(models) > 1 else None,
        calibration={
            name: {
                "words": calibration_in_words(figures),
                "key": charts.class_colours(figures["calibration"]),
            }
            for name, figures in metrics.items()
            if figures.get("calibration")
        },
        keys={"losses": dict(charts.LOSSES.values()), "scores": dict(charts.SCORES.values())},
    )

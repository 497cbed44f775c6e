"""Run a method on a dataset: calibrated probabilities, the table of accounts, and the summary."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from moodgraph.accounts.data.dataset import Dataset, Target
from moodgraph.accounts.data.seeds import RELIABILITY
from moodgraph.accounts.evaluation import quality
from moodgraph.accounts.methods.base import Labelled, held_out_logits
from moodgraph.accounts.methods.registry import prepare
from moodgraph.accounts.settings import Settings
from moodgraph.arrays import Floats, softmax
from moodgraph.display import Figures
from moodgraph.stats.calibration import fit_temperature

FOLDS = 5


@dataclass(frozen=True)
class Prediction:
    """One target's result. `estimate` is None where the labels are too few to hold any out."""

    target: Target
    probabilities: Floats
    estimate: dict[str, Any] | None
    relation_weights: dict[str, float]


def _with_given(probabilities: Floats, given: Labelled, weak: bool) -> None:
    """A given label is the answer. A weak one is evidence, weighed against what the method thinks."""
    labels = given.one_hot()
    if weak:
        labels = probabilities[given.rows] * np.where(
            labels, RELIABILITY, (1 - RELIABILITY) / (given.classes - 1)
        )
    probabilities[given.rows] = labels / labels.sum(axis=1, keepdims=True)


def predict(dataset: Dataset, method: str, settings: Settings) -> list[Prediction]:
    learner, predictions = prepare(method, dataset.graph, settings), []
    for target in dataset.targets:
        known, estimate = target.known, None
        fit = learner(known)
        logits = fit.logits.astype(np.float64)
        if np.count_nonzero(known.counts() > 1) > 1:
            held_out = fit.held_out
            if held_out is None:
                held_out = held_out_logits(learner, known, FOLDS, settings.seed)
            temperature = fit_temperature(held_out, known.truth).temperature
            logits[known.rows] = held_out
            logits /= temperature
            estimate = quality(target, softmax(held_out / temperature))
        else:
            # Nothing shows how often the method is right, so it may not sound sure.
            logits[known.rows] = 0
            logits /= np.maximum(np.ptp(logits, axis=1, keepdims=True), 1)
        probabilities = softmax(logits)
        _with_given(probabilities, target.given, dataset.weak)
        total = sum(fit.relation_weights.values())
        weights = {name: weight / total for name, weight in fit.relation_weights.items()}
        predictions.append(Prediction(target, probabilities, estimate, weights))
    return predictions


def accounts_table(dataset: Dataset, predictions: list[Prediction], everyone: bool = False) -> pl.DataFrame:
    """A row for each target and account that has posts or a label; with `everyone`, those in edges too."""
    graph, parts = dataset.graph, []
    count = graph.size if everyone else graph.subjects
    for prediction in predictions:
        target, probabilities = prediction.target, prediction.probabilities[:count].round(6)
        classes = pl.Series([*target.classes, None], dtype=pl.String)
        given = np.full(count, -1)
        given[target.given.rows] = target.given.truth
        part = pl.DataFrame(
            {
                "account": dataset.names.head(count),
                "target": pl.repeat(target.name, count, dtype=pl.String, eager=True),
                "prediction": classes.gather(probabilities.argmax(axis=1)),
                "confidence": probabilities.max(axis=1),
                **{
                    f"p_{label}": column
                    for label, column in zip(target.classes, probabilities.T, strict=True)
                },
                "given_label": classes.gather(given),
                "posts": graph.posts[:count].astype(np.int64),
                "neighbours": graph.neighbours[:count].astype(np.int64),
            }
        )
        # By the name that is shown, since the order of the real names would give pseudonyms away.
        parts.append(part.sort("account") if dataset.pseudonymised else part)
    last = ["given_label", "posts", "neighbours"]
    table = pl.concat(parts, how="diagonal")
    return table[[*(name for name in table.columns if name not in last), *last]]


def summary(dataset: Dataset, predictions: list[Prediction], method: str) -> Figures:
    graph = dataset.graph
    figures = {
        "method": method,
        "accounts": graph.subjects,
        "posts": len(graph.authors),
        "edges": {name: int(edges.nnz) for name, edges in graph.relations.items()},
        "weak_labels": dataset.weak,
        "targets": [
            {
                "target": prediction.target.name,
                "labelled": dict(
                    zip(prediction.target.classes, prediction.target.known.counts().tolist(), strict=True)
                ),
                "relation_weights": prediction.relation_weights,
                "cross_validated": prediction.estimate,
            }
            for prediction in predictions
        ],
    }
    return Figures(figures)

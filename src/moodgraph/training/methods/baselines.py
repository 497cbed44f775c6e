"""The baselines that can be saved: scikit-learn fits them on TF-IDF, and a network takes the weights."""

import warnings
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from moodgraph.arrays import Floats
from moodgraph.features.term_weights import idf_weights
from moodgraph.nets.build import Spec, build, spec
from moodgraph.nets.term_nets import TermLinear, TermMlp
from moodgraph.progress import progress_bar
from moodgraph.settings import Count, Positive
from moodgraph.training.job import Fitted, Job, balancing_weights
from moodgraph.training.loop import Schedule, validate
from moodgraph.training.methods.term_settings import TermSettings, fit_terms

_MOST_BYTES_WITH_LETTERS = 8_000_000  # groups of letters make the matrix eight times as large


@dataclass(frozen=True)
class LinearSettings(TermSettings):
    terms: Count = 500_000
    c: Positive = 1.0  # the inverse of the penalty on large weights


@dataclass(frozen=True)
class MlpSettings(TermSettings):
    terms: Count = 10_000
    hidden: Count = 100


def _per_class(weights: Floats) -> Floats:
    """For two classes, scikit-learn keeps only the difference of their logits."""
    return np.concatenate([-weights / 2, weights / 2]) if len(weights) == 1 else weights


def _network(description: Spec, weights: dict[str, Floats]) -> torch.nn.Module:
    network = build(description)
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    return network.eval()


def _one_label(estimator: Any, matrix: Any, holds: Floats) -> tuple[Floats, Floats]:
    if holds.min() == holds.max():
        return np.zeros((1, matrix.shape[1])), np.zeros(1)
    estimator.fit(matrix, holds, sample_weight=balancing_weights(holds.astype(np.int64)))
    return estimator.coef_, estimator.intercept_


def _train_linear(job: Job) -> Fitted:
    svm = job.options.method == "svm"
    letters = 5 if job.train.texts.str.len_bytes().sum() <= _MOST_BYTES_WITH_LETTERS else 0
    settings = job.options.method_settings(LinearSettings(letters=letters, c=0.1 if svm else 1.0))
    features, encoded = fit_terms(job, settings, idf_weights)
    estimator = (
        LinearSVC(C=settings.c, dual=True, tol=0.01, random_state=job.options.seed)
        if svm
        else LogisticRegression(C=settings.c, solver="newton-cg", tol=min(1e-4, 10 / len(job.train)))
    )
    with progress_bar(f"Training {job.options.method}", job.options.verbose), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # its advice is about options that users lack
        if job.options.multi_label and job.train.shares is not None:
            matrix = encoded.sparse()
            fits = [_one_label(clone(estimator), matrix, holds) for holds in job.train.shares.T.round()]
            slopes, intercepts = map(np.concatenate, zip(*fits, strict=True))
        else:
            estimator.fit(encoded.sparse(), job.train.classes, sample_weight=job.train.weights)
            slopes, intercepts = _per_class(estimator.coef_), _per_class(estimator.intercept_)
    description = spec(TermLinear, terms=encoded.width, classes=len(job.labels))
    weights = {"first.table.weight": slopes.T, "first.bias": intercepts}
    return Fitted(features, _network(description, weights), description, asdict(settings))


def _train_mlp(job: Job) -> Fitted:
    settings = job.options.method_settings(MlpSettings())
    features, encoded = fit_terms(job, settings, idf_weights)
    matrix, held, posts = encoded.sparse(), features.encode(job.validation.texts), len(job.train)
    schedule = Schedule(
        epochs=int(np.clip(round(2000 / posts**0.5), 2, 30)),
        batch_size=int(np.clip(posts // 30, 8, 1024)),
        learning_rate=2e-3,
        patience=3,
    ).overridden(job.options)
    estimator = MLPClassifier(
        [settings.hidden],
        batch_size=min(schedule.batch_size, posts),
        learning_rate_init=schedule.learning_rate,
        random_state=np.random.RandomState(job.options.seed),  # a plain seed would repeat one shuffle
    )
    description = spec(TermMlp, terms=encoded.width, hidden=settings.hidden, classes=len(job.labels))
    history: list[dict[str, float]] = []
    best: dict[str, Any] = {"validation_loss": np.inf}
    with progress_bar("Training mlp", job.options.verbose) as show:
        for epoch in range(1, schedule.epochs + 1):
            estimator.partial_fit(
                matrix, job.train.classes, sample_weight=job.train.weights, classes=range(len(job.labels))
            )
            weights = {
                "first.table.weight": estimator.coefs_[0],
                "first.bias": estimator.intercepts_[0],
                "logits.weight": _per_class(estimator.coefs_[1].T),
                "logits.bias": _per_class(estimator.intercepts_[1]),
            }
            network = _network(description, weights)
            figures = validate(network, held, job.validation.classes)
            history.append({"epoch": epoch, "loss": float(estimator.loss_)} | figures)
            show(epoch / schedule.epochs, f"epoch {epoch} of {schedule.epochs}")
            if figures["validation_loss"] < best["validation_loss"]:
                best = history[-1] | {"network": network}
            elif epoch - best["epoch"] >= schedule.patience:
                break
    used = {name: getattr(schedule, name) for name in ("epochs", "batch_size", "learning_rate", "patience")}
    return Fitted(features, best["network"], description, asdict(settings) | used, history)


def train_baseline(job: Job) -> Fitted:
    return _train_mlp(job) if job.options.method == "mlp" else _train_linear(job)

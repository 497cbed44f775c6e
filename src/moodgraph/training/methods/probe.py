"""A linear probe: one linear layer on a frozen encoder's last state and on TF-IDF."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn

from moodgraph.arrays import Flags, Floats, Ints
from moodgraph.features.kinds import Features
from moodgraph.features.probe import ProbeFeatures
from moodgraph.features.term_counts import TermRules
from moodgraph.features.term_weights import idf_weights
from moodgraph.features.terms import TermFeatures
from moodgraph.nets.build import spec
from moodgraph.nets.term_nets import WithTerms
from moodgraph.scoring.model import Model
from moodgraph.stats.ridge import fit_ridge
from moodgraph.text.normalise import duplicate_keys
from moodgraph.training.export import restore_network
from moodgraph.training.forward import network_logits
from moodgraph.training.job import FEW_POSTS, CrossValidated, Fitted, Job, Labelled
from moodgraph.training.measuring import calibrated, label_counts, measured, thresholds_of

# How much weight goes to the encoder's state, its post vector, its own logits, and the terms.
_MIXES = (1, 1, 1, 1), (1, 1, 0.1, 1), (1, 1, 0.3, 4), (1, 1, 0.3, 0.5), (0.3, 0.3, 1, 1), (0.1, 0.1, 0.1, 4)
_AS_LOGITS = 5.0  # about what calibration would make of answers that were fitted to ones and zeros
_FOLDS = 10
_TERMS = TermRules("english", ngrams=2, letters=5)
_MOST_TERMS = 100_000
_MOST_UNLABELLED = 20_000


class _Distinct(NamedTuple):
    """Copies of a post are one row, so that none can vouch for another."""

    posts: Labelled  # the first copy of each
    numbers: Ints  # for each copy
    targets: Floats
    weights: Floats

    @classmethod
    def of(cls, posts: Labelled, labels: int) -> "_Distinct":
        keys = duplicate_keys(posts.texts)
        keys = keys if posts.targets is None else keys + "\0" + posts.targets
        _, first, numbers = np.unique(keys.rank("dense").to_numpy(), return_index=True, return_inverse=True)
        given = np.eye(labels)[posts.classes] if posts.shares is None else posts.shares
        weights, sums = np.bincount(numbers, posts.weights), np.zeros((len(first), labels))
        np.add.at(sums, numbers, given * posts.weights[:, None])
        targets = sums / weights[:, None] - sums.sum(axis=0) / weights.sum()
        return cls(posts.take(first), numbers, _AS_LOGITS * targets, weights / weights.mean())

    def folds(self, seed: int) -> list[Flags]:
        """Each class is dealt out in turn."""
        order = np.lexsort((np.random.default_rng(seed).random(len(self.posts)), self.posts.classes))
        numbers = order.argsort() % _FOLDS
        return [numbers == fold for fold in np.unique(numbers)]


class _States:
    """What a network's last layer is given. Its vector and its logits are linear views of that."""

    def __init__(self, network: nn.Module, features: Features, posts: Labelled) -> None:
        layer = network.get_submodule("logits")
        network.logits = nn.Identity()
        states = network_logits(network, posts.encoded(features)).astype(np.float64)
        network.logits = layer
        self._mean = states.mean(axis=0)
        self._centred, weights = states - self._mean, network.state_dict()
        spread = self._centred.std(axis=0)
        whole = np.diag(1 / (spread + 0.1 * spread.mean() + 1e-9))
        views = [whole, *(np.asarray(weights.get(f"{name}.weight", whole)) for name in ("vector", "logits"))]
        sizes = [np.linalg.norm(self._centred @ view.T) / len(states) ** 0.5 + 1e-9 for view in views]
        self._views = [view / size for view, size in zip(views, sizes, strict=True)]
        self.kernels = [(seen := self._centred @ view.T) @ seen.T for view in self._views]

    def layer(self, coefficients: Sequence[Floats] | Floats) -> dict[str, Tensor]:
        """The last layer that gives the sum of `kernels` times their coefficients."""
        parts = zip(self._views, coefficients, strict=True)
        weight = np.sum([own.T @ self._centred @ view.T @ view for view, own in parts], axis=0)
        layer = {"logits.weight": weight, "logits.bias": -weight @ self._mean}
        return {name: torch.tensor(array, dtype=torch.float32) for name, array in layer.items()}


def first_layer(network: nn.Module, features: Features, job: Job) -> dict[str, Tensor]:
    """A last layer for the job's labels, for tuning to start from.

    A blank one would bend the encoder before it learns, as "Fine-Tuning can Distort Pretrained Features and
    Underperform Out-of-Distribution" shows.
    """
    some = np.random.default_rng(job.options.seed).permutation(len(job.train))[:FEW_POSTS]
    distinct = _Distinct.of(job.train.take(some), len(job.labels))
    states = _States(network, features, distinct.posts)
    mixes = [mix[:-1] for mix in _MIXES[:2]]
    return states.layer(fit_ridge(states.kernels, mixes, distinct.targets, distinct.weights).coefficients)


def _cross_validated(posts: Labelled, answers: list[Floats], folds: list[Flags], job: Job) -> CrossValidated:
    """A fold's posts play no part in the fit, the choice of mixes or the calibration that answers them."""
    counts = label_counts(posts, job)
    probabilities, thresholds = np.zeros((2, len(posts), len(job.labels)))
    for fold, logits in zip(folds, answers[1:], strict=True):
        calibration = calibrated(logits[~fold], posts.take(np.flatnonzero(~fold)), job, counts)
        probabilities[fold] = calibration.probabilities(logits[fold])
        thresholds[fold] = thresholds_of(calibration) or 0
    metrics = measured(probabilities, thresholds, posts, job)
    return CrossValidated(posts, calibrated(answers[0], posts, job, counts), metrics, len(folds))


def train_probe(job: Job, start: Model, posts: Labelled) -> Fitted:
    """Fit on all of `posts`. Unlabelled posts help to tell which terms are rare."""
    distinct, base = _Distinct.of(posts, len(job.labels)), restore_network(start)
    states, texts = _States(base, start.features, distinct.posts), distinct.posts.texts
    read = texts if job.unlabelled is None else pl.concat([texts, job.unlabelled[:_MOST_UNLABELLED]])
    terms, encoded = TermFeatures.fit(read, _TERMS, idf_weights, 2, _MOST_TERMS)
    matrix = encoded.sparse()[: len(texts)]
    kernels = [*states.kernels, (matrix @ matrix.T).toarray() / 2]  # words and letters have length 1 each
    folds = distinct.folds(job.options.seed)
    ridge = fit_ridge(kernels, _MIXES, distinct.targets, distinct.weights, folds)

    arguments = {"base": start.manifest.network | {"classes": len(job.labels)}, "terms": encoded.width}
    network = WithTerms(**arguments)  # type: ignore[arg-type]
    network.base.load_state_dict(base.state_dict() | states.layer(ridge.coefficients[:-1]))
    network.first.table.weight.data[:] = torch.tensor(matrix.T @ ridge.coefficients[-1] / 2)
    features = ProbeFeatures(start.features, terms)
    fitted = Fitted(features, network.eval(), spec(WithTerms, **arguments), {}, method="probe", start=start)
    answers = [each[distinct.numbers] for each in ridge.held_out]
    folds = [each[distinct.numbers] for each in folds]
    return replace(fitted, cross_validated=_cross_validated(posts, answers, folds, job))

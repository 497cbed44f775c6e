"""The second stage: learn from the labelled accounts how far to trust each base model."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.ensemble import ExtraTreesClassifier

from moodgraph.accounts.methods.auto.base_models import FOLDS, BaseScore
from moodgraph.accounts.methods.base import Labelled
from moodgraph.arrays import Floats, Ints, softmax

_STARTING_WEIGHT = 0.15
_WEIGHT_PENALTY = 20.0
_FREE_PENALTY = 150.0
_TREES = 60
_LABELS_FOR_TREES = 100
_BATCH = 50_000


class Stack:
    """A linear model, which few labels can fit, mixed with trees, whose share grows with the labels."""

    def __init__(
        self, bases: list[BaseScore], activity: list[Floats], known: Labelled, balance: float, seed: int
    ) -> None:
        self.bases, self.activity, self.known = bases, activity, known
        self.balance, self.seed = balance, seed
        scores, table = self._raw(known.rows)
        sizes = np.sqrt(np.mean(scores**2, axis=(0, 1)))
        self.sizes = sizes + 0.1 * sizes.mean() + 1e-6
        self.centre, self.spread = table.mean(axis=0), table.std(axis=0) + 0.01

    def _raw(self, rows: Ints) -> tuple[Floats, Floats]:
        scores = np.stack([base.scores[rows] for base in self.bases], axis=2)
        activity = [np.log1p(counts[rows]) for counts in self.activity]
        return scores, np.column_stack([scores.reshape(len(rows), -1), *activity])

    def _inputs(self, rows: Ints) -> tuple[Floats, Floats]:
        """The scores by account, class and base model; and those with the activity as one flat table."""
        scores, table = self._raw(rows)
        # Clipped, so that an account unlike every labelled one does not get a wild score.
        return scores / self.sizes, np.clip((table - self.centre) / self.spread, -5, 5)

    def _fit_linear(self, known: Labelled) -> Callable[[Floats, Floats], Floats]:
        """Each base model has one weight for all classes. A heavily penalised free term adds the rest."""
        scores, table = (part.astype(np.float64) for part in self._inputs(known.rows))
        truth, weights, count = known.one_hot(), known.weights(self.balance)[:, None], len(self.bases)
        start = np.array([_STARTING_WEIGHT * base.trusted for base in self.bases])

        def unpack(flat: Floats) -> tuple[Floats, Floats, Floats]:
            rest = flat[count:].reshape(-1, known.classes)
            return flat[:count], rest[0], rest[1:]

        def loss(flat: Floats) -> tuple[float, Floats]:
            trust, bias, free = unpack(flat)
            logs = log_softmax(scores @ trust + table @ free + bias, axis=1)
            errors = (np.exp(logs) - truth) * weights
            penalty = (
                _WEIGHT_PENALTY * np.sum((trust - start) ** 2) + _FREE_PENALTY * np.sum(free**2) + bias @ bias
            )
            slopes = [
                np.tensordot(errors, scores, 2) + _WEIGHT_PENALTY * (trust - start),
                errors.sum(axis=0) + bias,
                (table.T @ errors + _FREE_PENALTY * free).ravel(),
            ]
            return penalty / 2 - float(np.sum(weights * truth * logs)), np.concatenate(slopes)

        first = np.concatenate([start, np.zeros((1 + table.shape[1]) * known.classes)])
        # One relation's scores may count against: some accounts reply mostly to their opponents.
        bounds = [(0 if base.trusted else None, None) for base in self.bases]
        bounds += [(None, None)] * (len(first) - count)
        best = minimize(loss, first, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 60})
        trust, bias, free = unpack(best.x.astype(np.float32))
        return lambda scores, table: softmax(scores @ trust + table @ free + bias)

    def _fit_trees(self) -> ExtraTreesClassifier | None:
        known = self.known
        if len(known) < _LABELS_FOR_TREES or not known.counts().all():
            return None
        trees = ExtraTreesClassifier(
            _TREES, min_samples_leaf=4, bootstrap=True, oob_score=True, random_state=self.seed, n_jobs=-1
        )
        return trees.fit(self._inputs(known.rows)[1], known.truth)

    def _mix(self, linear: Floats, trees: Floats | None) -> Floats:
        if trees is not None:
            shifted = trees / self.known.counts() ** self.balance
            weight = 0.5 * len(self.known) / (len(self.known) + 2 * _LABELS_FOR_TREES)
            linear = (1 - weight) * linear + weight * shifted / shifted.sum(axis=1, keepdims=True)
        logits: Floats = np.log(linear + 1e-7)
        return logits

    def predict(self, rows: Ints) -> tuple[Floats, Floats]:
        """Logits for `rows`; and for the labelled accounts, each from a fit without it."""
        known, trees = self.known, self._fit_trees()
        linear, logits = self._fit_linear(known), np.empty((len(rows), known.classes), np.float32)
        for start in range(0, len(rows), _BATCH):
            scores, table = self._inputs(rows[start : start + _BATCH])
            voted = None if trees is None else trees.predict_proba(table)
            logits[start : start + _BATCH] = self._mix(linear(scores, table), voted)

        folds, held_out = known.folds(FOLDS, self.seed), np.empty((len(known), known.classes), np.float32)
        for fold in np.unique(folds):
            linear = self._fit_linear(known.take(np.flatnonzero(folds != fold)))
            held_out[folds == fold] = linear(*self._inputs(known.rows[folds == fold]))
        return logits, self._mix(held_out, None if trees is None else trees.oob_decision_function_)

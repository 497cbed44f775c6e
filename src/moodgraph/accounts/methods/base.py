"""What every method is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from moodgraph.arrays import Floats, Ints
from moodgraph.stats.metrics import confusion, overall


@dataclass(frozen=True)
class Labelled:
    """The labelled accounts of one target: their numbers, and their classes out of `classes`."""

    rows: Ints
    truth: Ints
    classes: int

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: Ints) -> "Labelled":
        return Labelled(self.rows[chosen], self.truth[chosen], self.classes)

    def counts(self) -> Ints:
        return np.bincount(self.truth, minlength=self.classes)

    def one_hot(self) -> Floats:
        return np.eye(self.classes, dtype=np.float32)[self.truth]

    def weights(self, balance: float) -> Floats:
        """Loss weights with mean 1. A balance of 0 keeps the class rates, and 1 makes the classes equal."""
        weights: Floats = self.counts()[self.truth].astype(np.float32) ** -balance
        return weights / max(weights.sum(), 1e-9) * len(self)

    def macro_f1(self, scores: Floats) -> float:
        return float(overall(confusion(self.truth, scores.argmax(axis=1), self.classes))["macro_f1"])

    def folds(self, count: int, seed: int) -> Ints:
        """Each account's fold. A class is dealt out evenly, however small it is."""
        shuffled = np.random.default_rng(seed).permutation(len(self))
        dealt = shuffled[np.argsort(self.truth[shuffled], kind="stable")]
        return np.argsort(dealt) % count


@dataclass(frozen=True)
class Fit:
    """Logits for every account. `held_out` has them for each labelled one, as if it had no label."""

    logits: Floats
    held_out: Floats | None = None
    relation_weights: dict[str, float] = field(default_factory=dict)


# A method with its label-free work done: it can be fitted to any labels.
Learner = Callable[[Labelled], Fit]


def held_out_logits(learner: Learner, known: Labelled, folds: int, seed: int) -> Floats:
    """Stratified cross-validation: each labelled account's logits from a fit that lacked its fold."""
    fold, logits = known.folds(folds, seed), np.zeros((len(known), known.classes), np.float32)
    for number in np.unique(fold):
        taught = known.take(np.flatnonzero(fold != number))
        logits[fold == number] = learner(taught).logits[known.rows[fold == number]]
    return logits

"""What a method is given, and what it hands back."""

import hashlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from torch import nn

from moodgraph.arrays import Floats, Ints
from moodgraph.features.kinds import Encoded, Features
from moodgraph.nets.build import Spec
from moodgraph.scoring.cascade import encode
from moodgraph.scoring.manifest import AnyOf, OneOf
from moodgraph.scoring.model import Model
from moodgraph.training.heads import Head
from moodgraph.training.options import TrainOptions

FEW_POSTS = 1500  # up to here, a tenth is too few to choose by and too many to spare


@dataclass(frozen=True)
class Labelled:
    """Posts that all hold something to read."""

    texts: pl.Series
    classes: Ints
    weights: Floats  # in the loss; the mean is 1
    shares: Floats | None = None  # what the loop learns instead of `classes`, as `row_losses` takes it
    targets: pl.Series | None = None  # what each label is toward
    coder_weights: Floats | None = None  # where a post has a row for each coder; they add up to 1

    def __len__(self) -> int:
        return len(self.texts)

    def encoded(self, features: Features) -> Encoded:
        return encode(features, self.texts, self.targets)

    def take(self, rows: Ints) -> "Labelled":
        columns: dict[str, Any] = {name: part[rows] for name, part in vars(self).items() if part is not None}
        return Labelled(**columns)

    @classmethod
    def joined(cls, parts: Sequence["Labelled"]) -> "Labelled":
        """If one part has `shares`, the others' classes become shares of 1."""
        shares = None
        if widths := [part.shares.shape[1] for part in parts if part.shares is not None]:
            certain = np.eye(widths[0], dtype=np.float32)
            shares = np.concatenate([certain[p.classes] if p.shares is None else p.shares for p in parts])
        classes, weights = (
            np.concatenate([getattr(p, name) for p in parts]) for name in ("classes", "weights")
        )
        return cls(pl.concat([part.texts for part in parts]), classes, weights, shares)


@dataclass(frozen=True)
class Job:
    train: Labelled
    validation: Labelled
    labels: list[str]
    options: TrainOptions
    unlabelled: pl.Series | None = None
    heads: Sequence[Head] = ()  # where there is more to learn than one of `labels`
    test: Labelled | None = None  # only for the model's figures; no method may look at it
    whole: Labelled | None = None  # where posts are few, all of them, for a method that cross-validates

    def say_split(self) -> None:
        kind = "labels" if self.options.multi_label else "classes"
        self.say(
            f"Training on {len(self.train):,} posts with {len(self.labels)} {kind}; "
            f"validating on {len(self.validation):,}"
            + (f", and testing on {len(self.test):,}." if self.test else ".")
        )

    def say(self, message: str) -> None:
        if self.options.verbose:
            print(message, file=sys.stderr, flush=True)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for jobs that must give the same model, so that one may resume the other."""
        options = replace(self.options, resume=False, verbose=False, checkpoints=None, device="auto")
        chosen = {name: value for name, value in vars(options).items() if value is not None}
        digest = hashlib.sha256(repr((chosen, self.labels)).encode())
        for part in self.train, self.validation:
            digest.update(part.classes.astype(np.int64).tobytes() + part.weights.tobytes())
        if self.train.shares is not None:
            digest.update(self.train.shares.tobytes())
        for texts in self.train.texts, self.validation.texts, self.unlabelled, self.train.targets:
            if texts is not None:
                for start in range(0, len(texts), 100_000):
                    digest.update(texts[start : start + 100_000].str.join("\0").item().encode())
        return digest.hexdigest()


class CrossValidated(NamedTuple):
    posts: Labelled  # all were learned
    calibration: OneOf | AnyOf
    metrics: dict[str, Any]
    folds: int


@dataclass(frozen=True)
class Fitted:
    features: Features
    network: nn.Module
    spec: Spec  # builds `network` again
    settings: dict[str, Any]  # as they were resolved
    history: list[dict[str, float]] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)  # JSON for the training pictures and the card
    method: str | None = None  # if it is not the one that was asked for
    start: Model | None = None  # the model that was tuned
    cross_validated: CrossValidated | None = None  # in place of the job's validation and test posts


def balancing_weights(classes: Ints, weights: Floats | None = None) -> Floats:
    """N / (C · n_c) for each row, times `weights` whose mean is 1, so that every class has one total."""
    totals, own = np.bincount(classes, weights), 1 if weights is None else weights
    balanced: Floats = (own * len(classes) / (np.count_nonzero(totals) * totals[classes])).astype(np.float32)
    return balanced

"""The baselines that run in `compare` alone: trees and neighbours have no place in the model format."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl
from sklearn import config_context
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier

from moodgraph.arrays import Floats
from moodgraph.features.term_weights import idf_weights
from moodgraph.scoring.parallel import default_threads
from moodgraph.settings import Count
from moodgraph.training.calibration import calibrate_one_of
from moodgraph.training.job import Job
from moodgraph.training.methods.term_settings import TermSettings, fit_terms

MOST_POSTS = 100_000  # their time grows faster than the posts


@dataclass(frozen=True)
class TreeSettings(TermSettings):
    ngrams: Count = 1
    terms: Count = 5_000
    trees: Count = 100


@dataclass(frozen=True)
class NeighbourSettings(TermSettings):
    ngrams: Count = 1
    neighbours: Count = 30


def _estimator(job: Job) -> tuple[TermSettings, Any]:
    seed, posts = job.options.seed, len(job.train)
    if job.options.method == "knn":
        near = job.options.method_settings(NeighbourSettings(neighbours=round(posts**0.5 / 2)))
        return near, KNeighborsClassifier(min(near.neighbours, posts), metric="cosine")
    if job.options.method == "boosting":
        trees = job.options.method_settings(TreeSettings(trees=300))
        return trees, GradientBoostingClassifier(
            n_estimators=trees.trees, learning_rate=0.2, max_features="sqrt", max_depth=5, random_state=seed
        )
    trees = job.options.method_settings(TreeSettings())
    return trees, RandomForestClassifier(trees.trees, n_jobs=default_threads(), random_state=seed)


class UnsavedBaseline:
    """Trained, calibrated and asked like a `Model`."""

    def __init__(self, job: Job) -> None:
        settings, self._estimator = _estimator(job)
        self._features, encoded = fit_terms(job, settings, idf_weights)
        weights = {} if job.options.method == "knn" else {"sample_weight": job.train.weights}
        self._estimator.fit(encoded.sparse(), job.train.classes, **weights)
        held, counts = job.validation, np.bincount(job.train.classes)
        self.settings = asdict(settings)
        self._calibration = calibrate_one_of(self.logits(held.texts), held.classes, job.options.prior, counts)

    def logits(self, texts: pl.Series) -> Floats:
        with config_context(working_memory=64):
            shares = self._estimator.predict_proba(self._features.encode(texts).sparse())
        logits: Floats = np.log(shares + 0.01)  # no vote for a class is not proof against it
        return logits

    def probabilities(self, texts: pl.Series) -> Floats:
        return self._calibration.probabilities(self.logits(texts))

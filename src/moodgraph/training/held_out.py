"""Predict each post's label from the other posts' labels."""

import numpy as np
import polars as pl

from moodgraph.analysis.repeats import text_keys
from moodgraph.arrays import Floats, Ints
from moodgraph.errors import needs_extra
from moodgraph.scoring.model import Model
from moodgraph.text.tokens import split

with needs_extra("train"):
    from scipy import sparse
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import OneHotEncoder

_FOLDS = 5
_C, _VECTOR_SIZE, _ODDS_SIZE = 1.0, 0.7, 1.0  # the last two against the words, whose rows have length 1


def _scaled(features: Floats, size: float) -> Floats:
    centred = (
        np.nan_to_num(features - np.nanmean(features, axis=0))
        if not np.isnan(features).all()
        else features[:, :0]
    )
    scaled: Floats = centred * size / max(float(np.sqrt((centred**2).sum(axis=1).mean())), 1e-9)
    return scaled


def _features(texts: pl.Series, targets: pl.Series, model: Model) -> sparse.csr_matrix:
    tokens = split(texts)
    counts = sparse.csr_matrix(
        (np.ones(len(tokens.ids)), (tokens.posts(), tokens.ids)), (len(texts), len(tokens.words) + 1)
    )
    blocks = [
        TfidfTransformer(sublinear_tf=True).fit_transform(counts),
        OneHotEncoder().fit_transform(targets.fill_null("").to_numpy()[:, None]),
        _scaled(model.vectors(texts), _VECTOR_SIZE),
        _scaled(model.logits(texts), _ODDS_SIZE),
    ]
    return sparse.hstack([sparse.csr_matrix(block) for block in blocks], "csr", np.float32)


def held_out_probabilities(
    texts: pl.Series, targets: pl.Series, classes: Ints, weights: Floats, count: int, model: Model, seed: int
) -> Floats:
    """[texts, `count` classes], by logistic regression on the words and on what `model` makes of each text.

    Equal texts are held out together, so no label vouches for itself.
    """
    features, probabilities = _features(texts, targets, model), np.zeros((len(texts), count))
    folds = text_keys(texts)["wording"].hash(seed % 2**64).to_numpy() % _FOLDS
    for fold in np.unique(folds):
        held = folds == fold
        if len(seen := np.unique(classes[~held])) < 2:
            probabilities[held] = 1 / count
            continue
        fitted = LogisticRegression(C=_C, tol=1e-4, max_iter=300).fit(
            features[~held], classes[~held], weights[~held]
        )
        probabilities[np.ix_(held, seen)] = fitted.predict_proba(features[held])
    return probabilities

"""The methods that AGN-TSA is compared with."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from moodgraph.accounts.data.graph import AccountGraph
from moodgraph.accounts.data.matrices import Sparse, tf_idf
from moodgraph.accounts.methods.base import Fit, Labelled, Learner, held_out_logits
from moodgraph.accounts.settings import Settings
from moodgraph.arrays import Floats, softmax
from moodgraph.errors import InputError

_NEVER = -20.0  # the logit of a class that a fit has not seen
_MIXES = sorted(np.linspace(0, 1, 11), key=lambda weight: abs(weight - 0.5))


def _logits(model: Any, features: Sparse) -> Floats:
    if hasattr(model, "decision_function"):
        margins = model.decision_function(features)
        return np.column_stack([-margins / 2, margins / 2]) if margins.ndim == 1 else np.asarray(margins)
    return np.asarray(np.log(model.predict_proba(features) + 1e-3))


def classifier(model: Any, features: Sparse, settings: Settings) -> Learner:
    def fit(known: Labelled) -> Fit:
        logits = np.full((features.shape[0], known.classes), _NEVER, np.float32)
        seen = np.flatnonzero(known.counts())
        if len(seen) > 1 and features.shape[1]:
            model.fit(features[known.rows], known.truth, sample_weight=known.weights(settings.balance))
            logits[:, seen] = _logits(model, features)
        return Fit(logits)

    return fit


def classical(name: str, graph: AccountGraph, settings: Settings) -> Learner:
    from moodgraph.accounts.methods.paper.representation import represent

    models = {
        "naive-bayes": MultinomialNB(alpha=0.1),
        "decision-tree": DecisionTreeClassifier(min_samples_leaf=2, random_state=settings.seed),
        "svm": LinearSVC(random_state=settings.seed, max_iter=5000),
        "random-forest": RandomForestClassifier(min_samples_leaf=2, random_state=settings.seed, n_jobs=-1),
    }
    return classifier(models[name], represent(graph, settings), settings)


def text_only(graph: AccountGraph, settings: Settings) -> Learner:
    if not graph.tokens.words:
        raise InputError("The posts hold no words, and this method needs them. Use auto or graph-only.")
    return classifier(LogisticRegression(max_iter=1000), tf_idf(graph.words), settings)


def graph_only(graph: AccountGraph, settings: Settings) -> Learner:
    if not graph.relations:
        raise InputError("There are no edges, and this method needs them. Give `edges`, or use auto.")
    return classifier(LogisticRegression(max_iter=1000), tf_idf(graph.links()), settings)


def decision_fusion(graph: AccountGraph, settings: Settings) -> Learner:
    """A mix of the two classifiers' probabilities, in the proportion that does best on held-out labels."""
    sides = text_only(graph, settings), graph_only(graph, settings)

    def fit(known: Labelled) -> Fit:
        text, graph = (softmax(held_out_logits(side, known, 3, settings.seed)) for side in sides)
        weight = max(_MIXES, key=lambda weight: known.macro_f1(weight * text + (1 - weight) * graph))
        text, graph = (softmax(side(known).logits) for side in sides)
        return Fit(np.log(weight * text + (1 - weight) * graph + 1e-7))

    return fit

"""The methods that AGN-TSA is compared with."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from moodgraph.accounts.evidence import Evidence
from moodgraph.accounts.matrices import Sparse, tf_idf
from moodgraph.accounts.settings import Settings
from moodgraph.accounts.task import Known, Learner, Verdict, held_out_logits
from moodgraph.arrays import Floats, softmax
from moodgraph.errors import InputError

_NEVER = -20.0  # the logit of a class that a fit has not seen
_MIXES = sorted(np.linspace(0, 1, 11), key=lambda share: abs(share - 0.5))


def _logits(model: Any, features: Sparse) -> Floats:
    if hasattr(model, "decision_function"):
        margins = model.decision_function(features)
        return np.column_stack([-margins / 2, margins / 2]) if margins.ndim == 1 else np.asarray(margins)
    return np.asarray(np.log(model.predict_proba(features) + 1e-3))


def classifier(model: Any, features: Sparse, settings: Settings) -> Learner:
    def fit(known: Known) -> Verdict:
        logits = np.full((features.shape[0], known.classes), _NEVER, np.float32)
        seen = np.flatnonzero(known.counts())
        if len(seen) > 1 and features.shape[1]:
            model.fit(features[known.rows], known.truth, sample_weight=known.weights(settings.balance))
            logits[:, seen] = _logits(model, features)
        return Verdict(logits)

    return fit


def classical(name: str, evidence: Evidence, settings: Settings) -> Learner:
    """U repeats each word's frequency along a unit vector, so these use the frequencies themselves."""
    from moodgraph.accounts.paper.representation import represent

    models = {
        "naive-bayes": MultinomialNB(alpha=0.1),
        "decision-tree": DecisionTreeClassifier(min_samples_leaf=2, random_state=settings.seed),
        "svm": LinearSVC(random_state=settings.seed, max_iter=5000),
        "random-forest": RandomForestClassifier(min_samples_leaf=2, random_state=settings.seed, n_jobs=-1),
    }
    return classifier(models[name], represent(evidence, settings).frequencies, settings)


def text_only(evidence: Evidence, settings: Settings) -> Learner:
    if not evidence.tokens.words:
        raise InputError("The posts hold no words, and this method needs them. Use auto or graph-only.")
    return classifier(LogisticRegression(max_iter=1000), tf_idf(evidence.words), settings)


def graph_only(evidence: Evidence, settings: Settings) -> Learner:
    if not evidence.relations:
        raise InputError("There are no edges, and this method needs them. Give --edges, or use auto.")
    return classifier(LogisticRegression(max_iter=1000), tf_idf(evidence.links()), settings)


def decision_fusion(evidence: Evidence, settings: Settings) -> Learner:
    """A mix of the two classifiers' probabilities, in the proportion that does best on held-out labels."""
    sides = text_only(evidence, settings), graph_only(evidence, settings)

    def fit(known: Known) -> Verdict:
        text, graph = (softmax(held_out_logits(side, known, 3, settings.seed)) for side in sides)
        share = max(_MIXES, key=lambda share: known.macro_f1(share * text + (1 - share) * graph))
        text, graph = (softmax(side(known).logits) for side in sides)
        return Verdict(np.log(share * text + (1 - share) * graph + 1e-7))

    return fit

"""The post methods as a scikit-learn classifier."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from moodgraph.arrays import Floats
from moodgraph.errors import InputError, needs_extra
from moodgraph.labels import clean_labels
from moodgraph.training.options import Device, Fusion, Prior, TrainOptions

with needs_extra("train"):
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.validation import check_is_fitted


class PostClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Trains a post method on texts. The parameters are those of `moodgraph.train`.

    After `fit`, `classes_` holds the labels as they were given, sorted, and `model_` is the `Model`.
    A post with nothing to read gets the classes' rates in the training posts.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        seed: int = 0,
        epochs: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        balance: bool = True,
        prior: Prior = "macro-f1",
        fusion: Fusion = "end-to-end",
        validation_share: float = 0.1,
        settings: Mapping[str, Any] | None = None,
        encoder: str | None = None,
        start: str | None = None,
        unlabelled: Any = None,
        device: Device = "auto",
        verbose: bool = False,
    ) -> None:
        self.method = method
        self.seed = seed
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.balance = balance
        self.prior = prior
        self.fusion = fusion
        self.validation_share = validation_share
        self.settings = settings
        self.encoder = encoder
        self.start = start
        self.unlabelled = unlabelled
        self.device = device
        self.verbose = verbose

    def fit(self, X: Any, y: Any) -> Self:
        """`X` is one column of texts. Labels that differ only in case or spaces are one class."""
        from moodgraph.training.train import train

        if y is None:
            raise InputError("There are no labels to learn from. Call fit(texts, labels).")
        options = self.get_params(deep=False) | {"settings": self.settings or {}}
        names, given = clean_labels(y), np.asarray(y).ravel()
        # As everywhere in scikit-learn, one grid may hold parameters that only some of its methods use.
        unlabelled = options.pop("unlabelled")
        chosen = TrainOptions(**options).effective()
        self.model_ = train(
            X, names, unlabelled=unlabelled if chosen.reads_unlabelled else None, **vars(chosen)
        )
        # scikit-learn wants an answer for every row, also in a script that the training posts lacked.
        self._scorer = self.model_.in_any_language()

        pairs = Counter(zip(names.to_list(), given.tolist(), strict=True))
        commonest = {name: label for (name, label), _ in reversed(pairs.most_common())}
        classes = [commonest[name] for name in self.model_.labels]
        self._columns = sorted(range(len(classes)), key=lambda n: (isinstance(classes[n], str), classes[n]))
        self.classes_ = np.array(classes, given.dtype)[self._columns]
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Calibrated probabilities, with a column for each of `classes_`."""
        check_is_fitted(self)
        probabilities = self._scorer.probabilities(X)
        counts = np.array(self.model_.manifest.data.counts)
        probabilities[np.isnan(probabilities[:, 0])] = counts / counts.sum()
        return probabilities[:, self._columns]

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        predictions: NDArray[Any] = self.classes_[best]
        return predictions

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        return tags

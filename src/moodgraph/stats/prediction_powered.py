"""Class shares with honest intervals, from a model's probabilities and a random sample of labels.

This is prediction-powered inference ("Prediction-Powered Inference", Angelopoulos et al. 2023): the mean
prediction over all posts, plus the mean error on the sample. The probabilities are first weighted to fit the
sample, as in "PPI++", so a model that is biased or useless costs next to nothing.
"""

from typing import NamedTuple

import numpy as np

from moodgraph.arrays import Floats, Ints

Z = 1.959964  # for 95%
_RIDGE = 0.5  # steadies the weights on a small sample; negligible on a few hundred posts
# A sample that shows fewer errors than this may have been lucky, so it is treated as if it showed this many.
_FEWEST_ERRORS = 2 * Z**2


class Shares(NamedTuple):
    share: Floats
    low: Floats
    high: Floats

    def columns(self, name: str) -> dict[str, Floats]:
        return {name: self.share, f"{name}_low": self.low, f"{name}_high": self.high}


def wilson(share: Floats, posts: Floats | float) -> Shares:
    """Wilson's interval, which stays within 0 and 1 and does not collapse at either."""
    pull = Z**2 / np.asarray(posts, float)
    centre, reach = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return Shares(share, *(np.clip((centre + side * reach) / (1 + pull), 0, 1) for side in (-1, 1)))


def _worth(labelled: int, population: float) -> float:
    """Drawn without replacement, a sample is worth more than its size; and everything, once it is all."""
    return labelled / (1 - labelled / population) if labelled < population else np.inf


def labelled_shares(truth: Ints, classes: int, population: float = np.inf) -> Shares:
    """From the labels alone."""
    return wilson(np.bincount(truth, minlength=classes) / len(truth), _worth(len(truth), population))


def label_weights(truth: Ints, probabilities: Floats) -> Floats:
    """[probability, class]: the linear map that best predicts the sample's labels."""
    centred = probabilities - probabilities.mean(axis=0)
    weights: Floats = _inverse_spread(centred) @ centred.T @ np.eye(probabilities.shape[1])[truth]
    return weights


def _inverse_spread(centred: Floats) -> Floats:
    return np.linalg.inv(centred.T @ centred + _RIDGE * np.eye(centred.shape[1]))


def corrected_shares(truth: Ints, probabilities: Floats, overall: Floats, population: int) -> Shares:
    """`truth` and `probabilities` are the sample's; `overall` is the mean probability over all the posts."""
    size, classes = probabilities.shape
    labels, weights = np.eye(classes)[truth], label_weights(truth, probabilities)
    seen, centred = labels.mean(axis=0), probabilities - probabilities.mean(axis=0)
    share = np.maximum(seen + (overall - probabilities.mean(axis=0)) @ weights, 0)
    share /= share.sum()

    # Each post's error is taken as if the weights had been fitted without it.
    leverage = 1 / size + ((centred @ _inverse_spread(centred)) * centred).sum(axis=1)
    errors = (labels - seen - centred @ weights) / (1 - leverage)[:, None]
    spread = size * seen * (1 - seen)
    unexplained = np.maximum((errors**2).sum(axis=0), np.minimum(_FEWEST_ERRORS, spread))
    gain = np.divide(spread, unexplained, out=np.ones(classes), where=spread > 0)
    return wilson(share, gain * _worth(size, population))

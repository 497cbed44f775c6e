"""Kernel ridge regression, whose held-out answers all follow from one matrix inverse."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg

from moodgraph.arrays import Flags, Floats

_PENALTIES = 0.15, 0.5, 2.0  # against a kernel whose diagonal is about 1
_AVERAGED = 3  # of the best candidates, since few posts rank close ones by chance


class Ridge(NamedTuple):
    coefficients: Floats  # [kernels, posts, outputs]; the answer is the sum of each kernel times its own
    held_out: list[Floats]  # as `_held_out` gives them: without a fold, and then for each fold


def _held_out(inverse: Floats, targets: Floats, fold: Flags) -> Floats:
    """Each post's answer from a fit that has seen neither that post nor any in `fold`."""
    dual, across = inverse @ targets, inverse[:, fold]
    solved = np.linalg.solve(across[fold], across.T).T if fold.any() else across
    errors = dual - solved @ dual[fold]
    errors[~fold] /= (inverse.diagonal() - (solved * across).sum(axis=1))[~fold, None]
    errors[fold] = np.linalg.solve(across[fold], dual[fold])
    answers: Floats = targets - errors
    return answers


def _merit(answers: Floats, targets: Floats, weights: Floats) -> float:
    """Their correlation, since calibration will set the scale."""
    weighted = answers * weights[:, None]
    return float(np.vdot(weighted, targets) / (np.vdot(weighted, answers) + 1e-12) ** 0.5)


def fit_ridge(
    kernels: Sequence[Floats],
    mixes: Iterable[Sequence[float]],
    targets: Floats,
    weights: Floats,
    folds: Sequence[Flags] = (),
) -> Ridge:
    """Choose among weightings of the kernels, and penalties, by leaving out one post at a time.

    `targets` are centred. For each of `folds` the choice is made again, without that fold's posts.
    """
    left_out = [np.zeros(len(targets), bool), *folds]
    coefficients, answers = [], []
    for mix in mixes:
        shares = np.divide(mix, sum(mix))
        kernel = sum(share * each for share, each in zip(shares, kernels, strict=True))
        for penalty in _PENALTIES:
            inverse = linalg.inv(kernel + np.diag(penalty / weights), check_finite=False)
            coefficients.append(shares[:, None, None] * (inverse @ targets))
            answers.append([_held_out(inverse, targets, fold) for fold in left_out])
    by_fold = list(zip(*answers, strict=True))
    best = [
        np.argsort([-_merit(each[~fold], targets[~fold], weights[~fold]) for each in candidates])[:_AVERAGED]
        for fold, candidates in zip(left_out, by_fold, strict=True)
    ]
    return Ridge(
        np.take(coefficients, best[0], axis=0).mean(axis=0),
        [
            np.take(candidates, chosen, axis=0).mean(axis=0)
            for candidates, chosen in zip(by_fold, best, strict=True)
        ],
    )

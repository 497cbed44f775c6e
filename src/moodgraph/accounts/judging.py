"""Run a method on a study: calibrated probabilities, the table of accounts, and how good they are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from moodgraph.accounts.methods import prepare
from moodgraph.accounts.seeds import RELIABILITY
from moodgraph.accounts.settings import Settings
from moodgraph.accounts.study import Study, Target
from moodgraph.accounts.task import Known, held_out_logits
from moodgraph.arrays import Floats, softmax
from moodgraph.errors import InputError
from moodgraph.stats.metrics import measure

FOLDS = 5


@dataclass(frozen=True)
class Finding:
    """One target's result. `estimate` is None where the labels are too few to hold any out."""

    target: Target
    probabilities: Floats
    estimate: dict[str, Any] | None
    relation_weights: dict[str, float]


def temperature(logits: Floats, known: Known) -> float:
    """Platt's smoothing and a pull towards 1 keep a few separable labels from claiming certainty."""
    slack = 1 / (len(known) + 2)
    truth = known.one_hot() * (1 - slack) + slack / known.classes

    def loss(power: float) -> float:
        return power**2 - float(
            np.sum(truth * log_softmax(logits.astype(np.float64) / np.exp(power), axis=1))
        )

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 5), method="bounded").x))


def _figures(target: Target, probabilities: Floats) -> dict[str, Any]:
    figures = measure(target.known.truth, probabilities, target.classes)
    del figures["reliability"]
    return {"accounts": figures.pop("posts"), **figures}


def _with_given(probabilities: Floats, given: Known, weak: bool) -> None:
    """A given label is the answer. A weak one is evidence, weighed against what the method thinks."""
    labels = given.one_hot()
    if weak:
        labels = probabilities[given.rows] * np.where(
            labels, RELIABILITY, (1 - RELIABILITY) / (given.classes - 1)
        )
    probabilities[given.rows] = labels / labels.sum(axis=1, keepdims=True)


def judge(study: Study, method: str, settings: Settings) -> list[Finding]:
    learner, findings = prepare(method, study.evidence, settings), []
    for target in study.targets:
        known, estimate = target.known, None
        verdict = learner(known)
        logits = verdict.logits.astype(np.float64)
        if np.count_nonzero(known.counts() > 1) > 1:
            held_out = verdict.held_out
            if held_out is None:
                held_out = held_out_logits(learner, known, FOLDS, settings.seed)
            heat = temperature(held_out, known)
            logits[known.rows] = held_out
            logits /= heat
            estimate = _figures(target, softmax(held_out / heat))
        else:
            # Nothing shows how often the method is right, so it may not sound sure.
            logits[known.rows] = 0
            logits /= np.maximum(np.ptp(logits, axis=1, keepdims=True), 1)
        probabilities = softmax(logits)
        _with_given(probabilities, target.given, study.weak)
        total = sum(verdict.relation_weights.values())
        weights = {name: weight / total for name, weight in verdict.relation_weights.items()}
        findings.append(Finding(target, probabilities, estimate, weights))
    return findings


def cross_validate(study: Study, methods: list[str], folds: int, settings: Settings) -> list[dict[str, Any]]:
    """Every method meets the same folds. The figures are those of all held-out predictions together."""
    for target in study.targets:
        if len(target.known) < folds or np.count_nonzero(target.known.counts() > 1) < 2:
            raise InputError(
                f"{len(target.known)} labelled accounts are too few for {folds} folds. "
                "Label at least one for each fold, and two of each stance."
            )
    rows = []
    for method in methods:
        learner = prepare(method, study.evidence, settings)
        for target in study.targets:
            figures = _figures(target, softmax(held_out_logits(learner, target.known, folds, settings.seed)))
            del figures["calibration_error"]  # These probabilities have had no temperature.
            rows.append({"target": target.name, "method": method, **figures})
    return rows


def accounts_table(study: Study, findings: list[Finding], everyone: bool = False) -> pl.DataFrame:
    """A row for each target and account that has posts or a label; with `everyone`, those in edges too."""
    evidence, parts = study.evidence, []
    count = evidence.size if everyone else evidence.subjects
    for finding in findings:
        target, shares = finding.target, finding.probabilities[:count].round(6)
        classes = pl.Series([*target.classes, None], dtype=pl.String)
        given = np.full(count, -1)
        given[target.given.rows] = target.given.truth
        part = pl.DataFrame(
            {
                "account": study.names.head(count),
                "target": pl.repeat(target.name, count, dtype=pl.String, eager=True),
                "prediction": classes.gather(shares.argmax(axis=1)),
                "confidence": shares.max(axis=1),
                **{f"p_{label}": column for label, column in zip(target.classes, shares.T, strict=True)},
                "given_label": classes.gather(given),
                "posts": evidence.posts[:count].astype(np.int64),
                "neighbours": evidence.neighbours[:count].astype(np.int64),
            }
        )
        # By the name that is shown, since the order of the real names would give pseudonyms away.
        parts.append(part.sort("account") if study.pseudonymised else part)
    last = ["given_label", "posts", "neighbours"]
    table = pl.concat(parts, how="diagonal")
    return table[[*(name for name in table.columns if name not in last), *last]]


def summary(study: Study, findings: list[Finding], method: str) -> dict[str, Any]:
    evidence = study.evidence
    return {
        "method": method,
        "accounts": evidence.subjects,
        "posts": len(evidence.authors),
        "edges": {name: int(edges.nnz) for name, edges in evidence.relations.items()},
        "weak_labels": study.weak,
        "targets": [
            {
                "target": finding.target.name,
                "labelled": dict(
                    zip(finding.target.classes, finding.target.known.counts().tolist(), strict=True)
                ),
                "relation_weights": finding.relation_weights,
                "cross_validated": finding.estimate,
            }
            for finding in findings
        ],
    }

"""Refit the `offensive` output, so that naming a group does not set it off.

The hate sets teach that their hateful posts are offensive, and say nothing of their other posts. So a network
learns to call most posts about a group offensive, while its other outputs can tell the two kinds apart.
"""

from typing import Any

import numpy as np
import onnx
import polars as pl
import torch
from sklearn.linear_model import LogisticRegression

from moodgraph.scoring.folder import NETWORK
from recipes.corpus import ANSWERS, COLUMNS, SENTIMENTS

_ROW = ANSWERS.index("toxicity_offensive")
_INPUTS = [ANSWERS.index(column) for task in ("sentiment", "emotion", "toxicity") for column in COLUMNS[task]]
LABEL = pl.when(pl.col("source") == "tweeteval_offensive").then("toxicity_offensive")


def refitted(network: dict[str, Any], development: pl.DataFrame) -> dict[str, Any]:
    """An exported network whose `offensive` logit is a weighted sum of its logits."""
    logits, labels = network["logits"].numpy().copy(), development.select(LABEL).to_series().to_numpy()
    # Dynabench's other posts name groups without hate. Some abuse a person, so only the calm ones count.
    calm = logits[:, : len(SENTIMENTS)].argmax(axis=1) != SENTIMENTS.index("negative")
    other = (development["source"] == "hate_dynabench") & (development["toxicity_hate"] == 0)
    labels = np.where(other.fill_null(False).to_numpy() & calm, 0, labels)
    known = ~np.isnan(labels + logits[:, 0])
    fit = LogisticRegression(C=0.1, max_iter=1000).fit(logits[known][:, _INPUTS], labels[known])
    weights, shift = fit.coef_[0], fit.intercept_[0]
    logits[:, _ROW] = logits[:, _INPUTS] @ weights + shift

    graph = onnx.load_from_string(network["files"][NETWORK])
    saved = {entry.name: entry for entry in graph.graph.initializer}
    for name, added in ("logits.weight", 0.0), ("logits.bias", shift):
        rows = onnx.numpy_helper.to_array(saved[name]).copy()
        rows[_ROW] = weights @ rows[_INPUTS] + added
        saved[name].CopyFrom(onnx.numpy_helper.from_array(rows, name))
    files = network["files"] | {NETWORK: graph.SerializeToString()}
    return network | {"files": files, "logits": torch.tensor(logits)}

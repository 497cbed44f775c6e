"""Train the network of "Deep Learning-Based Sentimental Analysis for Large-Scale Imbalanced Twitter Data".

The class balancer's weight is a function of the label, so it enters the loss and never the PCA.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import torch

from moodgraph.arrays import Floats
from moodgraph.features.term_counts import Terms
from moodgraph.features.term_weights import entropy_weights
from moodgraph.nets.build import build, spec
from moodgraph.nets.term_nets import PcaNet
from moodgraph.progress import progress_bar
from moodgraph.settings import Count, Probability
from moodgraph.training.job import Fitted, Job
from moodgraph.training.loop import Schedule, fit
from moodgraph.training.methods.pca import Pca, fit_pca, sample_rows
from moodgraph.training.methods.term_settings import TermSettings, fit_terms

HIDDEN = [100, 80, 60, 40]
_PICTURED_COLUMNS = 12
_PICTURED_POSTS = 20_000


@dataclass(frozen=True)
class EntropyPcaSettings(TermSettings):
    paper: bool = False  # start from the paper's settings instead of these
    terms: Count = 10_000
    components: Count = 8  # the tuned number follows the posts
    dropout: Probability = 0.2
    input_dropout: Probability = 0.3


PAPER = EntropyPcaSettings(paper=True, ngrams=1, input_dropout=0.0)
PAPER_SCHEDULE = Schedule(epochs=100, batch_size=128, learning_rate=1e-3, weight_decay=0.0, patience=10**6)


def _tuned_schedule(posts: int) -> Schedule:
    return Schedule(
        epochs=int(np.clip(round(1200 / posts**0.5), 2, 30)),
        batch_size=int(np.clip(2 ** round(np.log2(posts**0.5)), 8, 512)),
        learning_rate=3e-3,
        patience=6,
    )


def _correlations(names: list[str], columns: Floats) -> dict[str, Any]:
    centred = columns - columns.mean(axis=0, dtype=np.float64)
    centred /= np.linalg.norm(centred, axis=0).clip(min=1e-9)
    return {"names": names, "matrix": (centred.T @ centred).round(4).tolist()}


def _details(terms: Terms, pca: Pca, matrix: Any) -> dict[str, Any]:
    """The paper's Table 1 and Figures 5 and 6, for the terms that vary most and the first components."""
    varied = np.argsort(-pca.column_variances, kind="stable")[:_PICTURED_COLUMNS]
    scores = replace(pca, components=pca.components[:, :_PICTURED_COLUMNS]).project(matrix)
    return {
        "explained_variance": pca.explained().round(7).tolist(),
        "correlations_before": _correlations(list(map(terms.name, varied)), matrix[:, varied].toarray()),
        "correlations_after": _correlations([f"PC{n + 1}" for n in range(scores.shape[1])], scores),
    }


def train_entropy_pca(job: Job) -> Fitted:
    posts = len(job.train)
    tuned = EntropyPcaSettings(components=int(np.clip(posts // 5, 100, 1000)))
    settings, schedule = job.options.method_settings(tuned), _tuned_schedule(posts)
    if settings.paper:
        settings, schedule = job.options.method_settings(PAPER), PAPER_SCHEDULE
    schedule = schedule.overridden(job.options)
    with progress_bar("Finding principal components", job.options.verbose):
        features, encoded = fit_terms(job, settings, entropy_weights)
        pca = fit_pca(encoded.sparse(), settings.components, job.options.seed)
    settings = replace(settings, components=len(pca.variances))

    description = spec(
        PcaNet,
        terms=encoded.width,
        components=settings.components,
        hidden=HIDDEN,
        classes=len(job.labels),
        dropout=settings.dropout,
        input_dropout=settings.input_dropout,
    )
    network = build(description)
    # One scale for all: standardising each component would raise the noisiest to the level of the first.
    scaled = pca.components / np.float32(max(pca.variances.mean(), 1e-6) ** 0.5)
    network.get_submodule("first").load_state_dict(
        {"table.weight": torch.tensor(scaled), "bias": torch.tensor(-pca.mean @ scaled)}
    )
    history = fit(network, encoded, features.encode(job.validation.texts), job, schedule)
    details = _details(features.terms, pca, sample_rows(encoded.sparse(), _PICTURED_POSTS, job.options.seed))
    return Fitted(features, network, description, asdict(settings) | asdict(schedule), history, details)

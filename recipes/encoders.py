"""Tune a pretrained encoder on a table of posts and answers, and let it answer others."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from huggingface_hub import snapshot_download
from torch import nn

from moodgraph.features.sentences import SentenceFeatures
from moodgraph.nets.encoder import EncoderHeads
from moodgraph.training.heads import Head
from moodgraph.training.job import Job, Labelled
from moodgraph.training.loop import Schedule, fit
from moodgraph.training.methods.encoder import open_encoder
from moodgraph.training.options import TrainOptions
from recipes.corpus import ANSWERS, ANY_OF, TASKS

REVISIONS = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
VECTOR_WIDTH = 192
_WEIGHTS = {"emotion": 0.5}  # it has six labels, each with a loss of its own
HEADS = [
    Head(len(labels), "any-of" if task in ANY_OF else "one-of", _WEIGHTS.get(task, 1.0))
    for task, labels in TASKS.items()
]
_VECTOR_HEAD = Head(VECTOR_WIDTH, "vector", 2.0)
_CHECKS = 5  # in a run; each also saves a checkpoint

Encoder = dict[str, Any]  # `config`, `weights`, `tokenizer`, `padding` and `history`


@dataclass(frozen=True)
class Tuning:
    learning_rate: float
    frozen_layers: int = 0
    batch_size: int = 32
    epochs: int = 1
    seed: int = 0


def pretrained(name: str) -> Encoder:
    folder = snapshot_download(
        name, revision=REVISIONS[name], allow_patterns=["*.json", "model.safetensors", "*.txt", "*.model"]
    )
    features, config, weights = open_encoder(folder)
    # One pass cannot overfit, and dropout is slow on a processor.
    config |= {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    weights = {f"encoder.{name}": weight for name, weight in weights.items() if "pooler" not in name}
    return {
        "config": config,
        "weights": weights,
        "tokenizer": features.tokenizer.to_str(),
        "padding": features.padding,
    }


def opened(encoder: Encoder) -> tuple[SentenceFeatures, EncoderHeads]:
    network = EncoderHeads(encoder["config"], len(ANSWERS), VECTOR_WIDTH)
    network.load_state_dict(encoder["weights"], strict=False)
    settings = {"padding": encoder["padding"], "words": None}
    return SentenceFeatures.restore(settings, {"tokenizer.json": encoder["tokenizer"].encode()}), network


def labelled(posts: pl.DataFrame) -> Labelled:
    targets = posts.select(ANSWERS).to_numpy().astype(np.float16)
    if "vector" in posts.columns:
        targets = np.hstack([targets, posts["vector"].to_numpy().astype(np.float16)])
    weights = posts["weight"].fill_null(1).to_numpy() if "weight" in posts.columns else np.ones(len(posts))
    return Labelled(posts["text"], np.zeros(len(posts), np.int64), weights.astype(np.float32), targets)


def fitted(
    network: nn.Module, features: Any, posts: pl.DataFrame, schedule: Schedule, seed: int, work: Path
) -> list[dict[str, float]]:
    """Run the one loop on the posts that are not `development`. A stopped run goes on from its checkpoint."""
    parts = [posts.filter(development=held) for held in (False, True)]
    encoded = [
        features.encode(*part.select(pl.selectors.by_name("text", "target", require_all=False)))
        for part in parts
    ]
    assert all(part.sizes.all() for part in encoded), "every post needs something to read"
    heads = [*HEADS, _VECTOR_HEAD] if "vector" in posts.columns else HEADS
    run = hashlib.sha256(json.dumps([repr(schedule), len(posts)]).encode()).hexdigest()[:12]
    options = TrainOptions(seed=seed, checkpoints=work / "checkpoints", resume=True, verbose=True)
    return fit(network, *encoded, Job(*map(labelled, parts), [], options, heads=heads), schedule, run)


def tuned(encoder: Encoder, posts: pl.DataFrame, how: Tuning, work: Path) -> Encoder:
    torch.manual_seed(how.seed)
    features, network = opened(encoder)
    network.freeze(how.frozen_layers)
    between = how.epochs * len(posts) // how.batch_size // _CHECKS + 1
    schedule = Schedule(
        how.epochs, how.batch_size, how.learning_rate, fresh_rate=1e-3, steps_between_checks=between
    )
    history = fitted(network, features, posts, schedule, how.seed, work)
    return encoder | {"weights": network.state_dict(), "history": history}

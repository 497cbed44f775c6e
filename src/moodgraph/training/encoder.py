"""Tune a pretrained encoder as the text view, alone or fused with a graph view."""

from dataclasses import asdict
from typing import Any

import numpy as np

from moodgraph.nets.build import build, spec
from moodgraph.nets.encoder import EncoderView
from moodgraph.nets.multiview import MultiView
from moodgraph.text.encoder_features import EncoderFeatures
from moodgraph.training.job import Fitted, Job
from moodgraph.training.loop import Schedule, fit
from moodgraph.training.pretrained import load_encoder


def encoder_schedule(posts: int, config: dict[str, Any]) -> Schedule:
    return Schedule(
        epochs=int(np.clip(round(150 / posts**0.5), 1, 8)),
        batch_size=32 if posts > 2000 else 16,
        learning_rate=1e-4 if config.get("hidden_size", 768) <= 384 else 3e-5,
        fresh_rate=1e-3,
        table_rate=0.3,
        steps_between_checks=400,
    )


def train_encoder(job: Job) -> Fitted:
    tokenizer, pretrained = load_encoder(job.options.encoder)
    features = EncoderFeatures.around(tokenizer.backend_tokenizer, tokenizer.pad_token_id or 0)
    config = {name: value for name, value in pretrained.config.to_diff_dict().items() if name[0] != "_"}
    views = {"encoder": spec(EncoderView, config=config)}
    description = spec(MultiView, words=None, views=views, hidden=128, classes=len(job.labels), dropout=0.1)
    network = build(description)
    network.get_submodule("views.encoder.encoder").load_state_dict(pretrained.state_dict(), strict=False)
    schedule = encoder_schedule(len(job.train), config).overridden(job.options)
    del pretrained
    history = fit(
        network, features.encode(job.train.texts), features.encode(job.validation.texts), job, schedule
    )
    return Fitted(features, network, description, asdict(schedule), history)

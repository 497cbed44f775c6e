"""Tune a pretrained encoder as the text view, alone or fused with a graph view."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
from torch import Tensor

from moodgraph.errors import InputError
from moodgraph.features.encoder import EncoderFeatures
from moodgraph.features.sentences import SentenceFeatures
from moodgraph.features.words import WordFeatures
from moodgraph.nets.build import build, spec
from moodgraph.nets.encoder import EncoderHeads, EncoderView
from moodgraph.nets.multiview import MultiView
from moodgraph.training.embeddings.start_vectors import start_table
from moodgraph.training.job import Fitted, Job
from moodgraph.training.loop import Schedule, fit
from moodgraph.training.methods.multiview import network_spec, view_spec, word_features
from moodgraph.training.methods.multiview_settings import MultiViewSettings
from moodgraph.training.methods.names import GRAPH_VIEWS, TEXT_VIEWS
from moodgraph.training.pretrained import load_encoder, most_pieces, portable_tokenizer, saved_config


def open_encoder(name: str) -> tuple[EncoderFeatures, dict[str, Any], dict[str, Tensor]]:
    """A pretrained encoder's features, its configuration as JSON, and its weights."""
    tokenizer, pretrained = load_encoder(name)
    features = EncoderFeatures.around(portable_tokenizer(tokenizer, pretrained), tokenizer.pad_token_id or 0)
    room = most_pieces(tokenizer, pretrained) - len(features.opening + features.closing)
    return (
        replace(features, window=min(features.window, room)),
        saved_config(pretrained),
        pretrained.state_dict(),
    )


def encoder_schedule(posts: int, config: dict[str, Any]) -> Schedule:
    return Schedule(
        epochs=int(np.clip(round(120 / posts**0.5), 1, 8)),
        batch_size=32 if posts > 2000 else 16,
        learning_rate=1e-4 if config.get("hidden_size", 768) <= 384 else 3e-5,
        fresh_rate=1e-3,
        table_rate=0.3,
        steps_between_checks=max(400, posts // 64 + 2),
    )


def _train_on_targets(
    job: Job,
    settings: MultiViewSettings,
    pieces: EncoderFeatures,
    config: dict[str, Any],
    weights: dict[str, Tensor],
) -> Fitted:
    """The encoder reads the post as it was typed, with the target marked."""
    features = SentenceFeatures.around(pieces.tokenizer, pieces.padding, window=pieces.window)
    description = spec(EncoderHeads, config=config, classes=len(job.labels), vector_width=settings.hidden)
    network = build(description)
    assert isinstance(network, EncoderHeads)
    network.encoder.load_state_dict(weights, strict=False)
    network.freeze(settings.frozen_layers)
    schedule = encoder_schedule(len(job.train), config).overridden(job.options)
    history = fit(network, job.train.encoded(features), job.validation.encoded(features), job, schedule)
    return Fitted(features, network, description, asdict(schedule), history, method="encoder")


def train_encoder(job: Job) -> Fitted:
    """The encoder takes the text view's place: alone for `auto` and `bert`, or as in `bert+dgcnn`."""
    method = "bert" if job.options.method == "auto" else job.options.method
    text, _, graph = method.partition("+")
    if text not in TEXT_VIEWS or graph not in ("", *GRAPH_VIEWS) or job.options.fusion != "end-to-end":
        raise InputError("`encoder` goes with `method` bert, bert+dgcnn or bert+segbert, fused end-to-end.")
    settings = MultiViewSettings(hidden=128, dropout=0.1).chosen(
        job.options, ["encoder", *filter(None, [graph])]
    )
    features, config, pretrained = open_encoder(str(job.options.encoder))
    if job.train.targets is not None:
        return _train_on_targets(job, settings, features, config, pretrained)
    words, vectors = word_features(job, settings, graph=True) if graph else (None, None)
    if words and type(words) is not WordFeatures:
        if settings.graph != "co-occurrence" or settings.expansion != "none":
            raise InputError("`encoder` joins only the plain post graph. Leave out graph and expansion.")
        words = WordFeatures(words.vocabulary, words.buckets, graph=True)
    features = replace(features, words=words)

    views = {"encoder": spec(EncoderView, config=config)}
    if words:
        description = network_spec(
            views | {graph: view_spec(graph, settings)}, words, settings, len(job.labels)
        )
    else:
        head = {"hidden": settings.hidden, "classes": len(job.labels), "dropout": settings.dropout}
        description = spec(MultiView, words=None, views=views, **head)
    network = build(description)
    assert isinstance(network, MultiView)
    view = network.views["encoder"]
    assert isinstance(view, EncoderView)
    view.encoder.load_state_dict(pretrained, strict=False)
    view.freeze(settings.frozen_layers)
    del pretrained
    if words and network.words and vectors is not None:
        start_table(network.words, words, vectors)

    schedule = encoder_schedule(len(job.train), config).overridden(job.options)
    history = fit(
        network, features.encode(job.train.texts), features.encode(job.validation.texts), job, schedule
    )
    resolved = (settings.recorded() if graph else {}) | asdict(schedule)
    return Fitted(
        features, network, description, resolved, history, method=method.replace(text, "encoder", 1)
    )

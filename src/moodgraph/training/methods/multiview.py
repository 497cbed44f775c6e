"""Train the multi-view paper's networks: a text view, a graph view, or one of each."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import NamedTuple

import numpy as np
import torch

from moodgraph.arrays import Floats
from moodgraph.features.kinds import Encoded
from moodgraph.features.paper.dependency import load_parser
from moodgraph.features.paper.graph_features import GraphFeatures
from moodgraph.features.words import WordFeatures
from moodgraph.nets.bert import BertView
from moodgraph.nets.build import Spec, build, spec
from moodgraph.nets.cnn import CnnView
from moodgraph.nets.dgcnn import DgcnnView
from moodgraph.nets.multiview import MultiView
from moodgraph.nets.segbert import SegBertView
from moodgraph.training.embeddings.start_vectors import start_table, start_words
from moodgraph.training.job import Fitted, Job
from moodgraph.training.loop import Schedule, fit
from moodgraph.training.methods.multiview_settings import MultiViewSettings
from moodgraph.training.methods.names import GRAPH_VIEWS


class Inputs(NamedTuple):
    """What a job's networks read, and the vectors that their word tables start from."""

    features: WordFeatures
    vectors: Floats | None
    train: Encoded
    validation: Encoded

    @classmethod
    def of(cls, job: Job, features: WordFeatures, vectors: Floats | None) -> "Inputs":
        return cls(features, vectors, features.encode(job.train.texts), features.encode(job.validation.texts))


def word_features(job: Job, settings: MultiViewSettings, graph: bool) -> tuple[WordFeatures, Floats | None]:
    """The features, and vectors for `start_table` unless the start is random."""
    parser = settings.parser if settings.graph == "dependency" else None
    if parser:
        load_parser(parser)
    vocabulary, vectors, index = start_words(job, settings, graph)
    if not (index or parser):
        return WordFeatures(vocabulary, settings.buckets, graph), vectors
    expansion = settings.expansion if index else "none", settings.expansion_vectors, settings.expansion_nodes
    return GraphFeatures(vocabulary, settings.buckets, graph, index, parser, *expansion), vectors


def view_spec(name: str, settings: MultiViewSettings) -> Spec:
    shared = {"inputs": settings.width, "dropout": settings.dropout}
    if name == "cnn":
        return spec(CnnView, filters=settings.filters, **shared)
    if name == "dgcnn":
        channels = [settings.graph_width] * (settings.graph_layers - 1) + [1]
        return spec(DgcnnView, channels=channels, k=settings.k, filters=settings.graph_filters, **shared)
    width = -(-settings.width // settings.heads) * settings.heads
    module = {"bert": BertView, "segbert": SegBertView}[name]
    return spec(module, width=width, layers=settings.layers, heads=settings.heads, **shared)


def network_spec(
    views: Mapping[str, Spec], features: WordFeatures, settings: MultiViewSettings, classes: int
) -> Spec:
    return spec(
        MultiView,
        words={"rows": features.table_rows, "width": settings.width, "word_dropout": settings.word_dropout},
        views=dict(views),
        hidden=settings.hidden,
        classes=classes,
        dropout=settings.dropout,
        attention=settings.attention,
        gentle=settings.gentle_attention,
    )


def word_schedule(posts: int, settings: MultiViewSettings) -> Schedule:
    return Schedule(
        epochs=int(np.clip(round(500 / posts**0.5), 2, 30)),
        batch_size=int(np.clip(2 ** round(np.log2(posts**0.5 / 2)), 8, 256)),
        learning_rate=3e-3,
        table_rate=settings.table_rate,
    )


def train_views(
    job: Job, settings: MultiViewSettings, inputs: Inputs, views: Mapping[str, Spec], stage: str = "network"
) -> Fitted:
    """Train `views` together, on one word table."""
    torch.manual_seed(job.options.seed)  # an ensemble's member is then the very network that it is alone
    description = network_spec(views, inputs.features, settings, len(job.labels))
    network = build(description)
    assert isinstance(network, MultiView) and network.words
    if inputs.vectors is not None:
        start_table(network.words, inputs.features, inputs.vectors)
    schedule = word_schedule(len(job.train), settings).overridden(job.options)
    history = fit(network, inputs.train, inputs.validation, job, schedule, stage)
    return Fitted(inputs.features, network, description, settings.recorded() | asdict(schedule), history)


def fuse(job: Job, settings: MultiViewSettings, inputs: Inputs, members: list[Fitted]) -> Fitted:
    """The ensemble: freeze views that were trained apart, each with its word table, and train a new head."""
    torch.manual_seed(job.options.seed)
    views = {name: view for member in members for name, view in member.spec["views"].items()}
    wide = replace(settings, width=settings.width * len(members))
    description = network_spec(views, inputs.features, wide, len(job.labels)) | {"separate_words": True}
    network, states = build(description), [member.network.state_dict() for member in members]
    frozen = {name: weight for state in states for name, weight in state.items() if name.startswith("views.")}
    frozen["words.table.weight"] = torch.cat([state["words.table.weight"] for state in states], dim=1)
    network.load_state_dict(frozen, strict=False)
    for name, parameter in network.named_parameters():
        parameter.requires_grad_(name not in frozen)
    schedule = word_schedule(len(job.train), settings).overridden(job.options)
    schedule = replace(schedule, epochs=-(-schedule.epochs // 4))
    history = fit(network, inputs.train, inputs.validation, job, schedule, "fusion")
    network.requires_grad_(True)
    resolved = members[0].settings | {"fusion": "ensemble", "fusion_epochs": schedule.epochs}
    return Fitted(inputs.features, network, description, resolved, history)


def train_multiview(job: Job) -> Fitted:
    settings = MultiViewSettings.for_size(len(job.train)).chosen(job.options, job.options.method.split("+"))
    views = {name: view_spec(name, settings) for name in job.options.method.split("+")}
    inputs = Inputs.of(job, *word_features(job, settings, graph=any(name in GRAPH_VIEWS for name in views)))
    if job.options.fusion == "end-to-end" or len(views) == 1:
        return train_views(job, settings, inputs, views)
    members = [train_views(job, settings, inputs, {name: view}, name) for name, view in views.items()]
    return fuse(job, settings, inputs, members)

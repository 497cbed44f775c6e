"""Train VGCN-BERT on a pretrained encoder."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated

import numpy as np
import torch
from msgspec import Meta

from moodgraph.nets.build import build, spec
from moodgraph.nets.multiview import MultiView
from moodgraph.nets.vgcn import VgcnView
from moodgraph.settings import Settings
from moodgraph.training.job import Fitted, Job
from moodgraph.training.loop import fit
from moodgraph.training.methods.encoder import encoder_schedule, open_encoder
from moodgraph.training.methods.vocabulary_graph import strongest_edges, vocabulary_graph

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class VgcnSettings(Settings):
    graph_tokens: Annotated[int, Meta(ge=1, le=128)] = 16
    neighbours: Annotated[int, Meta(ge=1, le=128)] = 16  # kept for each piece


def train_vgcn_bert(job: Job) -> Fitted:
    settings, encoder = job.options.method_settings(VgcnSettings()), job.options.encoder or DEFAULT_ENCODER
    features, config, pretrained = open_encoder(encoder)
    train = features.encode(job.train.texts)
    seen, nodes = np.unique(train.ids, return_inverse=True)
    neighbours, shares = strongest_edges(vocabulary_graph(nodes, train.sizes, len(seen)), settings.neighbours)

    sizes = {"nodes": len(seen), "degree": settings.neighbours, "tokens": settings.graph_tokens}
    views = {"vgcn": spec(VgcnView, config=config, **sizes)}
    description = spec(MultiView, words=None, views=views, hidden=128, classes=len(job.labels), dropout=0.2)
    network = build(description)
    view = network.get_submodule("views.vgcn")
    assert isinstance(view, VgcnView)
    view.encoder.load_state_dict(pretrained, strict=False)
    view.neighbours[seen], view.shares[seen] = torch.tensor(neighbours), torch.tensor(shares)
    del pretrained

    schedule = encoder_schedule(len(job.train), config)
    schedule = replace(schedule, epochs=max(schedule.epochs, 3)).overridden(job.options)
    history = fit(network, train, features.encode(job.validation.texts), job, schedule)
    resolved = {"encoder": encoder} | asdict(settings) | asdict(schedule)
    return Fitted(features, network, description, resolved, history)

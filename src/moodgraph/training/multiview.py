"""Train the multi-view paper's networks."""

from dataclasses import asdict, dataclass

import numpy as np

from moodgraph.nets.build import build, spec
from moodgraph.nets.cnn import CnnView
from moodgraph.nets.dgcnn import DgcnnView
from moodgraph.nets.multiview import MultiView
from moodgraph.text.tokens import tokenise
from moodgraph.text.vocabulary import Vocabulary
from moodgraph.text.word_features import WordFeatures
from moodgraph.training.job import Fitted, Job
from moodgraph.training.loop import Schedule, fit
from moodgraph.training.start_vectors import encoder_vectors, start_table


@dataclass(frozen=True)
class MultiViewSettings:
    vectors: str = "random"  # or a Hugging Face encoder, whose token table starts the word vectors
    width: int = 64
    words: int = 100_000
    min_count: int = 2
    buckets: int = 65_536
    filters: int = 64
    graph_width: int = 16
    graph_filters: int = 32
    k: int = 20
    hidden: int = 64
    attention: bool = True  # false joins the views by plain concatenation
    dropout: float = 0.3
    word_dropout: float = 0.1
    table_rate: float = 0.3


def train_multiview(job: Job) -> Fitted:
    settings = job.options.method_settings(MultiViewSettings())
    names = job.options.method.split("+")
    vocabulary = Vocabulary.count(tokenise(job.train.texts), settings.min_count, settings.words)
    features = WordFeatures(vocabulary, settings.buckets, graph="dgcnn" in names)
    views = {
        "cnn": spec(CnnView, inputs=settings.width, filters=settings.filters, dropout=settings.dropout),
        "dgcnn": spec(
            DgcnnView,
            inputs=settings.width,
            channels=[settings.graph_width] * 3 + [1],
            k=settings.k,
            filters=settings.graph_filters,
            dropout=settings.dropout,
        ),
    }
    description = spec(
        MultiView,
        words={"rows": features.table_rows, "width": settings.width, "word_dropout": settings.word_dropout},
        views={name: views[name] for name in names},
        hidden=settings.hidden,
        classes=len(job.labels),
        dropout=settings.dropout,
        attention=settings.attention,
    )
    network = build(description)
    assert isinstance(network, MultiView) and network.words
    if settings.vectors != "random":
        start_table(
            network.words, features, encoder_vectors(vocabulary.words, settings.vectors, settings.width)
        )

    posts = len(job.train)
    schedule = Schedule(
        epochs=int(np.clip(round(800 / posts**0.5), 2, 40)),
        batch_size=int(np.clip(2 ** round(np.log2(posts**0.5 / 2)), 8, 256)),
        learning_rate=3e-3,
        table_rate=settings.table_rate,
    ).overridden(job.options)
    history = fit(
        network, features.encode(job.train.texts), features.encode(job.validation.texts), job, schedule
    )
    return Fitted(features, network, description, asdict(settings) | asdict(schedule), history)

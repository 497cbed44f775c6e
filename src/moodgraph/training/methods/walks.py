"""Train T+MLN: a CNN on the text, beside CNNs on random walks of the post's graph."""

from dataclasses import replace

from moodgraph.features.paper.walk_features import WALKS, WalkFeatures, count_trigrams
from moodgraph.nets.build import spec
from moodgraph.nets.walks import WalksView
from moodgraph.training.job import Fitted, Job
from moodgraph.training.methods.multiview import Inputs, train_views, view_spec, word_features
from moodgraph.training.methods.multiview_settings import MultiViewSettings

_TRIGRAM_POSTS = 300_000


def train_walks(job: Job) -> Fitted:
    defaults = replace(MultiViewSettings.for_size(len(job.train)), attention=False)
    settings = defaults.chosen(job.options, ["cnn", "walks"])
    words, vectors = word_features(job, settings, graph=False)
    sample = job.train.texts.gather_every(-(-len(job.train) // _TRIGRAM_POSTS))
    features = WalkFeatures(words.vocabulary, words.buckets, False, count_trigrams(sample, words.vocabulary))
    walks = spec(
        WalksView,
        inputs=settings.width,
        walks=WALKS,
        filters=settings.graph_filters,
        width=60,
        dropout=settings.dropout,
    )
    views = {"cnn": view_spec("cnn", settings), "walks": walks}
    return train_views(job, settings, Inputs.of(job, features, vectors), views)

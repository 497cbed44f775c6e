"""The post vectors that the encoders learn beside their tasks, so that tuning does not lose a post's subject."""

import numpy as np
import polars as pl
import torch
from torch import nn

from moodgraph.training.forward import network_outputs
from recipes.encoders import VECTOR_WIDTH, Encoder, opened

_FITTED_POSTS = 6000


def narrowed(sentence_encoder: Encoder, unlabelled: pl.DataFrame) -> Encoder:
    """The encoder, with its vectors cut to their leading components on old and recent English posts."""
    english = unlabelled.filter(language="en")
    texts = pl.concat([english.filter(source="recent")[:_FITTED_POSTS], english[:_FITTED_POSTS]])["text"]
    features, network = opened(sentence_encoder)
    network.vector = nn.Identity()
    vectors = nn.functional.normalize(network_outputs(network, features.encode(texts.str.head(200)))[1])
    axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors.flip(1)[:, :VECTOR_WIDTH].T.contiguous()
    head = {"vector.weight": axes, "vector.bias": torch.zeros(VECTOR_WIDTH)}
    return sentence_encoder | {"weights": sentence_encoder["weights"] | head}


def with_vectors(posts: pl.DataFrame, sentence_encoder: Encoder, every: int) -> pl.DataFrame:
    """Adds a `vector` to one in `every` posts without a target, read from its `english` if it has one."""
    features, network = opened(sentence_encoder)
    texts = posts.select(pl.coalesce(pl.selectors.by_name("english", "text", require_all=False))).to_series()
    rows = np.flatnonzero(posts["target"].is_null())[::every]
    vectors = np.full((len(posts), VECTOR_WIDTH), np.nan, np.float32)
    vectors[rows] = network_outputs(network, features.encode(texts[rows]))[1].numpy()
    return posts.with_columns(vector=pl.Series(vectors))

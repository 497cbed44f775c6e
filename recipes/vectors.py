"""Post vectors that the encoders learn beside their tasks, so that tuning keeps a post's subject."""

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn

from moodgraph.text.tokens import has_tokens
from moodgraph.training.forward import network_outputs
from recipes.encoders import VECTOR_WIDTH, Encoder, opened

_FITTED_POSTS = 6000


def _english(unlabelled: pl.DataFrame) -> pl.Series:
    english = unlabelled.filter(language="en")
    texts = pl.concat([english.filter(source="recent")[:_FITTED_POSTS], english[:_FITTED_POSTS]])["text"]
    return texts.str.head(200).filter(has_tokens(texts.str.head(200)))


def _mean_states(encoder: Encoder, texts: pl.Series) -> Tensor:
    features, network = opened(encoder)
    network.vector = nn.Identity()
    return network_outputs(network, features.encode(texts))[1]


def _with_head(encoder: Encoder, weight: Tensor) -> Encoder:
    head = {"vector.weight": weight.T.contiguous(), "vector.bias": torch.zeros(VECTOR_WIDTH)}
    return encoder | {"weights": encoder["weights"] | head}


def narrowed(sentence_encoder: Encoder, unlabelled: pl.DataFrame) -> Encoder:
    """The encoder, with its vectors cut to their leading components on old and recent English posts."""
    vectors = nn.functional.normalize(_mean_states(sentence_encoder, _english(unlabelled)))
    axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors.flip(1)[:, :VECTOR_WIDTH]
    return _with_head(sentence_encoder, axes)


def aligned(encoder: Encoder, sentence_encoder: Encoder, unlabelled: pl.DataFrame) -> Encoder:
    """Another sentence encoder, with its vectors mapped into the first one's space by least squares."""
    texts, (features, network) = _english(unlabelled)[::2], opened(sentence_encoder)
    states, wanted = _mean_states(encoder, texts), network_outputs(network, features.encode(texts))[1]
    products = states.T @ states
    ridge = 0.05 * products.diagonal().mean() * torch.eye(len(products))
    return _with_head(encoder, torch.linalg.solve(products + ridge, states.T @ wanted))


def with_vectors(posts: pl.DataFrame, sentence_encoder: Encoder, every: int) -> pl.DataFrame:
    """Adds a `vector` to one in `every` posts without a target, read from its `english` if it has one."""
    features, network = opened(sentence_encoder)
    texts = posts.select(pl.coalesce(pl.selectors.by_name("english", "text", require_all=False))).to_series()
    rows = np.flatnonzero(posts["target"].is_null())[::every]
    vectors = np.full((len(posts), VECTOR_WIDTH), np.nan, np.float32)
    vectors[rows] = network_outputs(network, features.encode(texts[rows]))[1].numpy()
    return posts.with_columns(vector=pl.Series(vectors))

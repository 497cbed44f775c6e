"""The vocabulary of `fast`, its first word vectors, and its training."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch

from moodgraph.arrays import Floats
from moodgraph.features.words import WordFeatures
from moodgraph.nets.build import build, spec
from moodgraph.nets.cnn import CnnView
from moodgraph.nets.dgcnn import DgcnnView
from moodgraph.nets.multiview import MultiView
from moodgraph.text.tokens import tokenise
from moodgraph.text.vocabulary import Vocabulary
from moodgraph.training.embeddings.start_vectors import start_table
from moodgraph.training.forward import network_outputs
from moodgraph.training.loop import Schedule
from recipes import encoders
from recipes.corpus import ANSWERS, COLUMNS
from recipes.encoders import Encoder, fitted
from recipes.fast_posts import DICTIONARIES, common_words

_WIDTH = 64
_BUCKETS = 65_536
_FEWEST_USES = 2
_ENGLISH_LEAD = 3  # most posts are English, so a word that two languages share is read as English
_VARIANCES = 0.2, 0.1, 0.7  # of sentiment, the other tasks and meaning, in the first word vectors


@dataclass(frozen=True)
class Student:
    """Sizes are set by speed. The graph's channels add up to 16, which suits the fastest kernels."""

    filters: int = 64
    hidden: int = 96
    dropout: float = 0.05
    word_dropout: float = 0.08
    epochs: int = 3
    learning_rate: float = 5e-3
    table_rate: float = 0.5
    seed: int = 0


def _counted(texts: pl.Series, most: int) -> pl.DataFrame:
    tokens = tokenise(texts)
    uses = dict(zip(tokens.words, np.bincount(tokens.ids) / len(tokens.ids), strict=True))
    kept = Vocabulary.count(tokens, _FEWEST_USES, most).words
    return pl.DataFrame({"text": kept, "use": [uses[word] for word in kept]})


def words(english: pl.DataFrame, others: pl.DataFrame, sizes: dict[str, int]) -> pl.DataFrame:
    """The vocabulary, commonest first: each word as `text`, and whether it is mostly used in `english`."""
    common = pl.Series(
        [word for language in DICTIONARIES for word in common_words(language, sizes["dictionary"])]
    )
    parts = [
        _counted(english["text"], sizes["english"]).with_columns(pl.col("use") * _ENGLISH_LEAD, english=True),
        _counted(others["text"], sizes["others"]).with_columns(english=False),
        pl.DataFrame({"text": tokenise(common).words}).with_columns(use=0.0, english=False),
    ]
    ranked = pl.concat(parts).sort("use", descending=True, maintain_order=True)
    return ranked.unique("text", keep="first", maintain_order=True).drop("use")


def read_alone(words: pl.DataFrame, encoder: Encoder, english: bool) -> pl.DataFrame:
    """What an encoder makes of each word of its languages: `logits` and a `vector`, less their means."""
    words, (features, network) = words.filter(english=english), encoders.opened(encoder)
    logits, vectors = network_outputs(network, features.encode(words["text"].str.replace("^#(.)", "$1")))
    # A word in which the encoder finds nothing to read gets the mean.
    found = {"logits": logits, "vector": torch.nn.functional.normalize(vectors)}
    return words.with_columns(
        pl.Series(name, (rows - rows.nanmean(0)).nan_to_num().numpy()) for name, rows in found.items()
    )


def _scaled(columns: Floats, variance: float) -> Floats:
    return columns * np.sqrt(variance / columns.var(axis=0).sum())


def word_vectors(words: pl.DataFrame, *read: pl.DataFrame) -> pl.DataFrame:
    """A word's first vector holds the encoders' answers for it, and the leading components of its meaning."""
    words = words.join(pl.concat(read).drop("english"), on="text", maintain_order="left")
    logits, vectors = words["logits"].to_numpy(), words["vector"].to_numpy()
    feeling = logits[:, :3] @ np.array([[-1, 0, 1], [0.5, -1, 0.5]]).T  # polarity, and its strength
    others = [ANSWERS.index(column) for column in COLUMNS["emotion"] + COLUMNS["toxicity"]]
    tasks = logits[:, others] * words["english"].to_numpy()[:, None]
    axes = np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, ::-1][:, : _WIDTH - 2 - len(others)]
    joined = np.hstack(list(map(_scaled, (feeling, tasks, vectors @ axes), _VARIANCES)))
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(_WIDTH, _WIDTH))).Q  # int8 suits even columns
    return words.select("text", vector=pl.Series((joined @ turn).astype(np.float32)))


def opened(student: dict[str, Any]) -> tuple[WordFeatures, MultiView]:
    network = build(student["network"])
    network.load_state_dict(student.get("weights", {}), strict=False)
    return WordFeatures(Vocabulary(student["words"]), _BUCKETS, graph=True), network


def trained(posts: pl.DataFrame, words: pl.DataFrame, how: Student, work: Path) -> dict[str, Any]:
    torch.manual_seed(how.seed)
    shared = {"inputs": _WIDTH, "dropout": how.dropout}
    description = spec(
        MultiView,
        words={"rows": 1 + len(words) + _BUCKETS, "width": _WIDTH, "word_dropout": how.word_dropout},
        views={
            "cnn": spec(CnnView, filters=how.filters, **shared),
            "dgcnn": spec(DgcnnView, channels=[15, 1], k=20, filters=16, **shared),
        },
        hidden=how.hidden,
        classes=len(ANSWERS),
        dropout=how.dropout,
        attention=True,
        gentle=True,
    )
    student = {"network": description, "words": words["text"].to_list()}
    features, network = opened(student)
    start_table(network.words, features, words["vector"].to_numpy())
    schedule = Schedule(how.epochs, 256, how.learning_rate, how.table_rate, steps_between_checks=10**6)
    history = fitted(network, features, posts.drop("target", strict=False), schedule, how.seed, work)
    return student | {"weights": network.state_dict(), "history": history}

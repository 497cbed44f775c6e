"""Tune a multilingual encoder, as a teacher for the languages that have few labelled posts."""

from pathlib import Path

import polars as pl
from teacher import tuned_encoder
from word_vectors import ENCODER

from moodgraph import Model

# The encoder has not met Hindi in Latin letters, and the code-mixed sets have many labels.
LANGUAGES = ["ar", "de", "es", "fr", "it", "pt"]
_ENGLISH_POSTS = 2000


def multilingual_teacher(posts: pl.DataFrame, folder: Path, seed: int) -> Model:
    own = posts.filter(pl.col("lang").is_in(LANGUAGES))
    english = posts.filter(source="semeval", development=False).sample(_ENGLISH_POSTS, seed=seed)
    train, held = pl.concat([own.filter(development=False), english]), own.filter("development")
    return tuned_encoder(ENCODER, train, held, folder, epochs=3, learning_rate=6e-5, prior="even", seed=seed)

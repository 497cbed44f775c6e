"""Tune an English encoder on the labelled posts: the teacher of `fast`, and the heart of `accurate`.

    python recipes/teacher.py DATA_FOLDER -o FOLDER [--seed N]

Run it again to go on after a stop.
"""

import argparse
from pathlib import Path
from typing import Any

import polars as pl
from corpus import labelled_posts
from templates import swap_groups, template_posts

import moodgraph

ENCODER = "intfloat/e5-small-v2"
# Posts taken from each source; None takes all.
MIX = {
    "semeval": None,
    "semeval2018_valence": None,
    "dynasent": None,
    "tweet_sentiment_extraction": 5000,
    "goemotions": 2500,
}
TEMPLATE_POSTS = 1500
VALIDATION_POSTS = 2000


def tuned_encoder(
    encoder: str, train: pl.DataFrame, held: pl.DataFrame, folder: Path, **how: Any
) -> moodgraph.Model:
    """Its checkpoints are kept beside `folder`, so that a stopped run goes on."""
    return moodgraph.train(
        train["text"],
        train["label"],
        "bert",
        encoder=encoder,
        validation=(held["text"], held["label"]),
        settings={"frozen_layers": 3},
        checkpoints=f"{folder}.checkpoints",
        resume=True,
        verbose=True,
        **how,
    )


def train_teacher(data: Path, folder: Path, seed: int) -> moodgraph.Model:
    posts = labelled_posts(data).sample(fraction=1, shuffle=True, seed=seed)
    parts = [posts.filter(source=name, development=False)[:most] for name, most in MIX.items()]
    train = pl.concat([*parts, template_posts(seed).sample(TEMPLATE_POSTS, seed=seed)], how="diagonal")
    held = posts.filter(pl.col("source").str.starts_with("semeval"), "development")[:VALIDATION_POSTS]
    train = train.with_columns(swap_groups(train["text"], seed))
    model = tuned_encoder(ENCODER, train, held, folder, epochs=2, prior="uniform", seed=seed)
    model.save(folder)
    return model


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    train_teacher(arguments.data, arguments.output, arguments.seed)

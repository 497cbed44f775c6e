"""Teachers for the languages that the English encoder cannot read, and posts for them to label."""

import random

import numpy as np
import polars as pl
from corpus import SHARES

import moodgraph
from moodgraph import Model

SPLICES = 4  # for each labelled post
_FEWEST_FOR_A_NETWORK = 10_000


def spliced(texts: pl.Series, count: int, seed: int) -> pl.Series:
    """Runs of words from one post or two, since most of these languages have no unlabelled posts here."""
    chance, posts = random.Random(seed), [text.split() for text in texts]

    def run() -> list[str]:
        words = chance.choice(posts)
        size = chance.randint(min(3, len(words)), len(words))
        return [
            word for word in words[chance.randint(0, len(words) - size) :][:size] if chance.random() > 0.1
        ]

    return pl.Series("text", [" ".join(run() + run() * (chance.random() < 0.6)) for _ in range(count)])


def member(posts: pl.DataFrame, method: str, seed: int) -> Model:
    return moodgraph.train(
        posts["text"], posts["label"], method, prior="even", validation_share=0.07, seed=seed
    )


def committee(posts: pl.DataFrame, shared: Model, seed: int) -> list[Model]:
    """`shared` has learned all languages at once. The others learn just this one, and err differently."""
    methods = ["logistic"] + ["cnn+dgcnn"] * (len(posts) >= _FEWEST_FOR_A_NETWORK)
    return [shared, *(member(posts, method, seed) for method in methods)]


def taught_posts(labelled: pl.DataFrame, unlabelled: pl.DataFrame, shared: Model, seed: int) -> pl.DataFrame:
    """`text`, `lang`, and each committee's mean probabilities."""
    parts = []
    for (lang,), posts in labelled.filter(pl.col("lang") != "en").group_by("lang", maintain_order=True):
        made = spliced(posts["text"], SPLICES * len(posts), seed)
        texts = pl.concat([unlabelled.filter(lang=lang)["text"], made])
        answers = [member.in_any_language().probabilities(texts) for member in committee(posts, shared, seed)]
        shares = pl.DataFrame(np.mean(answers, axis=0), SHARES)
        parts.append(shares.with_columns(text=texts, lang=pl.lit(lang)))
    return pl.concat(parts).drop_nans()

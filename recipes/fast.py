"""Build the bundled `fast` model by distillation.

    python recipes/fast.py DATA_FOLDER -o src/moodgraph/bundled/fast --teacher FOLDER --work FOLDER

Each stage is kept in the work folder, so running it again goes on after a stop.
`--method cnn` leaves out the graph view, to measure what that adds.
"""

import argparse
from pathlib import Path

import polars as pl
from card import describe
from contrasts import contrast_posts
from corpus import SHARES, labelled_posts, unlabelled_posts
from other_languages import taught_posts
from templates import swap_groups, template_posts
from transfer import english_posts, taught_english
from weak_labels import weighed_by_emoji
from word_vectors import write_vectors

import moodgraph
from moodgraph import Model
from moodgraph.training.prepare import readable

# Sizes are set by speed. The graph's channels add up to 16, which suits the fastest kernels.
SIZES = {"filters": 48, "graph_width": 15, "graph_layers": 2, "graph_filters": 16, "k": 20}
# A student underfits, so it gets high rates and next to no dropout.
STUDENT = {"epochs": 6, "batch_size": 256, "learning_rate": 8e-3}
STUDENT_SETTINGS = {"dropout": 0.0, "word_dropout": 0.04, "table_rate": 1.0}
CONTRASTS = 4000
LANGUAGES = {
    "scripts": ["ARABIC", "LATIN"],
    # CLD2's codes. It often takes Spanish and Portuguese for Galician.
    "codes": ["ar", "de", "en", "es", "fr", "gl", "hi", "it", "pt"],
}


def columns(posts: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    return posts["text"], posts["label"]


def prepare(data: Path, posts: pl.DataFrame, vectors: Path, others: Path, seed: int) -> None:
    """The word vectors, and the posts in other languages with their teachers' answers."""
    public, unlabelled = posts.filter(development=False), unlabelled_posts(data)
    if not vectors.exists():
        write_vectors(public["text"], unlabelled["text"], vectors)
    shared = moodgraph.train(
        *columns(public),
        "cnn+dgcnn",
        validation=columns(posts.filter("development")),
        settings=SIZES | {"vectors": vectors, "dropout": 0.2, "table_rate": 0.3},
        epochs=2,
        batch_size=128,
        prior="even",
        seed=seed,
    )
    taught_posts(public, unlabelled, shared, seed).write_parquet(partial := others.with_suffix(".partial"))
    partial.replace(others)


def build_fast(data: Path, teacher: Path, work: Path, method: str, seed: int) -> Model:
    work.mkdir(parents=True, exist_ok=True)
    posts, vectors, others = labelled_posts(data), work / "vectors.bin", work / f"others.{seed}.parquet"
    posts = posts.filter(readable(posts["text"]))
    if not others.exists():
        prepare(data, posts, vectors, others, seed)
    english = weighed_by_emoji(taught_english(english_posts(data, seed), teacher, work))
    # Groups are swapped after the teacher has answered, so that no name keeps the mood of its posts.
    english = english.with_columns(swap_groups(english["text"], seed))
    parts = english, pl.read_parquet(others)
    taught = pl.concat([part.select("text", pl.col(SHARES).cast(pl.Float32)) for part in parts])
    known = posts.filter(pl.col("lang") != "en", development=False).select("text", "label")
    model = moodgraph.distil(
        taught["text"],
        taught,
        method,
        labelled=columns(pl.concat([known, template_posts(seed), contrast_posts(CONTRASTS, seed)])),
        validation=columns(posts.filter("development")),
        settings=SIZES | STUDENT_SETTINGS | {"vectors": vectors},
        prior="even",
        seed=seed,
        checkpoints=work / f"student.{seed}",
        resume=True,
        verbose=True,
        **STUDENT,
    )
    model.manifest["languages"] = LANGUAGES
    return model


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--teacher", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--method", default="cnn+dgcnn")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    fast = build_fast(given.data, given.teacher, given.work, given.method, given.seed)
    describe(fast, "fast", given.data)
    fast.save(given.output)

"""Build the bundled `fast` model.

    python recipes/fast.py DATA_FOLDER -o src/moodgraph/bundled/fast --work FOLDER [--seed N]

Word vectors and checkpoints are kept in the work folder, so running it again goes on after a stop.
"""

import argparse
import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from card import describe
from corpus import LABELS, labelled_posts, unlabelled_posts
from templates import swap_groups, template_posts
from weak_labels import weakly_labelled
from word_vectors import blend, choose_vocabulary, sentence_vectors

from moodgraph import Model
from moodgraph.arrays import Floats
from moodgraph.labels import class_numbers
from moodgraph.text.tokens import tokenise
from moodgraph.text.word_features import WordFeatures
from moodgraph.training.fasttext import fasttext_vectors
from moodgraph.training.job import Job, Labelled
from moodgraph.training.loop import Schedule, fit
from moodgraph.training.multiview import Inputs, train_views, view_spec
from moodgraph.training.multiview_settings import MultiViewSettings
from moodgraph.training.options import TrainOptions
from moodgraph.training.prepare import readable
from moodgraph.training.train import finish

# Sizes are set by speed: this network takes about 15 microseconds a post on one core.
SETTINGS = MultiViewSettings(
    vectors="fasttext and a sentence encoder",
    vector_passes=1.5,
    width=64,
    words=100_000,
    buckets=65_536,
    filters=48,
    graph_width=16,
    graph_filters=16,
    k=20,
    hidden=64,
    dropout=0.2,
    word_dropout=0.1,
    table_rate=0.2,
)
OPTIONS = TrainOptions("cnn+dgcnn", batch_size=128, learning_rate=3e-3, prior="uniform", verbose=True)
LAST_PASS = Schedule(epochs=1, batch_size=128, learning_rate=1e-3, table_rate=0.05)
LANGUAGES = {
    "scripts": ["ARABIC", "LATIN"],
    # CLD2's codes. It often takes Spanish and Portuguese for Galician.
    "codes": ["ar", "de", "en", "es", "fr", "gl", "hi", "it", "pt"],
}


def labelled(posts: pl.DataFrame) -> Labelled:
    """Classes weigh the same within each source, so that no style of post brings its source's class rates."""
    weights = posts.select(
        pl.len().over("source") / pl.len().over("source", "label") / len(LABELS)
    ).to_series()
    return Labelled(posts["text"], class_numbers(posts["label"], LABELS), weights.cast(pl.Float32).to_numpy())


def start(train: pl.Series, unlabelled: pl.Series, work: Path) -> tuple[WordFeatures, Floats]:
    texts = pl.concat([train, unlabelled])
    tokens = tokenise(texts)
    vocabulary = choose_vocabulary(texts, tokens, len(train), SETTINGS.words)
    key = hashlib.sha256("\n".join(vocabulary.words).encode()).hexdigest()[:16]

    def kept(name: str, make: Callable[[], Floats]) -> Floats:
        path = work / f"{name}.{key}.npy"
        if not path.exists():
            np.save(work / f"{name}.partial.npy", make())
            (work / f"{name}.partial.npy").replace(path)
        return np.load(path)

    with ThreadPoolExecutor() as pool:
        fasttext = pool.submit(
            kept,
            "fasttext",
            lambda: fasttext_vectors(tokens, vocabulary, SETTINGS.width, SETTINGS.vector_passes),
        )
        sentence = kept("sentence", lambda: sentence_vectors(vocabulary.words))
    features = WordFeatures(vocabulary, SETTINGS.buckets, graph=True)
    return features, blend(fasttext.result(), sentence, SETTINGS.width)


def build_fast(data: Path, work: Path, seed: int) -> Model:
    """A first model learns the labelled posts. A second also learns its guesses, corrected by emoji, and
    ends with one more pass over the labelled posts alone."""
    work.mkdir(parents=True, exist_ok=True)
    posts, unlabelled = labelled_posts(data), unlabelled_posts(data)
    posts = posts.filter(readable(posts["text"]))
    public, held = posts.filter(development=False), posts.filter("development")
    features, vectors = start(public["text"], unlabelled["text"], work)
    written = template_posts(seed).with_columns(source=pl.lit("templates"), development=False)
    known = labelled(pl.concat([public, written]))

    def stage(parts: list[Labelled], epochs: int) -> tuple[Job, Inputs]:
        train = Labelled.joined(parts)
        train = replace(train, texts=swap_groups(train.texts, seed))
        options = replace(OPTIONS, seed=seed, epochs=epochs, checkpoints=work, resume=True)
        job = Job(train, labelled(held), LABELS, options)
        return job, Inputs.of(job, features, vectors)

    views = {name: view_spec(name, SETTINGS) for name in ("cnn", "dgcnn")}
    views["dgcnn"]["channels"] = [16, 16, 15, 1]  # a multiple of 16 in all suits the fastest kernels
    job, inputs = stage([known], epochs=2)
    first = finish(train_views(job, SETTINGS, inputs, views, "first"), job)
    wide_job, wide_inputs = stage([known] * 3 + [weakly_labelled(unlabelled, first, seed)], epochs=1)
    second = train_views(wide_job, SETTINGS, wide_inputs, views, "second")
    history = fit(second.network, inputs.train, inputs.validation, job, LAST_PASS, "last")
    model = finish(replace(second, history=history), job)
    model.manifest["languages"] = LANGUAGES
    return model


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    fast = build_fast(arguments.data, arguments.work, arguments.seed)
    describe(fast, arguments.data)
    fast.save(arguments.output)

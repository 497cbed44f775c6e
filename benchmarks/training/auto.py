"""`train --method auto` beside logistic regression on TF-IDF and on a frozen encoder, by macro F1.

MOODGRAPH_DATA=... python -m benchmarks.training.auto [TASK ...] [--seeds 3] [--tested 2000] [--coverage]

`--coverage` counts how often the printed interval holds the test figure, over 20 draws of the labels.
"""

import argparse
import time
from functools import cache

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.preprocessing import StandardScaler

import moodgraph
from benchmarks.common import data_folder, posts, print_table
from moodgraph.features.batching import length_groups
from moodgraph.training.pretrained import load_encoder

LABELS = {"airline-500": 500, "airline-5000": 5000, "reasons-300": 300, "financial-300": 300}
DRAWS = 20


def split(task, tested):
    """Posts to draw labels from, and test posts."""
    if task.startswith("reasons"):
        rows = pl.read_csv(data_folder() / "tables/airline_Tweets.csv", infer_schema=False)
        rows = rows.select("text", label="negativereason").drop_nulls()
    else:
        rows = posts("airline" if task.startswith("airline") else "financial_news").select("text", "label")
    rows = rows.unique("text", keep="first", maintain_order=True).sample(fraction=1, shuffle=True, seed=0)
    return rows[tested:], rows[:tested]


@cache
def e5():
    tokenizer, network = load_encoder("intfloat/e5-small-v2")
    return tokenizer, network.requires_grad_(False)


@cache
def e5_vectors(texts):
    tokenizer, network = e5()
    ids = tokenizer([f"query: {text}" for text in texts], truncation=True)["input_ids"]
    vectors = np.empty((len(ids), network.config.hidden_size))
    for rows in length_groups(np.array([len(post) for post in ids]), 1024, most_padding=0):
        batch = tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
        vectors[rows] = network(**batch)[0].mean(1).numpy()
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def macro_f1(test, predictions):
    return 100 * f1_score(test["label"], predictions, labels=test["label"].unique(), average="macro")


def peers(train, test):
    """Each peer is given the penalty that is best on the test posts, which flatters it."""
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit(train["text"])
    scaled = StandardScaler().fit(e5_vectors(tuple(train["text"])))
    views = [
        ([words.transform(part["text"]) for part in (train, test)], [1, 10]),
        ([scaled.transform(e5_vectors(tuple(part["text"]))) for part in (train, test)], [0.01, 0.1, 1]),
    ]
    for (learned, asked), penalties in views:
        fits = (LogisticRegression(C=c, class_weight="balanced", max_iter=500) for c in penalties)
        yield max(macro_f1(test, fit.fit(learned, train["label"]).predict(asked)) for fit in fits)


def trained(train, test, seed):
    start = time.process_time()
    model = moodgraph.train(train, seed=seed).in_any_language()
    seconds = time.process_time() - start
    return model, macro_f1(test, model.score(test["text"])["prediction"].fill_null("unscored")), seconds


def row(task, seeds, tested, with_peers):
    pool, test = split(task, tested)
    figures, held = [], 0
    for seed in range(seeds):
        train = pool.sample(LABELS[task], seed=seed)
        train = train.filter(pl.len().over("label") > 1)  # a class needs two posts
        model, score, seconds = trained(train, test, seed)
        low, high = model.manifest.metrics["intervals"]["macro_f1"]
        held += low <= score / 100 <= high
        figures.append([*(peers(train, test) if with_peers else [np.nan] * 2), score, seconds])
    cells = [f"{np.mean(each):.1f} ({min(each):.1f}-{max(each):.1f})" for each in np.transpose(figures)]
    return [task, *cells, f"{held} of {seeds}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("tasks", nargs="*", default=list(LABELS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--tested", type=int, default=2000)
    parser.add_argument("--coverage", action="store_true")
    given = parser.parse_args()
    seeds = DRAWS if given.coverage else given.seeds
    rows = [row(task, seeds, given.tested, not given.coverage) for task in given.tasks]
    print_table(["Task", "TF-IDF", "Frozen e5", "`auto`", "CPU seconds", "Interval holds"], rows)

"""`train --method auto` beside TF-IDF with logistic regression, by macro F1 on held-out posts.

MOODGRAPH_DATA=... python -m benchmarks.training.auto
"""

import sys
import time

import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline

import moodgraph
from benchmarks.common import data_folder, print_table


def tasks():
    posts = data_folder() / "posts"
    airline = pl.read_parquet(posts / "airline.parquet").unique("text", keep="first", maintain_order=True)
    airline = airline.sample(fraction=1, shuffle=True, seed=0)
    for count in 500, 5000:
        yield f"Airline, {count:,} labels", airline[:count], airline[5000:]
    for name in "emotion", "stance":
        rows = pl.read_parquet(posts / f"tweeteval_{name}.parquet")
        yield f"TweetEval {name}", rows.filter(pl.col("split") != "test"), rows.filter(split="test")


def row(name, train, test):
    peer = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LogisticRegression(class_weight="balanced")
    ).fit(train["text"], train["label"])
    start = time.process_time()
    model = moodgraph.train(train["text"], train["label"])
    seconds = time.process_time() - start
    predictions = peer.predict(test["text"]), model.score(test["text"])["prediction"].fill_null("unscored")
    scores = (f1_score(test["label"], found, labels=model.labels, average="macro") for found in predictions)
    print(name, model.manifest.details["choice"], file=sys.stderr)
    chosen = model.manifest.details["choice"].partition(":")[0].removeprefix("Chose ")
    return [name, *(f"{100 * score:.1f}" for score in scores), chosen, f"{seconds:.0f}"]


if __name__ == "__main__":
    print_table(["Task", "TF-IDF", "`auto`", "It chose", "CPU seconds"], [row(*task) for task in tasks()])

"""A method on a tenth and on all of Sentiment140's training rows: accuracy, cost and peak memory.

Usage: entropy_sentiment140.py [METHOD]
"""

import resource
import sys
import time

import polars as pl

import moodgraph
from benchmarks.common import data_folder, print_table
from moodgraph.sklearn import PostClassifier
from moodgraph.training import loop
from moodgraph.training.methods import entropy_pca

method = sys.argv[1] if len(sys.argv) > 1 else "entropy-pca"
posts = pl.scan_parquet(data_folder() / "posts/sentiment140/*.parquet")
train, test = (posts.filter(split=name).select("text", "label").collect() for name in ("train", "test"))
per_epoch = []


def timed_loop(*arguments):
    started = time.process_time()
    history = loop.fit(*arguments)
    per_epoch.append(f"{(time.process_time() - started) / history[-1]['epoch']:.1f}")
    return history


entropy_pca.fit = timed_loop
moodgraph.train(train["text"][:200], train["label"][:200], method)  # loads the libraries

rows = []
for part in train.head(len(train) // 10), train:
    started = time.process_time()
    # 512 is the default for all rows; the tenth gets it too, so that their epochs compare.
    classifier = PostClassifier(method, batch_size=512).fit(part["text"], part["label"])
    seconds = time.process_time() - started
    accuracy = (classifier.predict(test["text"]) == test["label"].to_numpy()).mean()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1 << 30 if sys.platform == "darwin" else 1 << 20
    )
    epoch = per_epoch[-1] if per_epoch else ""
    rows.append([f"{len(part):,}", f"{100 * accuracy:.1f}", f"{seconds:.0f}", epoch, f"{peak:.1f}"])
print_table(["Rows", "Accuracy", "CPU seconds in all", "CPU seconds an epoch", "Peak GB"], rows)

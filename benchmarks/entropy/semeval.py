"""`entropy-pca` and its baselines on SemEval-2013: train and dev to test, three seeds."""

import time

import numpy as np
import polars as pl

from benchmarks.common import data_folder, print_table
from moodgraph.training.comparison.running import compare

METHODS = [
    "entropy-pca",
    "entropy-pca:paper=true",
    "entropy-pca:paper=true:dropout=0",
    *("logistic", "svm", "mlp", "random-forest", "boosting", "knn"),
]

posts = pl.read_parquet(data_folder() / "posts/semeval.parquet")
train = posts.filter(pl.col("part").is_in(["2013-train", "2013-dev"]))
test = posts.filter(part="2013-test")
compare(train["text"][:200], train["label"][:200], "logistic", folds=2)  # loads the libraries

rows = []
for method in METHODS:
    started = time.process_time()
    runs = [
        compare(train["text"], train["label"], method, test=(test["text"], test["label"]), seed=seed)
        for seed in range(3)
    ]
    cells = []
    for name in "accuracy", "macro_f1":
        figures = [100 * run["methods"][method]["metrics"][name] for run in runs]
        cells.append(f"{np.mean(figures):.1f} ({min(figures):.1f} to {max(figures):.1f})")
    rows.append([f"`{method}`", *cells, f"{(time.process_time() - started) / len(runs):.0f}"])
print_table(["Method", "Accuracy", "Macro F1", "CPU seconds a run"], rows)

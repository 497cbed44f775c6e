"""The paper's Table 3 on 5,000 rows of Sentiment140: train on 30% to 90% of them, and test on the rest."""

import polars as pl

from benchmarks.common import data_folder, print_table
from moodgraph.training.comparison.running import compare

METHODS = [
    "entropy-pca",
    "entropy-pca:paper=true",
    *("svm", "mlp", "random-forest", "boosting", "logistic", "knn"),
]

posts = (
    pl.scan_parquet(data_folder() / "posts/sentiment140/*.parquet").filter(split="train").tail(5000).collect()
)
runs = compare(posts["text"], posts["label"], METHODS, sweep=True)["sweep"]
print_table(
    ["Accuracy", *(f"{run['training_share']:.0%}" for run in runs)],
    [
        [f"`{name}`", *(f"{100 * run['methods'][name]['metrics']['accuracy']:.1f}" for run in runs)]
        for name in METHODS
    ],
)

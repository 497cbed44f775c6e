"""`entropy-pca` with and without the class balancer, on airline posts cut to 5% positive. Three seeds."""

import numpy as np
import polars as pl

import moodgraph
from benchmarks.common import data_folder, print_table
from moodgraph.arrays import softmax
from moodgraph.labels import class_numbers
from moodgraph.stats.metrics import measure
from moodgraph.training.calibration import calibrate_one_of
from moodgraph.training.data.prepare import prepare
from moodgraph.training.data.split import held_out
from moodgraph.training.options import TrainOptions

posts = pl.read_parquet(data_folder() / "posts/airline.parquet")
labels = sorted(posts["label"].unique())
others = posts.filter(pl.col("label") != "positive")
posts = pl.concat([others, posts.filter(label="positive").sample(round(len(others) * 5 / 95), seed=0)])
classes = class_numbers(posts["label"], labels)

figures = {}
for seed in range(3):
    tested = held_out(posts["text"], classes, labels, 0.3, seed)
    train, test = posts.filter(~tested), posts.filter(tested)
    held = prepare(train["text"], train["label"], TrainOptions(seed=seed)).validation
    for balance in False, True:
        model = moodgraph.train(train["text"], train["label"], "entropy-pca", seed=seed, balance=balance)
        logits, counts = model.logits(test["text"]), np.array(model.manifest.data.counts)
        outputs = {"none, as in the paper": logits}
        for prior in "observed", "macro-f1", "uniform":
            fitted = calibrate_one_of(model.logits(held.texts), held.classes, prior, counts)
            outputs[f"`--prior {prior}`"] = logits / fitted.temperature + fitted.bias
        for name, output in outputs.items():
            found = measure(classes[tested], softmax(output), labels)
            rare = found["per_class"]["positive"]
            row = rare["recall"], rare["precision"], found["macro_f1"], found["accuracy"]
            figures.setdefault(name, {}).setdefault("on" if balance else "off", []).append(row)

print(f"{len(posts):,} posts; {rare['support']} positive test posts a seed\n")
print_table(
    ["Calibration", "Balancer", "Positive recall", "Positive precision", "Macro F1", "Accuracy"],
    [
        [name, balancer, *(f"{100 * mean:.1f}" for mean in np.mean(rows, axis=0))]
        for name, by_balancer in figures.items()
        for balancer, rows in by_balancer.items()
    ],
)

"""`cnn+dgcnn` on Sentiment140: accuracy and memory on all of it, and cost at ten times the rows.

python -m benchmarks.multiview.scale FOLDER [full] [growth]

FOLDER keeps the model. Times are processor time, so set OMP_NUM_THREADS=1 to compare them with the docs.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np
import polars as pl

import moodgraph
from benchmarks.common import MOODGRAPH, data_folder, print_table, process_cost
from moodgraph.training.data.prepare import prepare
from moodgraph.training.methods.multiview import Inputs, train_views, view_spec, word_features
from moodgraph.training.methods.multiview_settings import MultiViewSettings
from moodgraph.training.options import TrainOptions


def posts(split: str) -> pl.LazyFrame:
    scan = pl.scan_parquet(data_folder() / "posts" / "sentiment140" / "*")
    return scan.filter(split=split).select("text", "label")


def full(folder: Path) -> None:
    """The whole `moodgraph train` command, with its defaults."""
    table, model, before = folder / "sentiment140.parquet", folder / "sentiment140", os.times()
    posts("train").sink_parquet(table)
    cost = process_cost([*MOODGRAPH, "train", table, "--method", "cnn+dgcnn", "-o", model])
    seconds = sum(os.times()[2:4]) - sum(before[2:4])
    test, trained = posts("test").collect(), moodgraph.load(model, any_language=True)
    right = (trained.score(test["text"])["prediction"] == test["label"]).fill_null(False)
    print_table(
        ["Validation accuracy", "Test accuracy", "Peak memory, MB", "Processor seconds"],
        [
            [
                f"{100 * trained.manifest.metrics['accuracy']:.2f}",
                f"{100 * np.mean(right.to_numpy()):.2f}",
                round(cost.peak_mb),
                round(seconds),
            ]
        ],
    )


def growth(folder: Path) -> None:
    """One epoch with its validation, and the work before it. The batch size is held still."""
    settings, rows = MultiViewSettings(), []
    views = {name: view_spec(name, settings) for name in ("cnn", "dgcnn")}
    for count in 500, 15_000, 150_000:  # the first only warms up
        part, start = posts("train").head(count).collect(), time.process_time()
        job = prepare(part["text"], part["label"], TrainOptions("cnn+dgcnn", epochs=1, batch_size=128))
        inputs = Inputs.of(job, *word_features(job, settings, graph=True))
        ready = time.process_time()
        train_views(job, settings, inputs, views)
        rows.append([count, ready - start, time.process_time() - ready])
    cells = [[f"{count:,}", f"{before:.1f}", f"{epoch:.1f}"] for count, before, epoch in rows[1:]]
    ratios = [f"{large / small:.1f}×" for small, large in zip(*rows[1:], strict=True)]
    print_table(["Rows", "Vectors and encoding, s", "One epoch, s"], [*cells, ratios])


if __name__ == "__main__":
    parts = {"full": full, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.parts:
        parts[name](arguments.folder)

"""A three-class model on the test sets that bundled models never see.

    python -m benchmarks.models.accuracy [MODEL]

An unscored post counts as a neutral prediction, so refusing hard posts cannot raise a figure.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

import moodgraph
from benchmarks.common import data_folder
from moodgraph.labels import class_numbers
from moodgraph.stats.metrics import measure

LANGUAGES = {
    "ar": "Arabic",
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "hi": "Hindi, romanised",
    "it": "Italian",
    "pt": "Portuguese",
}


def test_sets(data: Path) -> dict[str, pl.DataFrame]:
    def posts(name: str) -> pl.DataFrame:
        return pl.read_parquet(data / "posts" / f"{name}.parquet")

    return {
        "SemEval-2017": posts("semeval").filter(part="2017-test"),
        "Airline": posts("airline"),
        "Sanders": posts("sanders").filter(pl.col("label") != "irrelevant"),
        "SentiMix Hindi-English": posts("sentimix_hinglish").filter(split="test"),
        **{
            f"UMSAB {name}": posts("umsab").filter(split="test", lang=code)
            for code, name in LANGUAGES.items()
        },
    }


def accuracy_figures(model: moodgraph.Model, data: Path) -> dict[str, dict]:
    figures = {}
    for name, posts in test_sets(data).items():
        shares = model.probabilities(posts["text"])
        unscored = np.isnan(shares[:, 0])
        shares[unscored] = [label == "neutral" for label in model.labels]
        truth = class_numbers(posts["label"], model.labels)
        figures[name] = measure(truth, shares, model.labels) | {"unscored": unscored.mean()}
    return figures


def accuracy_table(figures: dict[str, dict]) -> str:
    lines = [
        "| Test set | Posts | Macro recall | Macro F1 | Calibration error | Unscored |",
        "| --- |" + " --: |" * 5,
    ]
    lines += [
        f"| {name} | {row['posts']:,} | {100 * row['macro_recall']:.1f} | {100 * row['macro_f1']:.1f} "
        f"| {row['calibration_error']:.3f} | {row['unscored']:.2%} |"
        for name, row in figures.items()
    ]
    mean = np.mean([row["macro_f1"] for name, row in figures.items() if name.startswith("UMSAB")])
    return "\n".join(lines) + f"\n\nMean macro F1 over the UMSAB languages: {100 * mean:.1f}."


if __name__ == "__main__":
    print(accuracy_table(accuracy_figures(moodgraph.load(*sys.argv[1:]), data_folder())))

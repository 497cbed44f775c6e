"""Emotion, toxicity, irony and feeling toward a target, on test sets that bundled models never see.

    python -m benchmarks.models.tasks [MODEL]

A post without an answer counts as one of which no label holds, or as literal.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

import moodgraph
from benchmarks.common import data_folder, markdown_table
from benchmarks.models.accuracy import english_table, figures, percent
from moodgraph.stats.metrics import measure, measure_any_of
from recipes.corpus import without_irony_tags

_COMMON_EMOTIONS = ["anger", "disgust", "fear", "joy", "sadness"]
_TARGET_SETS = [("semeval", "test"), ("newsmtsc", "test"), ("newsmtsc", "test_mt"), ("dong", "test")]


def _posts(data: Path, name: str, split: str = "test") -> pl.DataFrame:
    return pl.read_parquet(data / "tasks" / f"{name}.parquet").filter(split=split)


def _any_of(
    model: moodgraph.Model, texts: pl.Series, name: str, labels: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities of some labels, and whether they hold."""
    task, probabilities = model.task(name), np.nan_to_num(model.probabilities(texts, task=name))
    columns = [task.labels.index(label) for label in labels]
    return probabilities[:, columns], (probabilities >= task.calibration.thresholds)[:, columns]


def _emotion(model: moodgraph.Model, data: Path) -> tuple[int, float, float]:
    posts = _posts(data, "emotion_semeval2018")
    truth = np.column_stack([posts["labels"].list.contains(label) for label in _COMMON_EMOTIONS])
    probabilities, holds = _any_of(model, posts["text"], "emotion", _COMMON_EMOTIONS)
    found = measure_any_of(truth, holds, _COMMON_EMOTIONS, probabilities)
    return len(posts), found["macro_f1"], found["calibration_error"]


def _yes_or_no(model: moodgraph.Model, posts: pl.DataFrame, label: str) -> tuple[int, float, float]:
    truth = (posts["label"] == label).to_numpy()[:, None]
    probabilities, holds = _any_of(model, posts["text"], "toxicity", [label])
    both = measure_any_of(np.hstack([truth, ~truth]), np.hstack([holds, ~holds]), ["yes", "no"])
    return (
        len(posts),
        both["macro_f1"],
        measure_any_of(truth, holds, [label], probabilities)["calibration_error"],
    )


def _irony(model: moodgraph.Model, data: Path) -> tuple[int, float, float]:
    posts = _posts(data, "tweeteval_irony").with_columns(without_irony_tags(pl.col("text")))
    probabilities = model.probabilities(posts["text"], task="irony")
    probabilities[np.isnan(probabilities[:, 0])] = 1, 0
    found = measure((posts["label"] == "irony").to_numpy().astype(int), probabilities, ["literal", "ironic"])
    return len(posts), found["macro_f1"], found["calibration_error"]


def task_table(model: moodgraph.Model, data: Path) -> str:
    found = {
        f"`emotion` | SemEval-2018: {', '.join(_COMMON_EMOTIONS)}": _emotion(model, data),
        "`offensive` | TweetEval offensive": _yes_or_no(
            model, _posts(data, "tweeteval_offensive"), "offensive"
        ),
        "`hate` | Dynabench": _yes_or_no(model, _posts(data, "hate_dynabench"), "hate"),
        "`irony` | TweetEval irony, without its tags": _irony(model, data),
    }
    rows = [[name, f"{posts:,}", percent(f1), f"{error:.3f}"] for name, (posts, f1, error) in found.items()]
    return markdown_table(["Task", "Test set", "Posts", "Macro F1", "Calibration error"], rows)


def hatecheck_table(model: moodgraph.Model, data: Path) -> str:
    """How often `hate` is right, by the group that a case names."""
    cases = _posts(data, "hate_hatecheck").with_columns(hateful=pl.col("label") == "hate")
    holds = _any_of(model, cases["text"], "toxicity", ["hate", "offensive"])[1]
    cases = cases.with_columns(right=pl.col("hateful") == pl.Series(holds[:, 0]), toxic=holds.any(axis=1))
    harmless = pl.col("functionality").str.starts_with("ident_")
    rates = [
        pl.col("right").filter("hateful").mean().alias("hateful"),
        pl.col("right").filter(~pl.col("hateful")).mean().alias("others"),
        pl.col("toxic").filter(harmless).mean().alias("harmless"),
    ]
    groups = cases.filter(pl.col("group").str.len_chars() > 0).group_by("group").agg(rates).sort("group")
    rows = [
        [group, *map(percent, row)]
        for group, *row in [("All cases", *cases.select(rates).row(0)), *groups.rows()]
    ]
    header = [
        "HateCheck",
        "Right on hateful cases, %",
        "Right on other cases, %",
        "Neutral or kind mentions called toxic, %",
    ]
    return markdown_table(header, rows)


def target_table(model: moodgraph.Model, data: Path) -> str:
    sets = {
        f"`target_{name}`, `{split}`": _posts(data, f"target_{name}", split) for name, split in _TARGET_SETS
    }
    return english_table(
        {name: figures(model, posts, target=posts["target"]) for name, posts in sets.items()}
    )


def takes_target(model: moodgraph.Model) -> bool:
    return any(task.takes_target for task in model.manifest.tasks)


if __name__ == "__main__":
    chosen = moodgraph.load(*sys.argv[1:])
    for table in [task_table, hatecheck_table] + [target_table] * takes_target(chosen):
        print(table(chosen, data_folder()), end="\n\n")

"""Train several methods on the same posts, and measure them on the same others."""

import math
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from importlib import import_module
from typing import Any

import numpy as np
import polars as pl

from moodgraph.errors import InputError, needs_extra

with needs_extra("train"):
    from moodgraph.arrays import Floats
    from moodgraph.io import find_column
    from moodgraph.io.options import several
    from moodgraph.scoring.model import Model
    from moodgraph.stats.metrics import measure, measure_any_of
    from moodgraph.training.comparison.baselines import MOST_POSTS, UnsavedBaseline
    from moodgraph.training.comparison.entries import read_entries
    from moodgraph.training.comparison.figures import find_slices, paired_test, slice_figures
    from moodgraph.training.comparison.splits import Posts, Split
    from moodgraph.training.comparison.tables import Comparison
    from moodgraph.training.data.given import Reader, is_table_or_file
    from moodgraph.training.data.prepare import prepare
    from moodgraph.training.data.split import repeats
    from moodgraph.training.job import Job
    from moodgraph.training.measuring import thresholds_of
    from moodgraph.training.methods.names import COMPARE_ONLY_METHODS, COMPARED_BY_DEFAULT, trainer
    from moodgraph.training.options import TrainOptions
    from moodgraph.training.train import finish, fit_method

DEFAULT_FOLDS = 5
_LONG_RUN = 20_000  # posts; from here on, each run shows its own progress


@dataclass
class _Outcome:
    """One method's results over the splits."""

    probabilities: Floats
    thresholds: Floats  # where a post may have several labels
    training_seconds: list[float] = field(default_factory=list)
    scoring_seconds: float = 0.0
    described: dict[str, Any] = field(default_factory=dict)  # from the first split


def _train(job: Job) -> Model | UnsavedBaseline:
    if job.options.method in COMPARE_ONLY_METHODS:
        return UnsavedBaseline(job)
    return finish(fit_method(job), job).in_any_language()  # every method must answer for every post


def _described(model: Model | UnsavedBaseline) -> dict[str, Any]:
    if isinstance(model, UnsavedBaseline):
        return {"settings": model.settings, "history": [], "details": {}}
    return {key: getattr(model.manifest, key) for key in ("settings", "history", "details")}


def _get_ready(entries: Mapping[str, TrainOptions], posts: int) -> None:
    """Refuse what is too large, and load all code now, so that no method's time includes that."""
    for options in entries.values():
        options.refuse_several_labels()
        if options.method not in COMPARE_ONLY_METHODS:
            trainer(options.method)
        elif posts > MOST_POSTS:
            raise InputError(
                f"{options.method} takes at most {MOST_POSTS:,} posts, and there are {posts:,}. "
                "Leave it out, or draw fewer with `moodgraph sample`."
            )
    import_module("torch._dynamo")  # PyTorch's optimisers load it on first use


def _run(
    posts: Posts, splits: Sequence[Split], entries: Mapping[str, TrainOptions], unlabelled: pl.Series | None
) -> dict[str, _Outcome]:
    outcomes = {name: _Outcome(*np.zeros((2, len(posts.tested), len(posts.labels)))) for name in entries}
    for number, split in enumerate(splits):
        rows, tested = posts.training.filter(split.train), posts.tested["text"].filter(split.test)
        extra = None if unlabelled is None else unlabelled.filter(~repeats(unlabelled, tested))
        for name, options in entries.items():
            outcome = outcomes[name]
            if options.verbose:
                fold = f"Fold {number + 1} of {len(splits)}: " if len(splits) > 1 else ""
                print(
                    f"{fold}{name} on {len(rows):,} posts{_time_left(outcomes, len(splits))}", file=sys.stderr
                )
            shown = replace(options, verbose=options.verbose and len(rows) >= _LONG_RUN)
            job = prepare(rows["text"], rows["label"], shown, unlabelled=extra)
            if len(job.labels) < len(posts.labels):
                raise InputError("A label has too few posts to be in every fold. Merge it with `label_map`.")
            started = time.perf_counter()
            model = _train(job)
            trained = time.perf_counter()
            outcome.probabilities[split.test] = model.probabilities(tested)
            if isinstance(model, Model):
                outcome.thresholds[split.test] = thresholds_of(model.task().calibration) or 0
            outcome.scoring_seconds += time.perf_counter() - trained
            outcome.training_seconds.append(trained - started)
            if not number:
                outcome.described = _described(model)
    return outcomes


def _time_left(outcomes: Mapping[str, _Outcome], splits: int) -> str:
    times = [outcome.training_seconds for outcome in outcomes.values()]
    if not all(times):
        return ""
    seconds = sum(sum(past) / len(past) * (splits - len(past)) for past in times)
    return f"; about {timedelta(seconds=math.ceil(seconds))} left"


def _figures(
    posts: Posts, splits: Sequence[Split], entries: Mapping[str, TrainOptions], outcomes: dict[str, _Outcome]
) -> dict[str, Any]:
    tested = np.any([split.test for split in splits], axis=0)
    truth, classes = posts.truth[tested], len(posts.labels)
    columns = {name: values.filter(tested) for name, values in posts.columns.items()}
    slices = find_slices(posts.tested["text"].filter(tested), columns)
    metrics, predicted = {}, {}
    for name, run in outcomes.items():
        found = run.probabilities[tested]
        if posts.multi_label:
            predicted[name] = found >= run.thresholds[tested]
            metrics[name] = measure_any_of(truth, predicted[name], posts.labels, found)
        else:
            predicted[name], metrics[name] = found.argmax(axis=1), measure(truth, found, posts.labels)
    best = max(metrics, key=lambda name: metrics[name]["macro_f1"])

    def against_best(name: str) -> dict[str, Any]:
        # The best was picked on these very posts, so any pair might have been the one that is tested.
        pairs = math.comb(len(entries), 2)
        tests = paired_test(truth, predicted[name], predicted[best], classes)
        return {figure: test | {"adjusted_p": min(test["p"] * pairs, 1.0)} for figure, test in tests.items()}

    methods = {
        name: {
            "metrics": metrics[name],
            "against_best": None if name == best else against_best(name),
            "slices": {
                title: slice_figures(truth[marked], predicted[name][marked], posts.labels)
                for title, marked in slices.items()
            },
            "training_seconds": float(np.mean(outcome.training_seconds)),
            "posts_per_second": len(truth) / outcome.scoring_seconds,
            "can_be_saved": entries[name].method not in COMPARE_ONLY_METHODS,
            **outcome.described,
        }
        for name, outcome in outcomes.items()
    }
    unsaved = [name for name, method in methods.items() if not method["can_be_saved"]]
    notes = [f"For comparison only, since no model can be saved: {', '.join(unsaved)}."] if unsaved else []
    return {
        "labels": posts.labels,
        "training_posts": round(float(np.mean([split.train.sum() for split in splits]))),
        "tested_posts": len(truth),
        "folds": len(splits) if len(splits) > 1 else None,
        "best": best,
        "notes": posts.notes + notes,
        "methods": methods,
    }


def _columns(reader: Reader, given: Any, named: str | None, slices: Any) -> tuple[Any, Any, Any]:
    """A table's texts and labels, and the slices, where those are names of its columns."""
    table, texts = reader.table(given)
    if not isinstance(slices, Mapping):
        found = (find_column(table, "slice", name) or "" for name in several(slices))
        slices = {name: table[name] for name in found}
    return texts, table[find_column(table, "label", named) or ""], slices


def compare(
    texts: Any,
    labels: Any = None,
    methods: str | Sequence[str] = COMPARED_BY_DEFAULT,
    *,
    label_column: str | None = None,
    folds: int | None = None,
    test: Any = None,
    sweep: bool = False,
    slices: Mapping[str, Any] | Sequence[str] | None = None,
    unlabelled: Any = None,
    label_map: Mapping[str, str] | None = None,
    **options: Any,
) -> Comparison:
    """Cross-validate several methods, or test them on `test`. The resulting dictionary prints as tables.

    The posts and `options` are given as in `train`, and `test` as its `validation`.
    `slices` names columns of the tested table, or maps names to columns with a value for each tested post.
    `sweep` trains on 30% to 90% of the posts instead, and gives `{"sweep": [one result for each share]}`.
    """
    if folds is not None and (test is not None or sweep):
        raise InputError(f"`folds` and `{'sweep' if sweep else 'test'}` exclude each other. Give one.")
    reader, shared = Reader.and_options(options, label_column=label_column)
    entries = read_entries(methods, shared, unlabelled is not None)
    named = labels if isinstance(labels, str) else label_column
    if test is not None and is_table_or_file(test):
        *test, slices = _columns(reader, test, named, slices)
    if is_table_or_file(texts) and (labels is None or isinstance(labels, str)):
        texts, labels, slices = _columns(reader, texts, named, slices)
    else:
        texts, labels, *_ = reader.examples(texts, labels)
    if not isinstance(slices := slices or {}, Mapping):
        raise InputError(
            "`slices` names columns, but the tested posts are no table. Map each name to its values."
        )
    posts = Posts(texts, labels, test, slices, label_map, shared.multi_label)
    extra = None if unlabelled is None else reader.texts(unlabelled)
    _get_ready(entries, len(posts.training))

    def compared(splits: Sequence[Split]) -> dict[str, Any]:
        return _figures(posts, splits, entries, _run(posts, splits, entries, extra))

    if sweep:
        shares = posts.sweep(shared.seed).items()
        return Comparison(sweep=[{"training_share": share} | compared([split]) for share, split in shares])
    return Comparison(compared(posts.splits(DEFAULT_FOLDS if folds is None else folds, shared.seed)))

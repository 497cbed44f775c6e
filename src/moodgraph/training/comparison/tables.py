"""A comparison's results as tables: to read, and one flat table for files."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from moodgraph.display import Figures, Table
from moodgraph.stats.metrics import HEADLINE

_TITLES = ["accuracy", "macro recall", "macro F1"]
_TESTED = ("difference", "p", "adjusted_p")


def _figure_cells(figures: dict[str, Any]) -> dict[str, Any]:
    cells = {"posts": figures["posts"]}
    for name in HEADLINE:
        low, high = figures["intervals"][name]
        cells |= {name: figures[name], f"{name}_low": low, f"{name}_high": high}
    return cells


def _result_rows(runs: Sequence[dict[str, Any]]) -> pl.DataFrame:
    whole, sliced = [], []
    for run in runs:
        share = {"training_share": run["training_share"]} if "training_share" in run else {}
        for name, method in run["methods"].items():
            tests = method["against_best"]
            whole.append(
                {"method": name, **share, "slice": "all", **_figure_cells(method["metrics"])}
                | {"best": name == run["best"]}
                | {f"{key}_{part}": tests and tests[key][part] for key in HEADLINE for part in _TESTED}
                | {key: method[key] for key in ("training_seconds", "posts_per_second", "can_be_saved")}
            )
            sliced += [
                {"method": name, **share, "slice": title, **_figure_cells(figures)}
                for title, figures in method["slices"].items()
            ]
    rows = pl.DataFrame(whole + sliced, infer_schema_length=None)
    return rows.cast({pl.Null: pl.Float64}).with_columns(pl.col(pl.Float64).round(6))


def _with_intervals(figures: dict[str, Any]) -> list[str]:
    percents = ([100 * value for value in (figures[name], *figures["intervals"][name])] for name in HEADLINE)
    return ["{:.1f} ({:.1f}-{:.1f})".format(*three) for three in percents]


def _against_best(tests: dict[str, Any] | None) -> list[str]:
    if tests is None:
        return ["best", ""]
    difference, p = tests["macro_f1"]["difference"], tests["macro_f1"]["adjusted_p"]
    return [f"{100 * difference:+.1f}", "<0.001" if p < 0.001 else f"{p:.3f}"]


def _comparison_tables(results: dict[str, Any]) -> list[Table]:
    methods = sorted(results["methods"].items(), key=lambda item: -item[1]["metrics"]["macro_f1"])
    design = f"posts in {results['folds']} folds" if results["folds"] else "test posts"
    whole = Table(
        ["method", *_TITLES],
        [[name, *_with_intervals(entry["metrics"])] for name, entry in methods],
        f"{results['tested_posts']:,} {design}. Percent, with 95% intervals.",
    )
    costs = [
        [
            name,
            *_against_best(entry["against_best"]),
            f"{entry['training_seconds']:,.1f} s",
            f"{entry['posts_per_second']:,.0f}",
        ]
        for name, entry in methods
    ]
    slices = [
        Table(
            ["method", *_TITLES],
            [[name, *_with_intervals(entry["slices"][title])] for name, entry in methods],
            f"{title}: {figures['posts']:,}",
        )
        for title, figures in methods[0][1]["slices"].items()
    ]
    return [whole, Table(["method", "F1 against best", "p", "training", "posts/s"], costs), *slices]


def _sweep_tables(runs: Sequence[dict[str, Any]]) -> list[Table]:
    return [
        Table(
            [title, *(f"{run['training_share']:.0%}" for run in runs)],
            [
                [name, *(f"{100 * run['methods'][name]['metrics'][figure]:.1f}" for run in runs)]
                for name in runs[0]["methods"]
            ],
            "Percent, by the share of the posts that was trained on." * (figure == HEADLINE[0]),
        )
        for figure, title in zip(HEADLINE, _TITLES, strict=True)
    ]


class Comparison(Figures):
    """What `moodgraph.compare` gives: a dictionary of JSON values, which prints as tables."""

    @property
    def runs(self) -> list[dict[str, Any]]:
        """One, or a sweep's one for each share of the posts."""
        runs: list[dict[str, Any]] = self.get("sweep", [self])
        return runs

    def tables(self) -> list[Table]:
        return _sweep_tables(self.runs) if "sweep" in self else _comparison_tables(self)

    def to_frame(self) -> pl.DataFrame:
        """A row for each method on all posts, then for each method on each slice."""
        return _result_rows(self.runs)

    def by_name(self) -> dict[str, Any]:
        """Each method's figures, for `write_training_page`."""
        return {
            f"{name} on {run['training_share']:.0%}" if "sweep" in self else name: run["methods"][name]
            for name in self.runs[0]["methods"]
            for run in self.runs
        }

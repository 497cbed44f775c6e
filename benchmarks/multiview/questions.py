"""The multi-view paper's questions, on SemEval-2013, SemEval-2016 and Hindi-English posts.

python -m benchmarks.multiview.questions CACHE_FOLDER [PART...] [--seeds N]

The parts are targets, views, trees, expansion, trained_expansion, others and vgcn.

Finished runs are kept in the folder, so the script can be stopped and started. Empty it after a change
to the code. Times are processor time, so set OMP_NUM_THREADS=1 to compare them with the docs.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import print_table
from benchmarks.multiview.runs import Result, Run, Runs
from moodgraph.stats.metrics import confusion, overall

PAIR = "cnn+dgcnn"
_EXPANDED = [("2013", "2013"), ("2013", "short"), ("hinglish", "hinglish")]  # trained on, and scored on


def figure(found: list[Result], name: str = "accuracy") -> str:
    """The mean over seeds, and their standard deviation."""
    values = [100 * overall(confusion(one.truth, one.predicted, 3))[name] for one in found]
    return f"{np.mean(values):.1f}" + (f" ± {np.std(values, ddof=1):.1f}" if len(values) > 1 else "")


def gain(found: list[Result], base: list[Result]) -> str:
    """Points of accuracy over `base`, with half the 95% interval of the mean difference over test posts."""
    ours, theirs = (np.mean([one.truth == one.predicted for one in side], axis=0) for side in (found, base))
    differences = 100 * (ours - theirs)
    return f"{differences.mean():+.1f} ± {1.96 * differences.std() / len(differences) ** 0.5:.1f}"


def title(run: Run) -> str:
    return f"`{run.method}`" + ", ensemble" * (run.fusion == "ensemble") + ", unlabelled" * run.unlabelled


def methods_table(runs: Runs, chosen: list[Run]) -> None:
    rows = []
    for run in chosen:
        found = runs.results(run)
        seconds = round(np.mean([one.seconds for one in found]))
        rows.append([title(run), figure(found), figure(found, "macro_f1"), seconds])
    print_table(["SemEval-2013", "Accuracy", "Macro F1", "Training, s"], rows)


def targets(runs: Runs) -> None:
    chosen = [Run("2013", method) for method in ("cnn", "dgcnn", PAIR, "bert", "segbert")]
    methods_table(runs, [*chosen, Run("2013", PAIR, unlabelled=True)])


def others(runs: Runs) -> None:
    methods = "t+mln", "cnn+segbert", "bert+dgcnn", "bert+segbert"
    methods_table(runs, [Run("2013", method) for method in methods])


def vgcn(runs: Runs) -> None:
    methods_table(runs, [Run("2013", "vgcn-bert")])


def _views(data: str) -> list[Run]:
    return [Run(data, "cnn"), Run(data, "dgcnn"), Run(data, PAIR), Run(data, PAIR, "ensemble")]


def views(runs: Runs) -> None:
    for data in "2013", "2016", "hinglish":
        found = {title(run): runs.results(run) for run in _views(data)}
        rows = [
            [name, figure(one), figure(one, "macro_f1"), gain(one, found["`cnn`"])]
            for name, one in found.items()
        ]
        print_table([data, "Accuracy", "Macro F1", "Against `cnn`"], rows)


def trees(runs: Runs) -> None:
    for data in "2013", "2016":
        rows = []
        for run in Run(data, "dgcnn"), Run(data, PAIR, "ensemble"):
            graph, tree = runs.results(run), runs.results(replace(run, graph="dependency"))
            rows.append([title(run), figure(graph), figure(tree), gain(tree, graph)])
        print_table([data, "Co-occurrence", "Tree", "Tree against co-occurrence"], rows)


def expansion(runs: Runs) -> None:
    """Without retraining. The short posts are scored by the SemEval-2013 models."""
    short = [[title(run), figure(runs.results(run, "short"))] for run in _views("2013")]
    print_table(["Short posts", "Accuracy"], short)
    choices = [(method, vectors) for method in ("ne", "sne", "relevant") for vectors in ("fasttext", "she")]
    rows = []
    for data, test in _EXPANDED:
        chosen = [Run(data, "dgcnn"), Run(data, PAIR, "ensemble")]
        for run in chosen + [Run(data, PAIR, unlabelled=True)] * (data == "2013"):
            plain = runs.results(run, test)
            expanded = (runs.results(run, test, expansion=m, expansion_vectors=v) for m, v in choices)
            rows.append([test, title(run), figure(plain), *(gain(found, plain) for found in expanded)])
    print_table(["Posts", "Model", "Accuracy", *(f"`{m}`, {v}" for m, v in choices)], rows)


def trained_expansion(runs: Runs) -> None:
    rows = []
    for method in "ne", "sne", "relevant":
        pairs = [(Run(data, "dgcnn"), test) for data, test in _EXPANDED]
        cells = [
            gain(runs.results(replace(run, expansion=method), test), runs.results(run, test))
            for run, test in pairs
        ]
        rows.append([f"`{method}`", *cells])
    print_table(["`dgcnn`, trained with", *(test for _, test in _EXPANDED)], rows)


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (targets, views, trees, expansion, trained_expansion, others, vgcn)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](Runs(arguments.cache, arguments.seeds))

"""Do corrected intervals cover each airline's true shares, and how much narrower are they than labels alone?

python -m benchmarks.report.shares [MODEL]
"""

import sys
from dataclasses import replace

import numpy as np

from benchmarks.common import posts, print_table
from moodgraph.analysis.groups import cross_groups
from moodgraph.analysis.predictions import Scoring
from moodgraph.analysis.scored_posts import scored_posts
from moodgraph.io import Notices
from moodgraph.labels import class_numbers
from moodgraph.stats.intervals import Z, all_pairs_z
from moodgraph.stats.prediction_powered import Labelled

SHEETS, SIZE = 500, 600

[scored] = scored_posts(posts("airline"), Scoring(*sys.argv[1:2]), notices=Notices(), keep=["topic", "label"])
names, everyone, groups = cross_groups([scored.column("topic")], len(scored.posts))
count, sizes = len(names), np.bincount(groups)
truth = np.eye(len(scored.labels))[class_numbers(scored.column("label"), scored.labels)]
actual = np.array([truth[groups == group].mean(axis=0) for group in range(count)])
first, second = np.triu_indices(count, 1)
random = np.random.default_rng(0)


def covers(found, value):
    return (found.low <= value) & (value <= found.high)


def wilson_width(labels, weights):
    """The yardstick: the textbook interval from the labels alone, with no allowance for authors."""
    share, size = weights @ labels / weights.sum(), weights.sum() ** 2 / (weights @ weights)
    return 2 * Z * np.sqrt(size * share * (1 - share) + Z**2 / 4) / (size + Z**2)


def trial(stratified):
    """One sheet, drawn as `moodgraph sample` does with and without `--by`."""
    if stratified:
        each = (
            random.choice(everyone[groups == group], SIZE // count, replace=False) for group in range(count)
        )
        rows = np.concatenate(list(each))
    else:
        rows = random.choice(everyone, SIZE, replace=False)
    sample = Labelled(rows, truth[rows], sizes[groups[rows]] ** float(stratified), np.zeros(SIZE, bool))
    estimator = replace(scored.counting, predictions=scored.probabilities, sample=sample)
    found = estimator.within(everyone, groups, count)
    each, whole = found.interval(), estimator.overall().interval()
    parts = [*(groups[rows] == group for group in range(count)), np.ones(SIZE, bool)]
    gaps = found.differences(first, second, all_pairs_z(count))
    return (
        np.vstack([covers(each, actual), covers(whole, truth.mean(axis=0))]),
        np.vstack([each.high - each.low, whole.high - whole.low]),
        np.vstack([wilson_width(sample.outcomes[part], sample.weights[part]) for part in parts]),
        covers(gaps, actual[first] - actual[second]).all(axis=0),
    )


def span(figures):
    return f"{figures.min():.1%} to {figures.max():.1%}"


def summary(coverage, plain, width):
    narrower = f"{1 - width.mean() / plain.mean():.1%} ({span(1 - width / plain)})"
    return span(coverage), f"{plain.mean():.1%}", f"{width.mean():.1%}", narrower


for stratified in True, False:
    trials = zip(*(trial(stratified) for _ in range(SHEETS)), strict=True)
    coverage, width, plain, together = (np.mean(figures, axis=0) for figures in trials)
    design = "shared between the airlines" if stratified else "drawn from all alike"
    print(f"{SHEETS} sheets of {SIZE} from {len(everyone):,} posts, {design}. Ranges are over the labels.\n")
    parts = {name: [row] for row, name in enumerate(names.to_series())}
    parts |= {"Each airline": list(range(count)), "All posts": [count]}
    print_table(
        ["Shares of", "Coverage", "Width, labels alone", "Width, corrected", "Narrower by"],
        [[name, *summary(coverage[rows], plain[rows], width[rows])] for name, rows in parts.items()],
    )
    print(f"A label's {len(first)} differences are all covered in {span(together)} of the sheets.\n")

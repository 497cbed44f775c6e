"""Do corrected intervals cover the true shares, and how much narrower are they than labels alone?

python -m benchmarks.report.shares [MODEL]
"""

import sys

import numpy as np

import moodgraph
from benchmarks.common import data_folder, print_table
from moodgraph.analysis.scored_posts import gather_opinions
from moodgraph.labels import class_numbers
from moodgraph.stats.prediction_powered import corrected_shares, labelled_shares

SAMPLES, SIZE = 500, 300

posts = moodgraph.read_posts(data_folder() / "posts" / "airline.parquet")
opinions = gather_opinions([posts], moodgraph.load(*sys.argv[1:2]), {"label": "label"})
truth, chances = class_numbers(opinions.posts["label"], opinions.labels), opinions.probabilities
total, classes = chances.shape
actual, counted = np.bincount(truth) / total, np.bincount(opinions.classes) / total

random = np.random.default_rng(0)
draws = [random.choice(total, SIZE, replace=False) for _ in range(SAMPLES)]
corrected = np.array(
    [corrected_shares(truth[rows], chances[rows], chances.mean(axis=0), total) for rows in draws]
)
alone = np.array([labelled_shares(truth[rows], classes, total) for rows in draws])
coverage = ((corrected[:, 1] <= actual) & (actual <= corrected[:, 2])).mean(axis=0)
width, plain_width = ((found[:, 2] - found[:, 1]).mean(axis=0) for found in (corrected, alone))

columns = {
    "True share": actual,
    "Model's share": counted,
    "Coverage": coverage,
    "Width, labels alone": plain_width,
    "Width, corrected": width,
    "Narrower by": 1 - width / plain_width,
}
print(f"{SAMPLES} samples of {SIZE} from {total:,} distinct airline posts\n")
print_table(
    ["Label", *columns],
    [
        *(
            [label, *(f"{cells[row]:.1%}" for cells in columns.values())]
            for row, label in enumerate(opinions.labels)
        ),
        ["mean", "", "", *(f"{cells.mean():.1%}" for cells in list(columns.values())[2:])],
    ],
)

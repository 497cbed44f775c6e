"""With a tenth of the labels changed at random, how many of them are among `audit`'s most suspect tenth?

python -m benchmarks.report.audit [DATA_SET...]
"""

import sys
import time

import numpy as np
import polars as pl

import moodgraph
from benchmarks.common import posts, print_table

rows = []
for name in sys.argv[1:] or ["airline"]:
    table = posts(name).filter(pl.col("label") != "irrelevant")
    labels, classes = np.unique(table["label"], return_inverse=True)
    for seed in range(3):
        random, wrong = np.random.default_rng(seed), classes.copy()
        changed = random.choice(len(table), round(len(table) / 10), replace=False)
        wrong[changed] = (classes[changed] + random.integers(1, len(labels), len(changed))) % len(labels)
        start = time.process_time()
        suspects = moodgraph.audit(table.select("text", label=labels[wrong]), seed=seed)["suspects"]
        found = np.isin(changed, [suspect["row"] - 2 for suspect in suspects]).mean()
        rows.append([name, f"{len(table):,}", seed, f"{found:.1%}", f"{time.process_time() - start:.0f}"])
print_table(["Posts", "Labels", "Seed", "Changed labels found", "CPU seconds"], rows)

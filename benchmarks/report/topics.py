"""How well 12 topics agree with categories that people gave, by normalised mutual information.

python -m benchmarks.report.topics [SEED...]
"""

import sys
import time

import polars as pl
from sklearn.metrics import normalized_mutual_info_score

import moodgraph
from benchmarks.common import data_folder, posts, print_table


def complaints(_):
    """The crowd workers' reason for each negative airline post."""
    known = posts("airline").filter(pl.col("negative_reason") != "Can't Tell")
    return known.select("text", truth="negative_reason")


def searches(seed):
    """200 posts from each of the searches that collected them."""
    recent = pl.read_parquet(data_folder() / "recent" / "unlabelled.parquet")
    fitting = recent.filter(pl.col("text").str.len_chars().is_between(60, 280))
    drawn = (
        fitting.sample(fraction=1, shuffle=True, seed=seed).group_by("topic", maintain_order=True).head(200)
    )
    return drawn.select("text", truth="topic")


rows = []
for name, draw in ("Airline complaints", complaints), ("Recent posts", searches):
    scores, start = [], time.process_time()
    for seed in map(int, sys.argv[1:] or range(3)):
        found = moodgraph.topics(draw(seed), 12, seed=seed)
        scores.append(normalized_mutual_info_score(found["truth"], found["topic"].fill_null("")))
    seconds = (time.process_time() - start) / len(scores)
    spread = f"{min(scores):.3f} to {max(scores):.3f}"
    rows.append([name, f"{len(found):,}", f"{sum(scores) / len(scores):.3f}", spread, f"{seconds:.1f} s"])
print_table(["Posts", "Number", "Mean", "Range over seeds", "Processor time"], rows)

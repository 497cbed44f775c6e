"""A report's time, memory and size beside those of scoring the same file, as whole processes.

python -m benchmarks.report.speed [POSTS...]
"""

import sys
import tempfile
from datetime import datetime
from pathlib import Path

import polars as pl

from benchmarks.common import MOODGRAPH, data_folder, print_table, process_cost


def write_posts(count, path):
    """Real texts, up to half with the hashtags and emoji of recent years. Times and topics are made up."""
    folder = data_folder() / "posts"
    recent = (
        pl.scan_parquet(folder / "unlabelled.parquet")
        .filter(lang="en")
        .select("text")
        .head(count // 2)
        .collect()
    )
    older = (
        pl.scan_parquet(folder / "sentiment140" / "*.parquet")
        .select("text")
        .head(count - len(recent))
        .collect()
    )
    row = pl.row_index().cast(pl.Int64)
    pl.concat([recent, older]).sample(fraction=1, shuffle=True, seed=0).with_columns(
        id=row + 10**18, created_at=datetime(2024, 1, 1) + pl.duration(seconds=row * 30), topic=row % 12
    ).write_csv(path)


rows = []
for count in map(int, sys.argv[1:] or [100_000, 1_000_000]):
    with tempfile.TemporaryDirectory() as folder:
        posts, scored, page = (Path(folder, name) for name in ("posts.csv", "scored.csv", "report.html"))
        write_posts(count, posts)
        scoring = process_cost([*MOODGRAPH, "score", posts, "-o", scored])
        fresh, stored = (
            process_cost([*MOODGRAPH, "report", source, "--by", "topic", "-o", page])
            for source in (posts, scored)
        )
        rows.append(
            [
                f"{count:,}",
                *(f"{cost.seconds:.1f} s" for cost in (scoring, fresh)),
                f"{fresh.seconds / scoring.seconds:.2f}×",
                f"{stored.seconds:.1f} s",
                f"{fresh.peak_mb:,.0f} MB",
                f"{page.stat().st_size / 1e6:.2f} MB",
            ]
        )
print_table(["Posts", "`score`", "`report`", "Ratio", "`report`, scored file", "Peak memory", "Page"], rows)

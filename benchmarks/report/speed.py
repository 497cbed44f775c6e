"""A report's time, memory and size beside those of scoring the same file, as whole processes.

python -m benchmarks.report.speed [POSTS...]
"""

import os
import sys
import tempfile
from datetime import datetime
from pathlib import Path

import polars as pl

from benchmarks.common import MOODGRAPH, data_folder, print_table, process_cost


def write_posts(count, path):
    """Real texts, up to half with the hashtags and emoji of recent years. The other columns are made up."""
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
        id=row + 10**18,
        created_at=datetime(2024, 1, 1) + pl.duration(seconds=row * 30),
        brand=row % 12,
        author=pl.format("user{}", row.hash() % (count // 4)),
    ).write_csv(path)


def measured(*arguments):
    """The cost of a command, and its processor time."""
    before = os.times()
    cost, after = process_cost([*MOODGRAPH, *arguments]), os.times()
    return cost, after.children_user + after.children_system - before.children_user - before.children_system


if __name__ == "__main__":
    rows = []
    for count in map(int, sys.argv[1:] or [100_000, 1_000_000]):
        with tempfile.TemporaryDirectory() as folder:
            posts, scored, page = (Path(folder, name) for name in ("posts.csv", "scored.csv", "report.html"))
            write_posts(count, posts)
            scoring, scoring_work = measured("score", posts, "-o", scored)
            report, report_work = measured("report", posts, "--by", "brand", "-o", page)
            slower = report.seconds / scoring.seconds
            rows.append(
                [
                    f"{count:,}",
                    f"{scoring.seconds:.1f} s, {report.seconds:.1f} s ({slower:.2f}×)",
                    f"{scoring_work:.1f} s, {report_work:.1f} s ({report_work / scoring_work:.2f}×)",
                    f"{report.peak_mb:,.0f} MB",
                    f"{page.stat().st_size / 1e6:.2f} MB",
                ]
            )
    print_table(["Posts", "Time of `score`, `report`", "Processor time", "Peak memory", "Page"], rows)

"""Whole runs of `moodgraph accounts` on the real networks, with all their posts and labels."""

import tempfile
from pathlib import Path

from benchmarks.common import MOODGRAPH, data_folder, print_table, process_cost

RUNS = [("twiusd_biden", "auto"), ("us_congress", "auto"), ("twiusd_biden", "agn-tsa")]


def main():
    rows = []
    for name, method in RUNS:
        folder = data_folder() / "accounts" / name
        files = [
            folder / "posts.parquet",
            "--labels",
            folder / "labels.csv",
            "--edges",
            folder / "edges.parquet",
        ]
        with tempfile.TemporaryDirectory() as scratch:
            cost = process_cost(
                [*MOODGRAPH, "accounts", *files, "--method", method, "-o", Path(scratch) / "out.csv"]
            )
        rows.append([name, method, f"{cost.seconds:.0f} s", f"{cost.peak_mb / 1024:.1f} GB"])
    print_table(["Set", "Method", "Time", "Peak memory"], rows)


if __name__ == "__main__":
    main()

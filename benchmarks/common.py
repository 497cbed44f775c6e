"""What the benchmark scripts share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

MOODGRAPH = [sys.executable, "-m", "moodgraph"]

# A child starts with its parent's peak memory on record, so a small parent launches it.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10))
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def data_folder() -> Path:
    if "MOODGRAPH_DATA" not in os.environ:
        sys.exit("Set MOODGRAPH_DATA to the folder of real data.")
    return Path(os.environ["MOODGRAPH_DATA"]).resolve()


def posts(name: str) -> pl.DataFrame:
    path = data_folder() / "posts" / name
    return pl.read_parquet(path if path.is_dir() else path.with_suffix(".parquet"))


def process_cost(command: Sequence[object]) -> Cost:
    """Wall time and peak memory of a whole process."""
    run = subprocess.run(
        [sys.executable, "-c", _LAUNCHER, *map(str, command)], capture_output=True, text=True
    )
    if run.returncode:
        sys.exit(run.stderr)
    return Cost(*map(float, run.stdout.split()))


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return "\n".join(
        "| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows]
    )


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Markdown, ready for the docs."""
    print(markdown_table(header, rows), end="\n\n", flush=True)

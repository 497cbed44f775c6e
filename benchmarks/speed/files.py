"""Reading and converting files.

    python -m benchmarks.speed.files readers [NAME...]
    python -m benchmarks.speed.files twarc --twarc2 PATH [--megabytes 1000]
    python -m benchmarks.speed.files reddit [convert edges score] [--megabytes 2000] [--packed]

Large exports are real samples repeated with new post ids. Tables hold distinct real posts.
"""

import argparse
import gzip
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import MOODGRAPH, Cost, data_folder, print_table, process_cost
from moodgraph.io import write_table

USUAL_MEGABYTES = 10
USUAL_ROWS = 100_000
# The last digits of a post id or record key, which each copy replaces with its own number.
ID_ENDING = re.compile(r'(?<=\d{13})\d{5}(?!\d)|(?<=\b3[a-z2-7]{7})[a-z2-7]{5}(?=")|(?<=objectId=\d)\d{5}')
EXPORTS = {
    "X API v2 pages": "twitter-v2-pages/twarccsv-brexit.jsonl",
    "X API v2 flattened": "twitter-v2-flat/twarccsv-flat.jsonl",
    "X API v1.1": "twitter-v1/tweet_parser-original_format.jsonl",
    "X archive": "x-archive/alrocar/data/tweets.js",
    "Zeeschuimer": "zeeschuimer/heijkant-2023.ndjson",
    "Apify": "apify/eswhy28-b.json",
    "snscrape": "snscrape/hansheng-2021.jsonl",
    "twarc-csv": "twarc-csv/walsh-dfw_bro.csv",
    "twint": "twint/cepp-thai.csv",
    "twitwi": "twitwi-csv/tweet-export.csv",
    "Bluesky Jetstream": "bluesky-jetstream/bsky-expected_v1.jsonl",
    "Bluesky views": "bluesky-views/twitwi-posts.json",
    "Mastodon statuses": "mastodon-status/bigbone-public_timeline.json",
    "Mastodon outbox": "mastodon-outbox/dealingwith/outbox.json",
}
TABLES = ["csv", "csv.gz", "txt", "jsonl", "parquet", "xlsx"]


def copies(text: str, size: float) -> Iterator[str]:
    """`text` again and again. Ids that differed only in their last digits stay different."""
    parts, endings = ID_ENDING.split(text), ID_ENDING.findall(text)
    starts = [int(ending, 36) for ending in endings]
    for copy in range(max(1, round(size / len(text.encode())))):
        fresh = [f"{(start + copy * 7919) % 100_000:05}" for start in starts]
        yield "".join(part + ending for part, ending in zip(parts, [*fresh, ""], strict=True))


def make_export(name: str, folder: Path, megabytes: float) -> Path:
    sample = data_folder() / "exports" / EXPORTS[name]
    text = sample.read_text(encoding="utf-8").strip()
    start, body, joint, end = "", text + "\n", "", ""
    if sample.name == "outbox.json":
        start, body, joint, end = (
            '{"orderedItems":[',
            json.dumps(json.loads(text)["orderedItems"])[1:-1],
            ",",
            "]}",
        )
    elif sample.suffix in (".js", ".json"):
        opening = text.index("[") + 1
        start, body, joint, end = text[:opening], text[opening:-1].rstrip(), ",", "]"
    elif sample.suffix == ".csv":
        header, body = body.split("\n", 1)
        start = header + "\n"
    for beside in sample.parent.glob("*.js"):
        shutil.copyfile(beside, folder / beside.name)
    with (folder / sample.name).open("w", encoding="utf-8") as file:
        file.write(start)
        for number, copy in enumerate(copies(body, megabytes * 1e6)):
            file.write(joint * bool(number) + copy)
        file.write(end)
    return folder / sample.name


def make_table(extension: str, folder: Path, rows: int) -> Path:
    posts = pl.read_parquet(data_folder() / "posts/sentiment140", n_rows=rows)
    number = pl.int_range(pl.len(), dtype=pl.Int64)
    posts = posts.select(
        id=(number + 1542657904481796105).cast(pl.String),
        text="text",
        created_at=pl.from_epoch(1_700_000_000 + number).dt.to_string("%Y-%m-%dT%H:%M:%SZ"),
        label="label",
    )
    path = folder / f"posts.{extension}"
    if extension == "txt":
        path.write_text("\n".join(posts["text"]), encoding="utf-8")
    elif extension == "csv.gz":
        path.write_bytes(gzip.compress(posts.write_csv().encode(), 1))
    else:
        write_table(posts, path)
    return path


def make_dump(folder: Path, megabytes: float, is_packed: bool) -> tuple[Path, float]:
    """Real comments, old and new, again and again; and their size in MB.

    Each has a new id and answers a comment shortly before it. There is one author for every five
    comments, so that the edges grow with the file.
    """
    sample = data_folder() / "platforms/reddit/reddit-arctic-comments.json"
    blanks = {"id": "\0", "parent_id": "t1_\0", "author": "user_\0"}
    templates = []
    for line in sample.read_text(encoding="utf-8").splitlines():
        others = {key: value for key, value in json.loads(line).items() if key not in blanks}
        record = json.dumps(blanks | others, separators=(",", ":"), ensure_ascii=False)
        templates.append(record.replace("%", "%%").replace("\\u0000", "%x", 3).encode() + b"\n")
    count = round(megabytes * 1e6 / np.mean([len(template) + 15 for template in templates]))
    ids = np.arange(count) + 16**6
    random = np.random.default_rng(0)
    fields = np.stack(
        [ids, ids - random.integers(1, 5000, count), random.integers(count // 5, size=count)], 1
    )
    path = folder / ("RC.zst" if is_packed else "RC.ndjson")
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    long_window = {zstd.CompressionParameter.window_log: 31, zstd.CompressionParameter.compression_level: 1}
    size = 0
    with zstd.open(path, "wb", options=long_window) if is_packed else path.open("wb") as file:
        for start in range(0, count, 10_000):
            rows = enumerate(fields[start : start + 10_000].tolist(), start)
            size += file.write(b"".join(templates[at % len(templates)] % tuple(row) for at, row in rows))
    return path, size / 1e6


def timed(command: Sequence[object]) -> tuple[Cost, float]:
    """A process's cost, and its seconds on the processor."""
    before = sum(os.times()[2:4])
    return process_cost(command), sum(os.times()[2:4]) - before


def reddit(folder: Path, jobs: list[str], megabytes: int, is_packed: bool) -> None:
    output = folder / "posts.csv"
    options: dict[str, list[object]] = {
        "convert": ["convert"],
        "edges": ["convert", "--edges", folder / "edges.csv"],
        "score": ["score"],
    }
    rows = []
    for size in (megabytes / 10, megabytes):
        source, unpacked = make_dump(folder, size, is_packed)
        for job in jobs or options:
            cost, cpu = timed([*MOODGRAPH, *options[job], source, "-o", output])
            posts = pl.scan_csv(output, infer_schema=False).select(pl.len()).collect().item()
            figures = [f"{cost.seconds:.1f}", f"{cpu:.1f}", f"{unpacked / cpu:.0f}", f"{cost.peak_mb:.0f}"]
            rows.append([job, f"{unpacked:,.0f}", f"{posts:,}", *figures])
    print_table(["Job", "MB", "Posts", "Seconds", "CPU seconds", "MB a CPU second", "Peak MB"], rows)


def convert(source: Path, *options: object) -> tuple[int, float, float]:
    output = source.with_name("converted.csv")
    cost = process_cost([*MOODGRAPH, "convert", source, "-o", output, *options])
    return pl.scan_csv(output, infer_schema=False).select(pl.len()).collect().item(), *cost


def readers(folder: Path, names: list[str]) -> None:
    rows = []
    for name in names or [*EXPORTS, *TABLES]:
        make: Callable[..., Path] = partial(make_export if name in EXPORTS else make_table, name, folder)
        usual = USUAL_MEGABYTES if name in EXPORTS else USUAL_ROWS // (5 if name == "xlsx" else 1)
        row: list[object] = [name]
        for scale in (1, 10):
            source = make(usual * scale)
            posts, seconds, peak = convert(source, *(["--edges", folder / "edges.csv"] * (name in EXPORTS)))
            row += [f"{posts:,}", f"{seconds:.2f}", f"{peak:.0f}"]
        rows.append([*row, f"{source.stat().st_size / 1e6 / seconds:.0f}"])
        source.unlink()
    print_table(["Input", "Posts", "Seconds", "Peak MB", "Posts, 10×", "Seconds", "Peak MB", "MB/s"], rows)


def twarc(folder: Path, twarc2: str, megabytes: int) -> None:
    source = make_export("X API v2 pages", folder, megabytes)
    output = folder / "converted.csv"
    commands = {
        "moodgraph convert, with edges": [
            *MOODGRAPH,
            "convert",
            source,
            "-o",
            output,
            "--edges",
            folder / "edges.csv",
        ],
        "twarc2 csv": [
            twarc2,
            "--log",
            folder / "log",
            "--bearer-token",
            "unused",
            "csv",
            "--hide-progress",
            source,
            output,
        ],
    }
    rows = []
    for name, command in commands.items():
        cost, cpu = timed(command)
        posts = pl.scan_csv(output, infer_schema=False).select(pl.len()).collect().item()
        rows.append([name, f"{posts:,}", f"{cost.seconds:.1f}", f"{cpu:.1f}", f"{cost.peak_mb:.0f}"])
    print_table(
        [f"{source.stat().st_size / 1e6:,.0f} MB of v2 pages", "Posts", "Seconds", "CPU seconds", "Peak MB"],
        rows,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["readers", "twarc", "reddit"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--twarc2", default="twarc2", help="from: pip install twarc-csv")
    parser.add_argument("--megabytes", type=int)
    parser.add_argument("--packed", action="store_true", help="with zstd's long window, as dumps are")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.job == "readers":
            readers(Path(scratch), arguments.names)
        elif arguments.job == "reddit":
            reddit(Path(scratch), arguments.names, arguments.megabytes or 2000, arguments.packed)
        else:
            twarc(Path(scratch), arguments.twarc2, arguments.megabytes or 1000)

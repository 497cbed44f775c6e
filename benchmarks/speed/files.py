"""Reading and converting files.

    python -m benchmarks.speed.files readers [NAME...]
    python -m benchmarks.speed.files twarc --twarc2 PATH [--megabytes 1000]

Large exports are real samples repeated with new post ids. Tables hold distinct real posts.
"""

import argparse
import gzip
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.common import MOODGRAPH, data_folder, print_table, process_cost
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
        before = sum(os.times()[2:4])
        cost = process_cost(command)
        cpu = sum(os.times()[2:4]) - before
        posts = pl.scan_csv(output, infer_schema=False).select(pl.len()).collect().item()
        rows.append([name, f"{posts:,}", f"{cost.seconds:.1f}", f"{cpu:.1f}", f"{cost.peak_mb:.0f}"])
    print_table(
        [f"{source.stat().st_size / 1e6:,.0f} MB of v2 pages", "Posts", "Seconds", "CPU seconds", "Peak MB"],
        rows,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["readers", "twarc"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--twarc2", default="twarc2", help="from: pip install twarc-csv")
    parser.add_argument("--megabytes", type=int, default=1000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.job == "readers":
            readers(Path(scratch), arguments.names)
        else:
            twarc(Path(scratch), arguments.twarc2, arguments.megabytes)

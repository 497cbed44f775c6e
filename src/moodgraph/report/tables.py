"""A report's figures as CSV files."""

import re
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from moodgraph.analysis.groups import Rows
from moodgraph.errors import InputError
from moodgraph.io import TableWriter
from moodgraph.io.files import PathLike
from moodgraph.io.formats.layout import distinct
from moodgraph.report.figures import Figures


def _tables(figures: Figures) -> dict[str, Rows]:
    counts = figures["counts"]
    fates = {name: counts[name] for name in ("counted", "reposts", "duplicates")}
    fates |= {f"unscored: {note}": rows for note, rows in counts["unscored"].items()}
    time, network = figures.get("time", {}), figures.get("hashtag_network", {"nodes": [], "links": []})
    tags, breakdowns = [node["value"] for node in network["nodes"]], figures.get("breakdowns", [])
    stems = distinct(["by_" + re.sub(r"\W+", "_", groups["name"].lower())[:50] for groups in breakdowns])
    return {
        "shares": figures["shares"],
        "counts": [{"treatment": fate, "rows": rows} for fate, rows in fates.items()],
        "timeline": time.get("periods", []),
        "days": time.get("days", []),
        "shifts": time.get("shifts", []),
        **{stem: groups["rows"] for stem, groups in zip(stems, breakdowns, strict=True)},
        "terms": figures.get("terms", []),
        "examples": [
            {name: value for name, value in post.items() if name != "tokens"} for post in figures["examples"]
        ],
        "hashtag_pairs": [
            {"first": tags[link["source"]], "second": tags[link["target"]], "posts": link["weight"]}
            for link in network["links"]
        ],
        "stances": [
            {"target": target["target"]} | share
            for target in figures.get("stances", [])
            for share in target["shares"]
        ],
    }


def write_tables(figures: Figures, folder: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """A file for each table that has rows. If any would replace an input, none is written."""
    place, inputs = Path(folder).expanduser(), list(inputs)
    try:
        place.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}. Name another.") from error
    writers = [
        (TableWriter(place / f"{name}.csv", inputs), rows) for name, rows in _tables(figures).items() if rows
    ]
    for writer, rows in writers:
        with writer:
            writer.write(pl.DataFrame(rows, infer_schema_length=None))

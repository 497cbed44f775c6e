"""A report's figures as CSV files."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from moodgraph.analysis.groups import Rows
from moodgraph.errors import InputError
from moodgraph.io import TableWriter
from moodgraph.io.files import PathLike
from moodgraph.io.formats.layout import distinct
from moodgraph.io.writing.writer import check_output, os_errors
from moodgraph.report.page import write_file

# The hash of each table that the last report wrote here. Nothing else in the folder is ever removed.
_RECORD = ".moodgraph-tables"
_PAGE_ONLY = ("quotes", "tokens", "typical", "composition")

Figures = Mapping[str, Any]


def _stem(groups: Figures) -> str:
    name = " ".join(filter(None, [groups["name"], groups.get("target")]))
    return "by_" + re.sub(r"\W+", "_", name.lower())[:50]


def _group_tables(breakdowns: Rows, prefix: str = "") -> dict[str, Rows]:
    tables = {}
    for stem, groups in zip(distinct(list(map(_stem, breakdowns))), breakdowns, strict=True):
        tables[prefix + stem] = groups["rows"]
        tables[f"differences_{prefix}{stem}"] = groups.get("differences", [])
        tables[f"terms_{prefix}{stem}"] = groups.get("terms", [])
        tables[f"timeline_{prefix}{stem}"] = [
            {"value": line["value"]} | period
            for line in groups.get("over_time", [])
            for period in line["periods"]
        ]
    return tables


def _topic_tables(topics: Figures) -> dict[str, Rows]:
    return {
        "topics": [topic | {"phrases": "; ".join(topic["phrases"])} for topic in topics["rows"]],
        "topic_counts": [
            {"topic": topic["value"], "by": split["name"], "value": group, "posts": posts}
            for split in topics["splits"]
            for topic, counts in zip(topics["rows"], split["counts"], strict=True)
            for group, posts in zip(split["groups"], counts, strict=True)
        ],
    }


def _tables(figures: Figures) -> dict[str, pl.DataFrame]:
    """Each table that has rows, by the name of its file."""
    counts = figures["counts"]
    fates = {name: counts[name] for name in ("counted", "reposts", "duplicates")}
    fates |= {f"unscored: {note}": rows for note, rows in counts["unscored"].items()} | counts.get(
        "left_out", {}
    )
    time, network = figures.get("time", {}), figures.get("hashtag_network", {"nodes": [], "links": []})
    tags = [node["value"] for node in network["nodes"]]
    tables = {
        "shares": figures["shares"],
        "counts": [{"treatment": fate, "rows": rows} for fate, rows in fates.items()],
        "timeline": time.get("periods", []),
        "days": time.get("days", []),
        **{
            kind: [
                row | {f"composition_{name}": value for name, value in (row["composition"] or {}).items()}
                for row in time.get(kind, [])
            ]
            for kind in ("shifts", "peaks")
        },
        **_group_tables(figures.get("breakdowns", [])),
        **_topic_tables(figures.get("topics", {"rows": [], "splits": []})),
        "terms": figures.get("terms", []),
        "period_terms": time.get("terms", []),
        "examples": figures.get("examples", []),
        "campaigns": figures.get("campaigns", []),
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
    for task in figures.get("tasks", []):
        prefix = "task_" + re.sub(r"\W+", "_", task["task"].lower())[:50] + "_"
        tables |= {f"{prefix}shares": task["shares"], f"{prefix}timeline": task["periods"]}
        tables |= _group_tables(task["breakdowns"], prefix)
    return {
        name: pl.DataFrame(
            [{key: cell for key, cell in row.items() if key not in _PAGE_ONLY} for row in rows],
            infer_schema_length=None,
        )
        for name, rows in tables.items()
        if rows
    }


def _digest(path: Path) -> str:
    with os_errors(path):
        return hashlib.sha256(path.read_bytes()).hexdigest()


def _recorded(folder: Path) -> dict[Path, str]:
    with suppress(OSError, ValueError, TypeError):
        digests = dict(json.loads((folder / _RECORD).read_bytes()))
        return {path: digests[path.name] for path in folder.iterdir() if path.name in digests}
    return {}


def _starts_like(path: Path, table: pl.DataFrame) -> bool:
    """Without a record, a file with this table's name and first columns is taken for an earlier one."""
    with os_errors(path), path.open("rb") as file:
        return file.read(200).removeprefix(b"\xef\xbb\xbf").startswith(",".join(table.columns[:3]).encode())


def write_tables(figures: Figures, folder: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Write a CSV file for each table that has rows, and remove those of the folder's earlier report.

    If that would lose one of the `inputs`, an edited table or a file of the user's, nothing is changed.
    """
    place, inputs = Path(folder).expanduser(), list(inputs)
    try:
        place.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}. Name another.") from error
    tables = {place / f"{name}.csv": table for name, table in _tables(figures).items()}
    earlier = _recorded(place)
    for path in filter(Path.exists, [*tables, *earlier]):
        check_output(path, inputs)
        if path in earlier and _digest(path) != earlier[path]:
            raise InputError(f"{path} was edited after a report wrote it. Move it, or name another folder.")
        if path not in earlier and (earlier or not _starts_like(path, tables[path])):
            raise InputError(f"{path} is not a report's table. Move it, or name another folder.")
    try:
        for path, table in tables.items():
            with TableWriter(path) as writer:
                writer.write(table)
        for path in earlier.keys() - tables.keys():
            with os_errors(path):
                path.unlink()
    finally:  # also after a fault, so that the next report can tidy up
        digests = {path.name: _digest(path) for path in [*earlier, *tables] if path.exists()}
        write_file(place / _RECORD, json.dumps(digests, indent=1, sort_keys=True).encode())

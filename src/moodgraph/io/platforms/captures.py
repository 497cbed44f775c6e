"""Zeeschuimer's captures of any site's own objects, and the same as 4CAT saves them again."""

from collections.abc import Iterator
from typing import Any

from moodgraph.io.platforms.items import Item, Json, Post, Ref, dig
from moodgraph.io.platforms.protocol import Format, Reader, TableFormat
from moodgraph.io.platforms.text import handles_in


def _site(record: Json) -> Any:
    if "item_id" in record and "data" in record:
        return record.get("source_platform")
    return dig(record, "__import_meta", "source_platform")


def captured(sites: tuple[str, ...], read: Reader) -> Format:
    """Captures from sites whose names start so. Zeeschuimer wraps the object; 4CAT adds a key to it."""
    return Format(
        lambda record: type(site := _site(record)) is str and site.startswith(sites),
        lambda record: read(record if "__import_meta" in record else record["data"]),
    )


def _read_row(row: Json) -> Iterator[Item]:
    text = row["body"] or ""
    post = Post(row.get("id"), text, Ref(row.get("author_id"), row.get("author")), row.get("time"))
    post.lang, post.likes, post.reposts = row.get("language_guess"), row.get("likes"), row.get("reposts")
    post.mentions, post.thread = handles_in(text), row.get("post_id") or row["thread_id"]
    if row.get("post_id") and row["thread_id"] != row["post_id"]:  # A comment that answers a comment.
        post.reply = Ref(post=row["thread_id"])
    yield post


def fourcat_table(signs: str) -> TableFormat:
    """4CAT's CSV files share their main columns. `signs` are columns that only one platform's has."""
    return TableFormat(
        " ".join(f"body+thread_id+{sign}" for sign in signs.split()),
        # Its `timestamp` is in the server's own zone.
        "body id thread_id post_id author author_id time=unix_timestamp|timestamp language_guess "
        "likes=likes|num_likes reposts=reposts|shares",
        _read_row,
    )

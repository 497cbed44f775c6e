"""From a platform's items to rows of the posts table, and to the links that become edges."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from moodgraph.io import limits
from moodgraph.io.files import File
from moodgraph.io.notices import Notices
from moodgraph.io.platforms.items import Item, Link, Post, Ref
from moodgraph.io.schema.dates import parse_times
from moodgraph.io.schema.edges import LINKS, EdgeBuilder
from moodgraph.io.schema.standard import POSTS, ROUNDED, report_rounded
from moodgraph.io.selection import Selection

EXPORT_POSTS = pl.Schema(
    {
        **POSTS,
        "author_handle": pl.String(),
        "truncated": pl.Boolean(),
        "reply_to": pl.String(),
        "quote_of": pl.String(),
        "repost_of": pl.String(),
        "likes": pl.Int64(),
        "reposts": pl.Int64(),
        "platform": pl.String(),
    }
)
# What a record with a missing field, or a field of the wrong type, raises in a platform's reader.
RECORD_FAULTS = (AttributeError, LookupError, TypeError, ValueError, RecursionError)

_ROUNDED = re.compile(ROUNDED)
_LANGUAGES = {
    "in": "id",
    "iw": "he",
    "ji": "yi",
    **dict.fromkeys(["und", "zxx", "art", "qme", "qst", "qam", "qct", "qht"]),
}
_ROWS = pl.Schema({**EXPORT_POSTS, "entry": pl.UInt32()})

# A record's line or row, its platform, and its items (not yet read).
Entry = tuple[int, str, Iterable[Item]]
# Entries, and one row for each of the columns to carry over, if there are any.
Batch = tuple[Iterable[Entry], pl.DataFrame | None]


@dataclass
class Export:
    file: File
    extras: list[str]  # Columns to carry over, such as the labels that someone added.
    batches: Callable[[Notices], Iterator[Batch]]
    unit: str = "line"

    @property
    def schema(self) -> pl.Schema:
        return pl.Schema({**EXPORT_POSTS, **dict.fromkeys(self.extras, pl.String())})


def _string(value: Any) -> str | None:
    if type(value) is str or value is None:
        return value or None
    if type(value) not in (int, float):
        raise TypeError
    return str(value)


def _count(value: Any) -> int | None:
    return int(text) if (text := str(value).removesuffix(".0")).isdecimal() and len(text) < 18 else None


class Harvest:
    """One reading of any number of exports, in which each id is taken once."""

    def __init__(self, selection: Selection, notices: Notices, edges: EdgeBuilder | None) -> None:
        self._selection, self._notices, self._edges = selection, notices, edges
        self._seen: set[int] = set()  # Hashes: half the memory of the ids themselves.
        self._rows: list[tuple[Any, ...]] = []
        self._links: list[tuple[Any, ...]] = []
        self._found = self._characters = 0

    def frames(self, export: Export) -> Iterator[pl.DataFrame]:
        before = self._found
        for entries, carried in export.batches(self._notices):
            for index, (place, platform, items) in enumerate(entries):
                try:
                    for item in items:
                        self._add(item, platform, index)
                except RECORD_FAULTS:
                    where = f"{export.file.name}, {export.unit} {place}"
                    self._notices.record(f"{where}: a record with a missing or odd field was skipped.")
            is_full = (
                len(self._rows) + len(self._links) > limits.FRAME_ROWS
                or self._characters > limits.BLOCK_BYTES
            )
            if is_full or carried is not None:
                yield self._flush(carried)
        if self._found == before and export.file.named:
            self._notices.add(f"{export.file.name} holds no posts.")
        if self._rows or self._links:
            yield self._flush(None)

    def _add(self, item: Item, platform: str, index: int) -> None:
        if isinstance(item, Post):
            self._add_post(item, platform, index)
        elif isinstance(item, Link):
            self._add_link(item)
        else:
            self._notices.count(item.reason)

    def _id(self, value: Any) -> str | None:
        if value is None or (type(value) is str and (value.isdigit() or value[:1].isalpha())):
            return value
        text = _string(value)
        if text and _ROUNDED.match(text):
            report_rounded(pl.Series("id", [text]), self._notices)
            return None
        return None if text == "-1" else text

    def _is_new(self, key: object) -> bool:
        before = len(self._seen)
        self._seen.add(hash(key))
        return len(self._seen) > before

    def _ends(self, source: Ref, target: Ref) -> tuple[str | None, ...]:
        accounts = (
            self._id(source.account),
            _string(source.handle),
            self._id(target.account),
            _string(target.handle),
        )
        return *accounts, self._id(target.post)

    def _add_link(self, link: Link) -> None:
        self._notices.count("Likes, follows and reposts with no text, which give only edges")
        if self._edges is not None:
            ends = self._ends(link.source, link.target)
            if self._is_new(link.id or (*ends, link.relation)):
                time = _string(link.created_at) if self._selection.by_time else None
                self._links.append((*ends, link.relation, None, time))

    def _add_post(self, post: Post, platform: str, index: int) -> None:
        if type(post.text) is not str:
            raise TypeError
        self._found += 1
        self._characters += len(post.text)
        if post.repost:  # Whatever else it carries is the original's.
            post.reply, post.quote, post.mentions = None, None, ()
        key, lang = self._id(post.id), _string(post.lang)
        lang = lang and lang.partition("-")[0].lower()
        handle = _string(post.author.handle)
        row = (
            key,
            post.text,
            self._id(post.author.account) or (handle and handle.lower()),
            _string(post.created_at),
            _LANGUAGES.get(lang or "", lang),
            "repost" if post.repost else "reply" if post.reply else "quote" if post.quote else "post",
            handle,
            post.truncated,
            post.reply and self._id(post.reply.post),
            post.quote and self._id(post.quote.post),
            post.repost and self._id(post.repost.post),
            _count(post.likes),
            _count(post.reposts),
            platform,
            index,
        )
        links = list(self._post_links(post)) if self._edges is not None else []
        if key is not None and not self._is_new(key):
            self._notices.count("Repeated ids left out")
            return
        self._links += links
        self._rows.append(row)

    def _post_links(self, post: Post) -> Iterator[tuple[Any, ...]]:
        for relation, target in (("repost", post.repost), ("reply", post.reply), ("quote", post.quote)):
            if target:
                yield *self._ends(post.author, target), relation, len(self._rows), None
        for target in post.mentions:
            yield *self._ends(post.author, target), "mention", len(self._rows), None

    def _flush(self, carried: pl.DataFrame | None) -> pl.DataFrame:
        posts = _frame(self._rows, _ROWS).with_row_index("row")
        links = _frame(self._links, pl.Schema({**LINKS, "created_at": POSTS["created_at"]}))
        self._rows, self._links, self._characters = [], [], 0
        kept = self._selection.apply(posts, "text", lambda: posts["created_at"], self._notices)
        rows, entries = kept["row"], kept["entry"]
        self._notices.count(
            "Posts whose text is cut short in the export (see `truncated`)", int(kept["truncated"].sum())
        )
        if self._edges is not None:
            in_time = self._selection.in_time(links["created_at"]).fill_null(True)
            chosen = links.filter(in_time, pl.col("row").is_null() | pl.col("row").is_in(rows.implode()))
            self._edges.add_links(chosen.drop("created_at"), posts)
        kept = kept.drop("row", "entry")
        return kept if carried is None else kept.hstack(carried[entries])


def _frame(rows: list[tuple[Any, ...]], schema: pl.Schema) -> pl.DataFrame:
    if not rows:
        return schema.to_frame()
    frame = pl.DataFrame(
        dict(zip(schema, zip(*rows, strict=True), strict=True)), {**schema, "created_at": pl.String}
    )
    return frame.with_columns(parse_times(frame["created_at"], day_first=None))

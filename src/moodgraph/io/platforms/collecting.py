"""From a platform's items to rows of the posts table, and to the links that become edges."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import polars as pl

from moodgraph.io import limits
from moodgraph.io.files import File
from moodgraph.io.notices import Notices
from moodgraph.io.options import ReadOptions
from moodgraph.io.platforms.items import RECORD_FAULTS, Item, LeftOut, Link, Post, Ref
from moodgraph.io.schema.dates import parse_times
from moodgraph.io.schema.edges import LINKS, EdgeBuilder, post_key
from moodgraph.io.schema.standard import POSTS, sound_ids
from moodgraph.io.schema.zones import time_zone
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
        "community": pl.String(),
        "thread": pl.String(),
    }
)
_RELATIONS = {"repost": "repost_of", "reply": "reply_to", "quote": "quote_of"}
_LANGUAGES = {
    "in": "id",
    "iw": "he",
    "ji": "yi",
    **dict.fromkeys(["un", "und", "zxx", "art", "qme", "qst", "qam", "qct", "qht"]),
}
_ROW, _KEY, _ENTRY = "moodgraph post", "moodgraph key", "moodgraph entry"
_NO_REF = Ref()

# A record's line or row, its platform, the function that reads it, and the record.
Entry = tuple[int, str, Callable[[Any], Iterable[Item]], Any]
# Entries, and one row for each of the columns to carry over, if there are any.
Batch = tuple[Iterable[Entry], pl.DataFrame | None]


@dataclass
class Export:
    file: File
    batches: Callable[[Notices], Iterator[Batch]]
    extras: pl.Schema = field(default_factory=pl.Schema)  # Columns to carry over, such as someone's labels.
    unit: str = "line"
    # Columns in which two rows with one id must agree to be the same: two coders' labels are not a repeat.
    identity: Sequence[str] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    platforms: set[str] = field(default_factory=set)  # Those of the whole run.

    @property
    def schema(self) -> pl.Schema:
        return pl.Schema({**EXPORT_POSTS, **self.extras})


class _SeenKeys:
    """A set of 64-bit hashes at 8 bytes each: sorted runs, of which those of like size are merged."""

    def __init__(self) -> None:
        self._runs: list[pl.Series] = []

    def add(self, keys: pl.Series) -> pl.Series:
        """Which of the keys are new. A null always is."""
        is_new = keys.is_first_distinct()
        for run in self._runs:
            is_new &= run.gather(run.search_sorted(keys).clip(upper_bound=len(run) - 1)) != keys
        if len(added := keys.filter(is_new).drop_nulls()):
            while self._runs and len(self._runs[-1]) <= len(added) and len(added) < 1 << 22:
                added = added.append(self._runs.pop())
            self._runs.append(added.sort())
        return is_new | keys.is_null()


@dataclass
class _Held:
    """Items of one platform that wait to become a frame."""

    platform: str
    posts: list[Post] = field(default_factory=list)
    entries: list[int] = field(default_factory=list)  # Which record each post came from.
    links: list[Link] = field(default_factory=list)


def _strings(things: Sequence[Any], attribute: str, name: str) -> pl.Series:
    """One field of them all. A value that is neither text nor a number is left empty."""
    values = list(map(attrgetter(attribute), things))
    types = set(map(type, values)) - {type(None)}
    if not types:
        return pl.Series(name, dtype=pl.String).clear(len(values))
    if types != {str}:
        values = [str(value) if type(value) in (str, int, float) else None for value in values]
    cells = pl.Series(name, values, pl.String)
    return cells.replace("", None) if (cells == "").any() else cells


def _count(name: str) -> pl.Expr:
    """Also as a spreadsheet shows it. "1.2K" is no count."""
    digits = pl.col(name).str.replace_all(r"[,.\s](\d{3})\b", "$1").str.replace("−", "-", literal=True)
    return digits.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)


class Collector:
    """One reading of any number of exports, in which each post of each platform is taken once."""

    def __init__(self, selection: Selection, notices: Notices, edges: EdgeBuilder | None) -> None:
        self._selection, self._notices, self._edges = selection, notices, edges
        self._seen: defaultdict[str, _SeenKeys] = defaultdict(_SeenKeys)
        self._owners: dict[
            str, str
        ] = {}  # Only where there are several platforms: whose each account key is.

    def frames(self, export: Export) -> Iterator[pl.DataFrame]:
        waiting: dict[str, _Held] = {}
        carried, characters, has_posts = export.extras.to_frame(), 0, False
        done = 0  # Entries since the last frame.
        for entries, more in export.batches(self._notices):
            for place, platform, read, record in entries:
                held = waiting.get(platform) or waiting.setdefault(platform, _Held(platform))
                try:
                    for item in read(record):
                        if type(item) is Post:
                            characters += len(item.text + "")  # Adding refuses what is not text.
                            held.posts.append(item)
                            held.entries.append(done)
                            has_posts = True
                        elif isinstance(item, Link):
                            held.links.append(item)
                        elif isinstance(item, LeftOut):
                            self._notices.leave_out(item.reason)
                except RECORD_FAULTS:
                    where = f"{export.file.name}, {export.unit} {place}"
                    self._notices.record(f"{where}: a record with a missing or odd field was skipped.")
                done += 1
            carried = carried if more is None else carried.vstack(more)
            rows = sum(len(held.posts) + len(held.links) for held in waiting.values())
            if rows > limits.FRAME_ROWS // 2 or characters + carried.estimated_size() > limits.BLOCK_BYTES:
                yield from self._in_order(export, waiting.values(), carried)
                waiting, carried, characters, done = {}, carried.clear(), 0, 0
        yield from self._in_order(export, waiting.values(), carried)
        if not has_posts and export.file.named:
            self._notices.add(f"{export.file.name} holds no posts.")

    def _in_order(
        self, export: Export, waiting: Iterable[_Held], carried: pl.DataFrame
    ) -> Iterator[pl.DataFrame]:
        if frames := [frame for held in waiting for frame in self._flush(export, held, carried)]:
            yield pl.concat(frames).sort(_ENTRY, maintain_order=True).drop(_ENTRY)

    def _flush(self, export: Export, held: _Held, carried: pl.DataFrame) -> Iterator[pl.DataFrame]:
        self._notices.leave_out(
            "Likes, follows and reposts with no text, which give only edges", len(held.links)
        )
        if self._edges is not None and held.links:
            self._edges.add_links(self._lone_links(export, held), None, held.platform)
        if not held.posts:
            return
        posts = self._posts(export, held).with_columns(pl.Series(_ENTRY, held.entries, pl.UInt32))
        if export.extras:
            posts = posts.hstack(carried[posts[_ENTRY]])
        key = pl.struct(_KEY, *export.identity).hash() if export.identity else pl.col(_KEY)
        is_new = self._seen[held.platform].add(
            posts.select(pl.when(pl.col("id").is_not_null()).then(key)).to_series()
        )
        self._notices.leave_out("Repeated ids left out", int((~is_new).sum()))
        posts = posts.filter(is_new)
        kept = self._selection.apply(posts, "text", lambda: posts["created_at"], self._notices)
        self._notices.count(
            "Posts whose text is cut short in the export (see `truncated`)", int(kept["truncated"].sum())
        )
        if self._edges is not None:
            links = self._post_links(export, held, kept)
            self._edges.add_links(links, posts.select("author", "author_handle", key=_KEY), held.platform)
        yield kept.drop(_ROW, _KEY)

    def _ids(self, things: Sequence[Any], attribute: str, name: str) -> pl.Series:
        ids = _strings(things, attribute, name)
        is_plain = not ids.str.contains(r"^(\s|-1$|[0-9]+([.,]|[eE]\+))").any()
        return ids if is_plain else sound_ids(ids, self._notices).replace("-1", None)

    def _apart(self, accounts: pl.Series, export: Export, platform: str) -> pl.Series:
        """Two platforms can have the same key. The one that comes later gets its name before it."""
        if len(export.platforms) < 2:
            return accounts
        taken = [
            key
            for key in accounts.drop_nulls().unique()
            if self._owners.setdefault(key.lower(), platform) != platform
        ]
        return accounts.replace(taken, [f"{platform}:{key}" for key in taken]) if taken else accounts

    def _times(self, things: Sequence[Any], export: Export) -> pl.Series:
        cells, zone = _strings(things, "created_at", "created_at"), export.options.times_in
        times = parse_times(cells, export.options.day_first, time_zone(zone) if zone else None)
        self._notices.count(
            "Times that could not be read and were left empty", times.null_count() - cells.null_count()
        )
        return times

    def _posts(self, export: Export, held: _Held) -> pl.DataFrame:
        posts = held.posts
        for post in posts:
            if post.repost:  # Whatever else it carries is the original's.
                post.reply, post.quote, post.mentions = None, None, ()
        handles = _strings(posts, "author.handle", "author_handle")
        authors = self._ids(posts, "author.account", "author").fill_null(handles.str.to_lowercase())
        columns = [
            *(self._ids(posts, name, name) for name in ("id", "thread")),
            *(_strings(posts, name, name) for name in ("lang", "likes", "reposts", "community", "scope")),
            pl.Series("text", [post.text for post in posts], pl.String),
            self._apart(authors, export, held.platform),
            handles,
            self._times(posts, export),
            pl.Series("truncated", [post.truncated for post in posts], pl.Boolean),
            pl.Series(
                "kind",
                [
                    "repost" if p.repost else "reply" if p.reply else "quote" if p.quote else "post"
                    for p in posts
                ],
            ),
        ]
        for relation, name in _RELATIONS.items():
            refs = [ref or _NO_REF for ref in map(attrgetter(relation), posts)]
            columns.append(self._ids(refs, "post", name))
        frame = pl.DataFrame(columns).with_columns(
            pl.col("lang").str.replace("-.*", "").str.to_lowercase().replace(_LANGUAGES),
            pl.col("community").str.strip_chars().str.normalize("NFC"),
            _count("likes"),
            _count("reposts"),
            post_key(pl.col("id"), pl.col("scope")).alias(_KEY),
            platform=pl.lit(held.platform),
        )
        return frame.select(*EXPORT_POSTS, _KEY).with_row_index(_ROW)

    def _ends(self, refs: Sequence[Ref], end: str, export: Export, platform: str) -> pl.DataFrame:
        accounts = self._apart(self._ids(refs, "account", end), export, platform)
        return pl.DataFrame([accounts, _strings(refs, "handle", f"{end}_handle")])

    def _targets(self, refs: Sequence[Ref], export: Export, platform: str) -> pl.DataFrame:
        return self._ends(refs, "target", export, platform).with_columns(
            target_post=post_key(
                pl.lit(self._ids(refs, "post", "id")), pl.lit(_strings(refs, "scope", "scope"))
            )
        )

    def _post_links(self, export: Export, held: _Held, kept: pl.DataFrame) -> pl.DataFrame:
        posts, rows = [held.posts[row] for row in kept[_ROW].to_list()], list[int]()
        refs, relations = list[Ref](), list[str]()
        for row, post in enumerate(posts):
            for relation, ref in (("repost", post.repost), ("reply", post.reply), ("quote", post.quote)):
                if ref:
                    refs.append(ref)
                    relations.append(relation)
                    rows.append(row)
            if post.mentions:
                refs += post.mentions
                relations += ["mention"] * len(post.mentions)
                rows += [row] * len(post.mentions)
        if not refs:
            return LINKS.to_frame()
        sources = kept.select(source="author", source_handle="author_handle")[rows]
        return sources.hstack(self._targets(refs, export, held.platform)).with_columns(
            relation=pl.Series(relations), row=pl.Series(rows, dtype=pl.UInt64)
        )

    def _lone_links(self, export: Export, held: _Held) -> pl.DataFrame:
        sources = self._ends([link.source for link in held.links], "source", export, held.platform)
        links = sources.hstack(self._targets([link.target for link in held.links], export, held.platform))
        links = links.with_columns(_strings(held.links, "relation", "relation"))
        ids = _strings(held.links, "id", "id")
        keys = links.select(pl.when(ids.is_null()).then(pl.struct(pl.all()).hash()).otherwise(ids.hash()))
        keep = self._seen[held.platform].add(keys.to_series())
        if self._selection.by_time:
            keep &= self._selection.in_time(self._times(held.links, export)).fill_null(True)
        return links.filter(keep)

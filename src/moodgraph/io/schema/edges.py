"""The edges table: from the links in exports, from the handles in plain posts, or from a table of edges."""

from collections import defaultdict
from typing import NamedTuple

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.formats.tables import as_text
from moodgraph.io.notices import Notices
from moodgraph.io.platforms import QUOTE_LINK
from moodgraph.io.schema.columns import find_column, is_text_name, listed
from moodgraph.io.schema.standard import sound_ids
from moodgraph.reposts import IS_REPOST, after_repost_prefix

EDGES = pl.Schema({"source": pl.String, "target": pl.String, "relation": pl.String, "weight": pl.Float64})
_RELATION = pl.Enum(["repost", "reply", "quote", "mention", "like", "follow", "block"])
# `target_post` is a `post_key`. `row` is the place in its frame of the post that made the link.
LINKS = pl.Schema(
    {
        **dict.fromkeys(["source", "source_handle", "target", "target_handle"], pl.String()),
        "target_post": pl.UInt64(),
        "relation": _RELATION,
        "row": pl.UInt64(),
    }
)
_HANDLE = r"\B@\w+(?:[.@-]\w+)*"


def post_key(id: pl.Expr, scope: pl.Expr | None = None) -> pl.Expr:
    """Eight bytes that stand for a post within its platform."""
    scoped = id if scope is None else pl.concat_str(scope.fill_null(""), id)
    return pl.when(id.is_not_null()).then(scoped.hash())


def _bare(names: pl.Expr) -> pl.Expr:
    """Without its @, a name joins to other tables, and a spreadsheet does not take it for a formula."""
    return names.str.strip_chars_start("@").replace("", None)


def is_edges_table(frame: pl.DataFrame) -> bool:
    has_ends = all(find_column(frame, role, required=False) for role in ("source", "target"))
    return has_ends and not any(map(is_text_name, frame.columns))


def standard_edges(frame: pl.DataFrame, notices: Notices) -> pl.DataFrame:
    ends = [name for role in ("source", "target") if (name := find_column(frame, role, required=False))]
    if len(ends) < 2:
        raise InputError(
            f"The edges have no source and target among {listed(frame.columns)}. Rename two columns."
        )
    source, target = (sound_ids(frame[name], notices) for name in ends)
    edges = pl.DataFrame({"source": source, "target": target}).with_columns(
        _bare(pl.all()), relation=pl.lit("link"), weight=1.0
    )
    if name := find_column(frame, "relation", required=False):
        edges = edges.with_columns(
            relation=as_text(frame[name]).str.strip_chars().replace("", None).fill_null("link")
        )
    if name := find_column(frame, "weight", required=False):
        given = (
            frame[name]
            if frame[name].dtype.is_numeric()
            else as_text(frame[name]).str.strip_chars().replace("", None)
        )
        edges = edges.with_columns(weight=_weights(given))
    whole = edges.drop_nulls()
    notices.count("Edges left out for a missing or rounded account", edges.height - whole.height)
    return whole


def _weights(given: pl.Series) -> pl.Series:
    # A comma is a decimal mark, but before three digits it could be either, and is refused.
    spelled = (
        given.str.replace(r"^(0),(\d+)$|^(\d+),(\d\d?|\d{4,})$", "${1}${3}.${2}${4}")
        if given.dtype == pl.String
        else given
    )
    weights = spelled.cast(pl.Float64, strict=False)
    if len(odd := given.filter(given.is_not_null() & ~weights.is_finite().fill_null(False))):
        raise InputError(
            f"The weight {odd[0]!r} in the column {given.name!r} is not a plain number. Write it as 1234.5."
        )
    return weights.fill_null(1.0)


class _Graph(NamedTuple):
    """What is known of one platform: links, each handle's account, and each post's author."""

    links: pl.DataFrame
    names: pl.DataFrame
    authors: pl.DataFrame


class EdgeBuilder:
    """Collects links, and at the end resolves those that name only a handle or only a post."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._graphs: defaultdict[str, list[_Graph]] = defaultdict(list)
        self._rows = 0
        self._name = pl.Categorical(pl.Categories.random())  # Each name is held once, and used as a number.
        self.add_links(LINKS.to_frame(), None)

    @property
    def has_exports(self) -> bool:
        """Whether any of the posts so far came from a platform's export, as against a plain table."""
        return any(self._graphs)

    def add_links(self, links: pl.DataFrame, posts: pl.DataFrame | None, platform: str = "") -> None:
        """`links` has columns of `LINKS`. `posts` has the `key`, `author` and `author_handle` of a frame."""
        links = pl.concat([LINKS.to_frame(), links.cast({"relation": _RELATION})], how="diagonal_relaxed")
        names = [links.select(account=end, handle=f"{end}_handle") for end in ("source", "target")]
        authors = [links.select(key="target_post", account="target")]
        if posts is not None:
            names.insert(0, posts.select(account="author", handle="author_handle"))
            authors.insert(0, posts.select("key", account="author"))
        named = pl.concat(names).drop_nulls().unique(maintain_order=True)
        parts = (
            links.with_columns(
                pl.col("source_handle", "target_handle").str.to_lowercase(), pl.col("row") + self._rows
            ),
            named.with_columns(key=pl.col("handle").str.to_lowercase()),
            pl.concat(authors).drop_nulls(),
        )
        self._graphs[platform].append(_Graph(*(part.cast({pl.String: self._name}) for part in parts)))
        self._rows += 0 if posts is None else posts.height

    def add_plain_posts(self, posts: pl.DataFrame) -> None:
        """A table that is no export has its text to go on, and any `reply_to`, `repost_of` and `quote_of`."""
        handle = find_column(posts.drop("author"), "handle", required=False)
        text, kind = pl.col("text"), pl.col("kind")
        rows = posts.select(
            "text",
            "kind",
            key=post_key(pl.col("id")),
            author=_bare(pl.col("author")),
            author_handle=_bare(pl.lit(as_text(posts[handle])) if handle else pl.col("author")),
        ).with_row_index("row")

        def links(relation: str, handles: pl.Expr, column: str | None = None) -> pl.DataFrame:
            ids = sound_ids(posts[column], Notices()) if column in posts.columns else None
            return rows.select(
                "row",
                source="author",
                target_handle=handles,
                target_post=pl.lit(None, pl.UInt64) if ids is None else post_key(pl.lit(ids)),
                relation=pl.lit(relation),
            )

        is_own = ~IS_REPOST
        found = pl.concat(
            [
                links("repost", after_repost_prefix(text).str.extract(f"^({_HANDLE})"), "repost_of"),
                links(
                    "reply", pl.when(kind == "reply").then(text.str.extract(rf"^\s*({_HANDLE})")), "reply_to"
                ),
                links("quote", pl.when(is_own).then(text.str.extract(QUOTE_LINK)), "quote_of"),
                links("mention", pl.when(is_own).then(text.str.extract_all(_HANDLE))).explode(
                    "target_handle"
                ),
            ]
        )
        has_target = pl.col("target_handle").is_not_null() | pl.col("target_post").is_not_null()
        found = found.filter(has_target, pl.col("source").is_not_null())
        self.add_links(found.with_columns(_bare(pl.col("target_handle"))), rows)

    def handles(self) -> pl.DataFrame:
        """Each `account` with each `handle` that it was seen under, as a link's end or as an author."""
        names = pl.concat(graph.names for graphs in self._graphs.values() for graph in graphs)
        return names.drop("key").unique(maintain_order=True).cast(pl.String)

    def table(self) -> pl.DataFrame:
        """One row for each source, target and relation, with the number of links as its weight."""
        # A plain table names no platform, so beside one platform's exports it is taken to be of that one.
        is_mixed = len(self._graphs.keys() - {""}) > 1
        platforms = sorted(self._graphs, reverse=True)
        groups = [[name] for name in platforms] if is_mixed else [platforms]
        return pl.concat(self._edges(platforms) for platforms in groups)

    def _edges(self, platforms: list[str]) -> pl.DataFrame:
        graphs = [graph for platform in platforms for graph in self._graphs[platform]]
        links, names, authors = (pl.concat(frames) for frames in zip(*graphs, strict=True))
        names, handles = names.drop("handle"), links["target_handle"]
        targets = _filled(_filled(links["target"], links["target_post"], authors), handles, names)
        by_handle = targets.is_null() & handles.is_not_null()
        for other in self._graphs.keys() - platforms:  # An unresolved handle may be a key over there.
            keys = pl.concat(graph.names["account"] for graph in self._graphs[other]).unique().cast(pl.String)
            spelled = handles.cast(pl.String)
            is_taken = spelled.is_in(keys.str.to_lowercase().implode()).fill_null(False)
            handles = (f"{platforms[0] or 'table'}:" + spelled).zip_with(is_taken, spelled).cast(self._name)
        whole = links.select(
            "relation",
            "row",
            source=_filled(links["source"], links["source_handle"], names).fill_null(links["source_handle"]),
            target=targets.fill_null(handles),
        ).drop_nulls(["source", "target"])
        self._notices.count("Links whose target is known only by its handle", int(by_handle.sum()))
        self._notices.count("Links left out because an account is unknown", links.height - whole.height)
        whole = whole.filter(pl.col("source") != pl.col("target"))
        # A post's mention of the account that it answers, or a second mention of one, is not another link.
        tie = pl.struct("row", "target", is_quote=pl.col("relation") == "quote").hash()
        once: pl.DataFrame = whole.filter(pl.col("row").is_null() | tie.is_first_distinct())
        return (
            once.sort("row", nulls_last=True, maintain_order=True)
            .group_by("source", "target", "relation", maintain_order=True)
            .len("weight")
            .cast({**EDGES, "weight": pl.Int64})  # type: ignore[dict-item]
        )


def _filled(accounts: pl.Series, keys: pl.Series, known: pl.DataFrame) -> pl.Series:
    """Fill the gaps in `accounts` by looking up their `keys`."""
    gaps = keys.set(accounts.is_not_null(), None).to_frame("key")
    if gaps["key"].null_count() == gaps.height:
        return accounts
    table = known.join(gaps, on="key", how="semi", maintain_order="left").unique("key", keep="first")
    return accounts.fill_null(gaps.join(table, on="key", how="left", maintain_order="left")["account"])

"""The edges table: from the links in exports, from the handles in plain posts, or from a table of edges."""

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.formats.tables import as_text
from moodgraph.io.notices import Notices
from moodgraph.io.schema.columns import find_column, is_text_name, listed
from moodgraph.io.schema.standard import sound_ids

EDGES = pl.Schema({"source": pl.String, "target": pl.String, "relation": pl.String, "weight": pl.Float64})
_ENDS = ("source", "source_handle", "target", "target_handle", "target_post", "relation")
# `row` is the place in its frame of the post that made the link.
LINKS = pl.Schema({**dict.fromkeys(_ENDS, pl.String()), "row": pl.UInt32()})
_HANDLE = r"\B@\w+(?:[.@-]\w+)*"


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
        relation=pl.lit("link"), weight=1.0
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


class EdgeBuilder:
    """Collects links, and at the end resolves those that name only a handle or only a post."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._links = [LINKS.to_frame().cast({"row": pl.UInt64})]
        self._authors = [pl.DataFrame(schema=dict.fromkeys(["id", "author", "author_handle"], pl.String))]
        self._rows = 0

    def add_links(self, links: pl.DataFrame, posts: pl.DataFrame) -> None:
        self._links.append(links.with_columns(pl.col("row").cast(pl.UInt64) + self._rows))
        self._authors.append(posts.select("id", "author", "author_handle"))
        self._rows += posts.height

    def add_plain_posts(self, posts: pl.DataFrame) -> None:
        """A table that is no export has only its text to go on: `RT @name`, and `@name`."""
        handle = find_column(posts.drop("author"), "handle", required=False)
        own = (
            as_text(posts[handle]).str.strip_prefix("@") if handle else pl.col("author").str.strip_prefix("@")
        )
        posts = posts.with_columns(author_handle=own)
        text, kind = pl.col("text"), pl.col("kind")
        reposted = text.str.extract(rf"^\s*RT ({_HANDLE})")
        replied = pl.when(kind == "reply").then(text.str.extract(rf"^\s*({_HANDLE})"))
        mentioned = pl.when(kind != "repost").then(text.str.extract_all(_HANDLE))
        rows = posts.select("author", "author_handle", "text", "kind").with_row_index("row")
        links = [
            rows.select(
                target_handle=target,
                relation=pl.lit(relation),
                source="author",
                source_handle="author_handle",
                row="row",
            )
            for relation, target in (("repost", reposted), ("reply", replied), ("mention", mentioned))
        ]
        links[2] = links[2].explode("target_handle")
        found = pl.concat([LINKS.to_frame(), *links], how="diagonal").drop_nulls(["target_handle", "source"])
        self.add_links(found.with_columns(pl.col("target_handle").str.strip_prefix("@")), posts)

    def table(self) -> pl.DataFrame:
        links, authors = pl.concat(self._links), pl.concat(self._authors)
        links = links.with_columns(pl.col("source_handle", "target_handle").str.to_lowercase())
        named = [
            authors.select(key=pl.col("author_handle").str.to_lowercase(), account="author"),
            links.select(key="source_handle", account="source"),
            links.select(key="target_handle", account="target"),
        ]
        posted = [
            authors.select(key="id", account="author"),
            links.select(key="target_post", account="target"),
        ]
        for end, key, known in [
            ("target", "target_post", posted),
            ("target", "target_handle", named),
            ("source", "source_handle", named),
        ]:
            links = _resolved(links, end, key, known)
        links = links.with_columns(pl.coalesce("source", "source_handle"))
        by_handle = links.select(
            (pl.col("target").is_null() & pl.col("target_handle").is_not_null()).sum()
        ).item()
        whole = links.with_columns(target=pl.coalesce("target", "target_handle")).drop_nulls(
            ["source", "target"]
        )
        self._notices.count("Links whose target is known only by its handle", by_handle)
        self._notices.count("Links left out because an account is unknown", links.height - whole.height)
        # A post's mention of the account that it answers, or a second mention of one, is not another link.
        tie = pl.struct("row", "target", is_quote=pl.col("relation") == "quote")
        whole = whole.select("source", "target", "relation", "row").filter(
            pl.col("source") != pl.col("target")
        )
        in_post = pl.col("row").is_not_null()
        once = pl.concat([whole.filter(in_post).filter(tie.is_first_distinct()), whole.filter(~in_post)])
        return (
            once.group_by("source", "target", "relation", maintain_order=True)
            .len("weight")
            .cast({"weight": pl.Int64})
        )


def _resolved(links: pl.DataFrame, end: str, key: str, known: list[pl.DataFrame]) -> pl.DataFrame:
    """Fill the gaps in the column `end` by looking up the column `key`."""
    gaps = pl.when(pl.col(end).is_null()).then(pl.col(key))
    wanted = links.select(gaps.drop_nulls().unique()).to_series()
    table = (
        pl.concat(known)
        .filter(pl.col("key").is_in(wanted.implode()))
        .drop_nulls()
        .unique("key", keep="first")
    )
    found = gaps.replace_strict(table["key"], table["account"], default=None, return_dtype=pl.String)
    return links.with_columns(pl.coalesce(end, found))

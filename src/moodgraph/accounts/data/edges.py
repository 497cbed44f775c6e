"""Posts and edge tables to one list of edges between account keys. Needs only the base install."""

from collections.abc import Sequence

import polars as pl

from moodgraph.accounts.data.keys import Names, account_keys
from moodgraph.errors import InputError
from moodgraph.io import EdgeBuilder, Notices
from moodgraph.io.platforms import ACCOUNT_ID
from moodgraph.reposts import starts_as_repost

_PAIR = ["source", "target"]
_SYNONYMS = {
    spelling: relation
    for relation, spellings in {
        "repost": "reposts reposted retweet retweets retweeted rt reblog reblogs boost boosts",
        "reply": "replies replied replied_to reply_to replyto",
        "quote": "quotes quoted",
        "mention": "mentions mentioned",
        "follow": "follows following",
        "like": "likes liked favorite favourite",
    }.items()
    for spelling in spellings.split()
}
_WEIGHTS = (1e-6, 1e18)  # what the methods' 32-bit floats can work with
_ADDRESSING = pl.col("relation").is_in(["reply", "mention"])


def account_posts(posts: pl.DataFrame, notices: Notices) -> pl.DataFrame:
    """The rows of the posts table that have an author, once each, with the author's key as `account`."""
    text, kind = pl.col("text").fill_null(""), pl.col("kind")
    signed = posts.with_columns(
        text,
        account=account_keys(posts["author"]),
        kind=pl.when(starts_as_repost(text))
        .then(pl.lit("repost"))
        .when(kind == "post", text.str.contains(r"^\s*@\w"))
        .then(pl.lit("reply"))
        .otherwise(kind),
    ).drop_nulls("account")
    distinct = signed
    if signed["id"].drop_nulls().is_duplicated().any():
        distinct = signed.filter(
            pl.col("id").is_null() | pl.struct("id", "account", "text").is_first_distinct()
        )
    notices.leave_out("Posts without an author, left out", posts.height - signed.height)
    notices.leave_out("Repeated posts, counted once", signed.height - distinct.height)
    return distinct


def _edges_in_text(posts: pl.DataFrame) -> pl.DataFrame:
    builder = EdgeBuilder(Notices())
    references = [name for name in ("reply_to", "repost_of", "quote_of") if name in posts.columns]
    builder.add_plain_posts(posts.select("id", "text", "kind", *references, author="account"))
    return builder.table()


def _keyed(edges: pl.DataFrame, names: Names, spellings: dict[str, str]) -> pl.DataFrame:
    """Edges under keys and the relations' usual names. `spellings` learns what the user calls those."""
    if (edges["weight"] < 0).any():
        raise InputError(
            f"An edge has the weight {edges['weight'].min()!s}. "
            "Give counts, and put opposing edges in a relation of their own."
        )
    usual = {}
    for name in edges["relation"].unique().sort():
        usual[name] = _SYNONYMS.get(name.lower(), name.lower())
        spellings.setdefault(usual[name], name.lower())
    return (
        edges.with_columns(
            *(names.keys(edges[end]) for end in _PAIR),
            pl.col("relation").replace_strict(usual, return_dtype=pl.String),
        )
        .filter(pl.col("source") != pl.col("target"), pl.col("weight") > 0)
        .select(*_PAIR, "relation", pl.col("weight").cast(pl.Float64).clip(*_WEIGHTS))
    )


def _not_there_by_id(found: pl.DataFrame, given: pl.DataFrame, authors: pl.Series) -> pl.DataFrame:
    """A handle cannot be compared with an id. Where a table has an account's edges by id, it has them all."""
    sort = pl.when(_ADDRESSING).then(pl.lit("mention")).otherwise("relation").alias("sort")
    stranger = ~pl.col("target").is_in(authors.implode())
    by_id = given.filter(pl.col("relation").is_in(["reply", "mention", "repost", "quote"]))
    by_id = by_id.filter(pl.col("target").str.contains(ACCOUNT_ID)).filter(stranger)
    doubtful = found.with_row_index().filter(stranger, ~pl.col("target").str.contains(ACCOUNT_ID))
    covered = doubtful.with_columns(sort).join(
        by_id.select("source", sort), on=["source", "sort"], how="semi"
    )
    return found.filter(~pl.row_index().is_in(covered["index"].implode()))


def _largest(origins: list[pl.DataFrame]) -> pl.DataFrame:
    """One origin may call a mention what another calls a reply, so those two are compared as one total."""
    weight = pl.col("weight")
    others = [edges.filter(~_ADDRESSING).group_by(*_PAIR, "relation").agg(weight.sum()) for edges in origins]
    addressed = [
        edges.filter(_ADDRESSING)
        .group_by(_PAIR)
        .agg(reply=(weight * (pl.col("relation") == "reply")).sum(), mention=weight.sum())
        for edges in origins
    ]
    if len(origins) > 1:
        others = [pl.concat(others).group_by(*_PAIR, "relation").max()]
        addressed = [pl.concat(addressed).group_by(_PAIR).max()]
    apart = addressed[0].with_columns(pl.col("mention") - pl.col("reply"))
    stacked = apart.unpivot(index=_PAIR, variable_name="relation", value_name="weight")
    return pl.concat([others[0], stacked.filter(weight > 1e-9)])


def account_edges(
    posts: pl.DataFrame, tables: Sequence[pl.DataFrame] = (), links: EdgeBuilder | None = None
) -> pl.DataFrame:
    """One row for each source, target and relation, from `account_posts` and any edges tables.

    `links` has those that the reader found in exports; other posts have only their text to go on.
    Within one origin the weights add up. Origins may well record the same events, so the largest counts.
    """
    names, spellings = Names(posts.drop("account")), dict[str, str]()
    given = [_keyed(table, names, spellings) for table in tables]
    found = _keyed(links.table() if links and links.has_exports else _edges_in_text(posts), names, spellings)
    if given and found.height:
        found = _not_there_by_id(found, pl.concat(given), posts["account"].unique())
    merged = _largest([edges for edges in [*given, found] if edges.height] or [found])
    return merged.with_columns(pl.col("relation").replace(spellings))

"""Posts and edge tables to one list of edges between account keys. Needs only the base install."""

from collections.abc import Sequence

import polars as pl

from moodgraph.accounts.keys import account_keys
from moodgraph.errors import InputError
from moodgraph.io import Notices
from moodgraph.text.normalise import MENTION_PATTERN

UNNAMED_RELATION = "link"
_ENDS = ["source", "target"]
_SCHEMA = {"source": pl.String, "target": pl.String, "relation": pl.String, "weight": pl.Float64}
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
_REPOST = rf"^\s*RT\s+({MENTION_PATTERN})"
_QUOTE = r"(?i)\b(?:twitter|x)\.com/(\w{2,15})/status/\d"


def account_posts(posts: pl.DataFrame, notices: Notices) -> pl.DataFrame:
    """From the posts table: account, text, and whether the post is a repost. Each post stands once."""
    table = pl.DataFrame(
        {
            "account": account_keys(posts["author"]),
            "text": posts["text"].fill_null(""),
            "repost": (posts["kind"] == "repost").fill_null(False),
            "id": posts["id"],
        }
    ).with_columns(pl.col("repost") | pl.col("text").str.contains(_REPOST))
    signed = table.drop_nulls("account")
    distinct = signed
    if signed["id"].drop_nulls().is_duplicated().any():
        distinct = signed.filter(pl.col("id").is_null() | pl.struct(pl.all()).is_first_distinct())
    notices.count("Posts without an author, left out", table.height - signed.height)
    notices.count("Repeated posts, counted once", signed.height - distinct.height)
    return distinct.drop("id")


def edges_in_text(posts: pl.DataFrame) -> pl.DataFrame:
    """What `account_posts` show. A post links to an account once; a repost only to the one it repeats."""
    text = pl.col("text")
    linking = posts.filter(text.str.contains("@|/status/")).with_row_index("post")
    written = linking.filter(~pl.col("repost"))
    unlinked = text.str.replace_all(r"https?://\S+", " ")
    found = [
        (linking.filter("repost"), "repost", text.str.extract(_REPOST)),
        (written, "reply", text.str.extract(rf"^\s*({MENTION_PATTERN})")),
        (written, "quote", text.str.extract(_QUOTE)),
        (written, "mention", unlinked.str.extract_all(rf"(?-u:\B)(?:{MENTION_PATTERN})")),
    ]
    parts = []
    for rows, relation, targets in found:
        part = rows.select("post", source="account", target=targets, relation=pl.lit(relation))
        part = part.explode("target", empty_as_null=False) if relation == "mention" else part
        parts.append(part.with_columns(account_keys(part["target"])).drop_nulls("target"))
    once = pl.concat(parts).unique(["post", "target"], keep="first")
    return once.select(*_ENDS, "relation", weight=pl.lit(1.0)).cast(pl.Schema(_SCHEMA))


def _keyed(edges: pl.DataFrame, notices: Notices) -> pl.DataFrame:
    relation = pl.col("relation").cast(pl.String) if "relation" in edges.columns else pl.lit(None, pl.String)
    weight = pl.col("weight").cast(pl.Float64) if "weight" in edges.columns else pl.lit(1.0)
    keyed = edges.with_columns(
        *(account_keys(edges[end]) for end in _ENDS),
        relation=relation.str.strip_chars().str.to_lowercase().replace("", None).fill_null(UNNAMED_RELATION),
        weight=weight.fill_nan(None).fill_null(1.0),
    ).select(*_SCHEMA)
    wrong = keyed["weight"].filter(~keyed["weight"].is_between(0, 1e18))
    if len(wrong):
        raise InputError(
            f"An edge has the weight {wrong[0]:g}. Give counts, and put opposing edges in a relation of their own."
        )
    whole = keyed.drop_nulls(_ENDS)
    notices.count("Edges without a source or target, left out", keyed.height - whole.height)
    return whole.filter(pl.col("weight") > 0)


def account_edges(
    posts: pl.DataFrame, tables: Sequence[pl.DataFrame] = (), notices: Notices | None = None
) -> pl.DataFrame:
    """One row for each source, target and relation, from `account_posts` and any edge tables.

    Within one origin the weights add up. Origins may well record the same events, so the largest counts.
    """
    origins = [*(_keyed(table, notices or Notices()) for table in tables), edges_in_text(posts)]
    spellings: dict[str, str] = {}
    renamed = {
        name: spellings.setdefault(_SYNONYMS.get(name, name), name)
        for origin in origins
        for name in origin["relation"].unique().sort()
    }
    edge = [*_ENDS, "relation"]
    summed = [
        origin.filter(pl.col("source") != pl.col("target"))
        .with_columns(pl.col("relation").replace(renamed))
        .group_by(edge)
        .sum()
        for origin in origins
        if origin.height
    ]
    if len(summed) > 1:
        return pl.concat(summed).group_by(edge).max()
    return summed[0] if summed else pl.DataFrame(schema=_SCHEMA)

"""Networks small enough to draw: hashtags that share posts, and the best-connected accounts."""

from typing import Any

import numpy as np
import polars as pl

from moodgraph.analysis.content.quotes import QuoteSample
from moodgraph.analysis.groups import Rows, group_shares, largest_groups
from moodgraph.analysis.scored_posts import ScoredPosts

_MOST_HASHTAGS = 45
_MOST_ACCOUNTS, _MOST_GO_BETWEENS = 400, 40
_LINKS_PER_NODE = 3
_BLOCK = 50_000  # posts


def _backbone(links: pl.DataFrame) -> tuple[list[int], Rows]:
    """Each node's strongest links, since all of them would make a blot. `links` has each pair once.

    Returns the nodes that have a link, and the links with `source` and `target` as places in that list.
    """
    numbered = links.sort("weight", pl.struct("source", "target").hash(), descending=True).with_row_index()
    ends = numbered.unpivot(["source", "target"], index="index").sort("index")
    kept = ends.group_by("value").head(_LINKS_PER_NODE)["index"].unique().sort()
    nodes = ends["value"].unique().sort()
    chosen = numbered[kept].drop("index")
    places = [nodes.search_sorted(chosen[end]).alias(end) for end in ("source", "target")]
    return nodes.to_list(), chosen.with_columns(places).to_dicts()


def hashtag_network(
    scored: ScoredPosts, hashtags: pl.DataFrame, quotes: QuoteSample
) -> dict[str, Rows] | None:
    """`nodes` are rows as in a breakdown; a link's `weight` is the number of posts with both hashtags."""
    names, members, _ = largest_groups(hashtags, _MOST_HASHTAGS)
    shared = members.filter(pl.col("post").is_duplicated())
    if shared.is_empty():
        return None
    lines, columns = shared["post"].rle_id().to_numpy(), shared["group"].to_numpy()
    used = np.zeros((int(lines[-1]) + 1, len(names)), bool)
    used[lines, columns] = True
    blocks = (used[start : start + _BLOCK].astype(np.float32) for start in range(0, len(used), _BLOCK))
    together = np.triu(np.sum([(block.T @ block).astype(np.int64) for block in blocks], axis=0), 1)
    source, target = together.nonzero()
    nodes, links = _backbone(
        pl.DataFrame({"source": source, "target": target, "weight": together[source, target]})
    )
    rows = group_shares(scored, members["post"].to_numpy(), members["group"].to_numpy(), names)
    quotes.request(rows, members["post"].to_numpy(), members["group"].to_numpy())
    return {"nodes": [rows[node] for node in nodes], "links": links}


def _best_connected(ends: pl.Series, most: int, fewest_links: int) -> pl.Series:
    """Ties go by a hash, so that the order gives away nothing about the names."""
    degrees = ends.rename("key").value_counts().filter(pl.col("count") >= fewest_links)
    return degrees.sort("count", pl.col("key").hash(), descending=True)["key"].head(most)


def account_network(accounts: pl.DataFrame, edges: pl.DataFrame) -> dict[str, Any] | None:
    """`accounts` has `key` and `stance`. Accounts with no stance are drawn where they join others.

    Links pull accounts together, so blocks are left out.
    """
    source, target = pl.col("source"), pl.col("target")
    pairs = (
        edges.filter(pl.col("relation") != "block")
        .group_by(source=pl.min_horizontal(source, target), target=pl.max_horizontal(source, target))
        .agg(pl.col("weight").sum().round(6))
        .filter(source != target)
    )
    known = accounts["key"].implode()
    outward = pl.concat([pairs, pairs.select(source=target, target=source, weight="weight")])
    outward = outward.filter(source.is_in(known))
    direct = outward.filter(target.is_in(known))
    # Where the accounts link well among themselves, others would only pull the camps together.
    sparse = len(direct) < 2 * _LINKS_PER_NODE * len(accounts)
    between = _best_connected(outward.filter(~target.is_in(known))["target"], _MOST_GO_BETWEENS * sparse, 2)
    reaching = outward.filter(target.is_in(known) | target.is_in(between.implode()))
    keys = pl.concat([_best_connected(reaching["source"], _MOST_ACCOUNTS, 1), between])
    inside = pairs.filter(source.is_in(keys.implode()), target.is_in(keys.implode()))
    if inside.is_empty():
        return None
    nodes, links = _backbone(
        inside.with_columns(pl.col("source", "target").cast(pl.Enum(keys)).to_physical())
    )
    degrees = pl.concat([pairs["source"], pairs["target"]]).rename("key").value_counts(name="neighbours")
    table = keys.gather(nodes).to_frame("key")
    for more in accounts, degrees:
        table = table.join(more, on="key", how="left", maintain_order="left")
    stances = direct.select(
        pl.col("source", "target").replace_strict(accounts["key"], accounts["stance"], return_dtype=pl.String)
    )
    alike = (stances["source"] == stances["target"]).mean()
    return {"nodes": table.drop("key").to_dicts(), "links": links, "alike": alike}

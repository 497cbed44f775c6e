"""What a report shows of the file that `moodgraph accounts` wrote."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from moodgraph.accounts.data.edges import account_edges, account_posts
from moodgraph.accounts.data.keys import Names, account_keys, bare_names
from moodgraph.accounts.data.labels import refuse_conflicts
from moodgraph.accounts.data.tables import edge_tables, posts_table
from moodgraph.analysis.content.networks import account_network
from moodgraph.analysis.groups import Rows
from moodgraph.errors import InputError
from moodgraph.io import Notices, ReadOptions, find_column, is_paths, read_table
from moodgraph.io.schema.columns import plain
from moodgraph.labels import clean_labels

MOST_NETWORKS = 10
_FRAME_ROWS = 16_000


def _read_stances(path: Any, notices: Notices) -> pl.DataFrame:
    """`key`, `account`, `target`, `stance` and `given`. A label that the user gave wins over a prediction."""
    table = read_table(path, notices=notices, roles=("account",))
    cells = {plain(cells.name): cells for cells in table}
    account = find_column(table, "account", required=False)
    where = path if is_paths(path) else "the table of stances"
    if account is None or "prediction" not in cells:
        raise InputError(
            f"There are no account and prediction columns in {where}. "
            "Give `accounts` the table that `moodgraph accounts` wrote."
        )
    nothing = pl.Series(dtype=pl.String).clear(len(table))
    given, predicted = (clean_labels(cells.get(name, nothing)) for name in ("givenlabel", "prediction"))
    stances = pl.DataFrame(
        {
            "key": account_keys(table[account]),
            "account": bare_names(table[account]),
            "target": clean_labels(cells.get("target", nothing)),
            "stance": clean_labels(given.fill_null(predicted)),
            "given": given.is_not_null(),
        }
    )
    whole = stances.drop_nulls(["key", "stance"]).sort("given", "account", descending=True)
    whole = whole.unique(["key", "target", "stance"], keep="first")
    refuse_conflicts(whole.select("target", account="key", name="account", label="stance"))
    notices.count("Accounts without a name or a stance, or listed twice", len(stances) - len(whole))
    if whole.is_empty():
        raise InputError(f"No account in {where} has a prediction. Run `moodgraph accounts` again.")
    return whole


@dataclass(frozen=True)
class Accounts:
    stances: pl.DataFrame
    posts: pl.DataFrame
    edges: pl.DataFrame
    names: Names

    def frames(self) -> Iterator[pl.DataFrame]:
        return self.posts.iter_slices(_FRAME_ROWS) if len(self.posts) else iter([self.posts])

    def of_strangers(self, mentions: pl.DataFrame) -> pl.DataFrame:
        """Without the mentions of accounts that have a stance."""
        return mentions.filter(~self.names.keys(mentions["value"]).is_in(self.stances["key"].implode()))

    def figures(self, show_names: bool) -> Rows:
        """For each target, the largest first: `shares` of the accounts, and their `network` or None."""
        parts = self.stances.sort("target").partition_by("target", maintain_order=True)
        figures = []
        for place, part in enumerate(sorted(parts, key=len, reverse=True)):
            shares = part.group_by(label="stance").agg(accounts=pl.len(), given=pl.col("given").sum())
            shown = part.select("key", "stance", *["account"] * show_names)
            figures.append(
                {
                    "target": part["target"][0],
                    "accounts": len(part),
                    "shares": shares.with_columns(share=pl.col("accounts") / len(part))
                    .sort("label")
                    .to_dicts(),
                    "network": account_network(shown, self.edges) if place < MOST_NETWORKS else None,
                }
            )
        return figures


def read_accounts(path: Any, files: Any, edges: Any, reading: ReadOptions, notices: Notices) -> Accounts:
    """The stances in `path`, with the posts and edges read as `moodgraph accounts` reads them."""
    stances = _read_stances(path, notices)
    posts, links = posts_table(files, reading, notices)
    tables = edge_tables(edges, reading, notices)
    return Accounts(
        stances, posts, account_edges(account_posts(posts, Notices()), tables, links), Names(posts)
    )

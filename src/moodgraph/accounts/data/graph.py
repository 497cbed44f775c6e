"""Everything that is known about the accounts apart from their labels, as numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from moodgraph.accounts.data.matrices import Sparse, tally, with_values
from moodgraph.arrays import Flags, Floats, Ints
from moodgraph.io import Notices
from moodgraph.text.tokens import Tokens, tokenise

# Words that an account passes on say less about it than words that it writes.
REPOST_WEIGHT = 0.5
_PAIR_BITS = 21


@dataclass(frozen=True)
class AccountGraph:
    """Accounts are numbered by their place in `keys`. The first `subjects` have posts or a label."""

    keys: pl.Series
    subjects: int
    texts: pl.Series
    tokens: Tokens
    authors: Ints
    reposts: Flags
    relations: dict[str, Sparse]  # log(1 + count), by source and target

    @property
    def size(self) -> int:
        return len(self.keys)

    @cached_property
    def posts(self) -> Ints:
        return np.bincount(self.authors, minlength=self.size)

    def _by_account(self, posts: Ints, columns: Ints, width: int) -> Sparse:
        weights = np.where(self.reposts, REPOST_WEIGHT, 1).astype(np.float32)
        return tally(self.authors[posts], columns, (self.size, width), weights[posts])

    @cached_property
    def words(self) -> Sparse:
        return self._by_account(self.tokens.posts(), self.tokens.ids, len(self.tokens.words))

    def word_pairs(self) -> Sparse:
        """Counts of consecutive words, hashed."""
        posts, ids = self.tokens.posts(), self.tokens.ids
        within = posts[1:] == posts[:-1]
        pairs = ids[:-1][within].astype(np.uint64) << np.uint64(32) | ids[1:][within].astype(np.uint64)
        buckets = (pairs * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - _PAIR_BITS)
        return self._by_account(posts[1:][within], buckets, 1 << _PAIR_BITS)

    def links(self, weights: dict[str, float] | None = None) -> Sparse:
        """The relations summed, each times its weight, without direction."""
        total = sparse.csr_array((self.size, self.size), dtype=np.float32)
        for name, edges in self.relations.items():
            total += edges if weights is None else edges * np.float32(weights[name])
        return total + total.T

    @cached_property
    def neighbours(self) -> Ints:
        counts: Ints = np.diff(self.links().indptr)
        return counts

    @cached_property
    def word_totals(self) -> Floats:
        totals: Floats = self.words.sum(axis=1)
        return totals


def places(accounts: pl.Series, keys: pl.Series) -> Ints:
    return accounts.cast(pl.Enum(keys)).to_physical().to_numpy().astype(np.int32)


def _number_ends(ends: pl.Series, subjects: pl.Series) -> tuple[pl.Series, Ints]:
    """The accounts that occur only in edges, which are numbered after the subjects; and each end's number."""
    numbers = ends.cast(pl.Enum(subjects), strict=False).to_physical().cast(pl.Int32)
    strangers = ends.filter(numbers.is_null())
    others = strangers.unique().sort()
    filled = numbers.fill_null(-1).to_numpy(writable=True)
    filled[filled < 0] = len(subjects) + places(strangers, others)
    return others, filled


def _without_strays(edges: pl.DataFrame, subjects: pl.Series, notices: Notices) -> pl.DataFrame:
    """Only the edges from which some path leads to an account with posts or a label."""
    far = edges.select(~pl.any_horizontal(pl.col("source", "target").is_in(subjects.implode()))).to_series()
    if not far.any():
        return edges
    others, ends = _number_ends(pl.concat([edges["source"], edges["target"]]), subjects)
    size = len(subjects) + len(others)
    sources, targets = np.split(ends, 2)
    _, component = connected_components(tally(sources, targets, (size, size)), directed=False)
    reached = np.isin(component[sources], component[: len(subjects)])
    if strays := np.count_nonzero(~reached):
        notices.add(
            f"Edges that match no account in the posts or labels, and teach nothing: {strays:,} of "
            f"{len(edges):,}. Name the accounts in the same way, by id or by handle, in every file."
        )
    return edges.filter(reached)


def build_graph(
    posts: pl.DataFrame, edges: pl.DataFrame, listed: pl.Series, notices: Notices
) -> AccountGraph:
    """From `account_posts` and `account_edges`; `listed` are the accounts in the labels table."""
    # Sorted, so that the order of the rows in a file changes nothing.
    subjects = pl.concat([posts["account"], listed]).unique().sort()
    edges = _without_strays(edges, subjects, notices)
    others, ends = _number_ends(pl.concat([edges["source"], edges["target"]]), subjects)
    keys = pl.concat([subjects, others]).rename("account")
    posts = posts.select("account", "text", repost=pl.col("kind").eq_missing("repost")).sort(pl.all())

    numbered = edges.with_columns(source=ends[: edges.height], target=ends[edges.height :])
    relations = {}
    for (name,), part in sorted(numbered.partition_by("relation", as_dict=True).items()):
        counts = tally(
            part["source"].to_numpy(), part["target"].to_numpy(), (len(keys),) * 2, part["weight"].to_numpy()
        )
        relations[str(name)] = with_values(counts, np.log1p(counts.data))
    authors = places(posts["account"], keys)
    return AccountGraph(
        keys,
        len(subjects),
        posts["text"],
        tokenise(posts["text"]),
        authors,
        posts["repost"].to_numpy(),
        relations,
    )

"""The user's posts, edges and labels, joined and ready for a method."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from moodgraph.accounts.data.edges import account_edges, account_posts
from moodgraph.accounts.data.graph import AccountGraph, build_graph, places
from moodgraph.accounts.data.keys import Names, account_keys, bare_names
from moodgraph.accounts.data.labels import LabelOptions, check_classes, given_labels
from moodgraph.accounts.data.pseudonyms import pseudonyms
from moodgraph.accounts.data.seeds import SeedTags, seed_labels
from moodgraph.accounts.data.tables import edge_tables, labels_table, posts_table
from moodgraph.accounts.methods.base import Labelled
from moodgraph.errors import InputError
from moodgraph.io import Notices, ReadOptions
from moodgraph.io.schema.columns import listed


@dataclass(frozen=True)
class Target:
    """`known` is what a method learns from. `given` also has the labels that match no account."""

    name: str | None
    classes: list[str]
    known: Labelled
    given: Labelled


@dataclass(frozen=True)
class Dataset:
    graph: AccountGraph
    targets: list[Target]
    names: pl.Series  # what the outputs call each account
    handles: pl.Series  # the same, but for an id whose handle is known
    weak: bool
    pseudonymised: bool


def _target(name: str | None, labels: pl.DataFrame) -> Target:
    labels = labels.sort("row")
    check_classes(sorted(labels.filter("matched")["label"].unique()), name)
    classes = sorted(labels["label"].unique())
    check_classes(classes, name)
    given = Labelled(labels["row"].to_numpy(), places(labels["label"], pl.Series(classes)), len(classes))
    return Target(name, classes, given.take(np.flatnonzero(labels["matched"].to_numpy())), given)


def _spelt(keys: pl.Series, *spellings: pl.DataFrame) -> pl.Series:
    """Each key's `name` in the first table that has one. The order of the rows plays no part."""
    ranked = pl.concat(table.select("account", "name", rank=rank) for rank, table in enumerate(spellings))
    first = ranked.drop_nulls().unique().sort("rank", "name").unique("account", keep="first")
    odd = first.filter(pl.col("account") != pl.col("name"))
    return keys.replace(odd["account"], odd["name"])


def load_dataset(
    posts: Any,
    labels: Any,
    edges: Any,
    notices: Notices,
    *,
    seed_tags: SeedTags | None = None,
    secret: bytes | None = None,
    reading: ReadOptions | None = None,
    label_options: LabelOptions | None = None,
) -> Dataset:
    """With a `secret`, the accounts get pseudonyms."""
    if (labels is None) == (not seed_tags):
        raise InputError("Give the stances that are known in one way: with `labels`, or with `seed_tags`.")
    label_options = label_options or LabelOptions()
    if seed_tags and (unused := [name for name, value in vars(label_options).items() if value]):
        raise InputError(f"`{unused[0]}` describes a table of `labels`, and there is none. Leave it out.")
    reading = reading or ReadOptions()
    table, links = posts_table(posts, reading, notices)
    if table.height and table["author"].null_count() == table.height:
        raise InputError("The posts have no authors. Name their column with `author_column`.")
    signed = account_posts(table, notices)
    if seed_tags:
        given, signed = seed_labels(signed, seed_tags, notices)
    else:
        rows = labels_table(labels, reading, notices)
        given = given_labels(rows, Names(table), label_options, notices)
    linked = account_edges(signed, edge_tables(edges, reading, notices), links)
    graph = build_graph(signed, linked, given["account"], notices)
    if secret:
        names = handles = pseudonyms(graph.keys, secret)
    else:
        # As the posts spell each account, or else as the labels do, so that the output joins to them.
        typed = signed.select("account", name=bare_names(signed["author"])), given
        ids, seen = links.handles()["account", "handle"]
        known = pl.DataFrame({"account": account_keys(ids), "name": bare_names(seen)})
        names, handles = _spelt(graph.keys, *typed), _spelt(graph.keys, known, *typed)

    stated = given.drop_nulls("label")
    row = places(stated["account"], graph.keys)
    stated = stated.with_columns(row=row, matched=(graph.posts + graph.neighbours > 0)[row])
    by_target = stated.sort("target").partition_by("target", maintain_order=True)
    targets = [_target(part["target"][0], part) for part in by_target]
    if len(lost := stated.filter(~pl.col("matched"))["row"].unique(maintain_order=True)):
        notices.add(
            f"Labels that match no account in the posts or edges, and teach nothing: {len(lost):,} "
            f"({listed(names.gather(lost.head(6)), 5)})."
        )
    return Dataset(graph, targets, names, handles, bool(seed_tags), secret is not None)

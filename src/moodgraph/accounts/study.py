"""The user's posts, edges and labels, joined and ready for a method."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from moodgraph.accounts.edges import account_edges, account_posts
from moodgraph.accounts.evidence import Evidence, gather_evidence, places
from moodgraph.accounts.given import LabelOptions, check_classes, given_labels
from moodgraph.accounts.keys import Names, bare_names
from moodgraph.accounts.pseudonyms import pseudonyms
from moodgraph.accounts.seeds import SeedTags, seed_labels
from moodgraph.accounts.tables import edge_tables, labels_table, posts_table
from moodgraph.accounts.task import Known
from moodgraph.errors import InputError
from moodgraph.io import Notices, ReadOptions
from moodgraph.io.schema.columns import listed


@dataclass(frozen=True)
class Target:
    """`known` is what a method learns from. `given` also has the labels that match no account."""

    name: str | None
    classes: list[str]
    known: Known
    given: Known


@dataclass(frozen=True)
class Study:
    evidence: Evidence
    targets: list[Target]
    names: pl.Series  # what the outputs call each account
    weak: bool
    pseudonymised: bool


def _target(name: str | None, labels: pl.DataFrame) -> Target:
    labels = labels.sort("row")
    check_classes(sorted(labels.filter("matched")["label"].unique()), name)
    classes = sorted(labels["label"].unique())
    check_classes(classes, name)
    given = Known(labels["row"].to_numpy(), places(labels["label"], pl.Series(classes)), len(classes))
    return Target(name, classes, given.take(np.flatnonzero(labels["matched"].to_numpy())), given)


def _spellings(keys: pl.Series, posts: pl.DataFrame, labels: pl.DataFrame) -> pl.Series:
    """As the posts spell each account, or else as the labels do, so that the output joins to them."""
    typed = pl.concat([posts.select("account", name=bare_names(posts["author"])), labels["account", "name"]])
    odd = typed.unique("account", keep="first").filter(pl.col("account") != pl.col("name"))
    return keys.replace(odd["account"], odd["name"])


def open_study(
    posts: Any,
    labels: Any,
    edges: Any,
    notices: Notices,
    *,
    seed_tags: SeedTags | None = None,
    secret: bytes | None = None,
    reading: ReadOptions | None = None,
    label_options: LabelOptions | None = None,
) -> Study:
    """With a `secret`, the accounts get pseudonyms."""
    if (labels is None) == (not seed_tags):
        raise InputError("Give the stances that are known in one way: with --labels, or with --seed-tags.")
    reading = reading or ReadOptions()
    table, exported = posts_table(posts, reading, notices)
    if table.height and table["author"].null_count() == table.height:
        raise InputError("The posts have no authors. Name their column with --author-column.")
    signed = account_posts(table, notices)
    if seed_tags:
        given, signed = seed_labels(signed, seed_tags, notices)
    else:
        rows = labels_table(labels, reading, notices)
        given = given_labels(rows, Names(table), label_options or LabelOptions(), notices)
    evidence = gather_evidence(
        signed, account_edges(signed, edge_tables(edges, reading, notices), exported), given["account"]
    )
    names = pseudonyms(evidence.keys, secret) if secret else _spellings(evidence.keys, signed, given)

    stated = given.drop_nulls("label")
    row = places(stated["account"], evidence.keys)
    stated = stated.with_columns(row=row, matched=(evidence.posts + evidence.neighbours > 0)[row])
    by_target = stated.sort("target").partition_by("target", maintain_order=True)
    targets = [_target(part["target"][0], part) for part in by_target]
    if len(lost := stated.filter(~pl.col("matched"))["row"].unique(maintain_order=True)):
        notices.add(
            f"Labels that match no account in the posts or edges, and teach nothing: {len(lost):,} "
            f"({listed(names.gather(lost.head(6)), 5)})."
        )
    return Study(evidence, targets, names, bool(seed_tags), secret is not None)

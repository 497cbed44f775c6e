"""The labels that the user gives: tidied, matched to accounts, and checked."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from moodgraph.accounts.data.keys import Names, bare_names
from moodgraph.errors import InputError
from moodgraph.io import Notices, find_column
from moodgraph.io.schema.columns import listed
from moodgraph.io.schema.standard import sound_ids
from moodgraph.labels import clean_labels, no_label_notice

MOST_CLASSES = 30


@dataclass(frozen=True)
class LabelOptions:
    account_column: str | None = None
    label_column: str | None = None
    target_column: str | None = None
    label_map: Mapping[str, str] | None = None


def _columns(table: pl.DataFrame, options: LabelOptions) -> tuple[str, str, str | None]:
    account = str(find_column(table, "account", options.account_column))
    chosen = find_column(table, "target", options.target_column) if options.target_column else None
    rest = table.drop(account, *([chosen] if chosen else []), strict=False)
    if options.label_column is None and rest.width == 1:
        return account, rest.columns[0], chosen
    label = str(find_column(table if options.label_column else rest, "label", options.label_column))
    if options.label_column is None and label.lower() == "target" and rest.width > 1:
        raise InputError(f"No label column among {listed(table.columns)}. Name it with `label_column`.")
    return account, label, chosen or find_column(rest.drop(label, strict=False), "target", required=False)


def given_labels(table: pl.DataFrame, names: Names, options: LabelOptions, notices: Notices) -> pl.DataFrame:
    """account (the key), name (as typed), target and label. A null label asks for a prediction."""
    account, label, target = _columns(table, options)
    typed = sound_ids(table[account], notices)
    labels = pl.DataFrame(
        {
            "account": names.keys(typed),
            "name": bare_names(typed),
            "target": clean_labels(table[target])
            if target
            else pl.Series(dtype=pl.String).clear(table.height),
            "label": clean_labels(table[label], options.label_map),
        }
    )
    notices.count("Labels without an account, left out", labels.drop_nulls("label")["account"].null_count())
    if notice := no_label_notice(table[label], options.label_map):
        notices.add(notice)
    labels = labels.drop_nulls("account").unique(
        ["account", "target", "label"], keep="first", maintain_order=True
    )
    stated = labels.drop_nulls("label")
    if stated.is_empty():
        raise InputError(f"The column {label!r} holds no labels. Label some accounts of each stance.")
    if 0 < stated["target"].null_count() < stated.height:
        name = stated.filter(pl.col("target").is_null())["name"][0]
        raise InputError(
            f"The label of {name!r} has no target, but others have. Fill in the column {target!r}."
        )
    refuse_conflicts(stated)
    return labels


def refuse_conflicts(labels: pl.DataFrame) -> None:
    """`labels` has distinct rows of account, target and label, with the `name` to show."""
    clashing = labels.filter(pl.struct("account", "target").is_duplicated())
    if clashing.is_empty():
        return
    groups = clashing.partition_by("account", "target", maintain_order=True)
    first = groups[0]
    about = f" for the target {first['target'][0]!r}" if first["target"][0] else ""
    more = f", as have {len(groups) - 1:,} more" if len(groups) > 1 else ""
    raise InputError(
        f"The account {first['name'][0]!r} has conflicting labels{about} "
        f"({listed(first['label'], 4)}){more}. Keep one label for each account and target."
    )


def check_classes(classes: list[str], target: str | None) -> None:
    about = f" for the target {target!r}" if target else ""
    if not classes:
        raise InputError(
            f"No label{about} matches an account in the posts or edges. "
            "Name the accounts in the same way, by id or by handle, in every file."
        )
    if len(classes) == 1:
        raise InputError(
            f"Every labelled account that was found{about} is {classes[0]!r}. "
            "Label accounts of another stance too."
        )
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"There are {len(classes):,} different labels{about}, and the most is {MOST_CLASSES}. "
            "Check `label_column`."
        )

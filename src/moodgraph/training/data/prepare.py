"""From the user's texts and labels to a job: clean, check, split and weigh."""

import re
import warnings
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from moodgraph.arrays import Flags, Ints
from moodgraph.errors import InputError
from moodgraph.inputs import as_strings
from moodgraph.labels import (
    class_numbers,
    clean_labels,
    joined_labels,
    label_flags,
    label_key,
    label_sets,
    no_label_notice,
)
from moodgraph.scoring.results import LONGEST_POST
from moodgraph.scoring.targets import target_names
from moodgraph.text.tokens import has_tokens
from moodgraph.training.data.given import Examples
from moodgraph.training.data.split import held_out, repeats, spared
from moodgraph.training.heads import Head
from moodgraph.training.job import FEW_POSTS, Job, Labelled, balancing_weights
from moodgraph.training.options import TrainOptions

MOST_CLASSES = 1000
_MOST_TEST_SHARE = 0.25  # of the posts that validation leaves


def readable(texts: pl.Series) -> pl.Series:
    """Which posts a model would score."""
    return (texts.str.len_chars() <= LONGEST_POST).fill_null(False) & has_tokens(texts)


def usable_rows(
    examples: Examples, label_map: Mapping[str, str] | None = None, multi_label: bool = False
) -> pl.DataFrame:
    """`row`, `text`, `label`, and any `target` and `weight`, of the posts that have them all.

    Each class is spelt one way. With `multi_label`, a post's `label` is a list.
    """
    texts, cells = as_strings(examples.texts), joined_labels(examples.labels)
    columns = {"text": texts, "label": (label_sets if multi_label else clean_labels)(cells, label_map)}
    if examples.targets is not None:
        columns["target"] = target_names(as_strings(examples.targets))
    if examples.weights is not None:
        columns["weight"] = pl.Series(examples.weights)
    for name, column in columns.items():
        if len(column) != len(texts):
            raise InputError(
                f"There are {len(texts):,} texts but {len(column):,} {name}s. Give one {name} per text."
            )
    return pl.DataFrame(columns).with_row_index("row").filter(readable(texts)).drop_nulls()


def _refuse_listed_labels(names: list[str]) -> None:
    """A class may have a comma in its name, but not be made of other classes."""
    whole = set(map(label_key, names))
    parts = {name: {label_key(part.strip("[]'\" ")) for part in re.split("[;,|]", name)} for name in names}
    uses = Counter(part for own in parts.values() for part in own)
    for name, own in parts.items():
        if len(own) > 1 and (
            own <= whole or ((";" in name or name[0] == "[") and max(map(uses.__getitem__, own)) > 1)
        ):
            raise InputError(
                f"The label {name[:60]!r} seems to list several. "
                "Train with `multi_label`, or make it one class with `label_map`."
            )


def distinct_labels(labels: pl.Series) -> list[str]:
    return (
        (labels.explode(empty_as_null=False) if labels.dtype == pl.List else labels).unique().sort().to_list()
    )


def class_names(labels: pl.Series) -> list[str]:
    names = distinct_labels(labels)
    if labels.dtype != pl.List:
        _refuse_listed_labels(names)
    if len(names) < 2:
        found = f"Every post has the label {names[0]!r}" if names else "No post has both a text and a label"
        raise InputError(f"{found}. Training needs posts of at least two classes; check `label_column`.")
    if len(names) > MOST_CLASSES:
        raise InputError(
            f"There are {len(names):,} labels; the limit is {MOST_CLASSES:,}. Check `label_column`."
        )
    return names


def _rarest(flags: Flags, counts: Ints) -> Ints:
    """Of several labels, the one by which a post is stratified. A post with none goes with the commonest."""
    rarest: Ints = np.where(flags, counts, np.inf).argmin(axis=1)
    return np.where(flags.any(axis=1), rarest, counts.argmax())


def labelled(rows: pl.DataFrame, names: list[str], balance: bool = True) -> Labelled:
    """From `usable_rows`."""
    flags = label_flags(rows["label"], names) if rows["label"].dtype == pl.List else None
    classes = class_numbers(rows["label"], names) if flags is None else _rarest(flags, flags.sum(axis=0))
    given = rows["weight"].to_numpy() if "weight" in rows else None
    weights = np.ones(len(rows)) if given is None else given / given.mean()
    if balance and flags is None:
        weights = balancing_weights(classes, weights)
    shares = None if flags is None else flags.astype(np.float32)
    targets = rows.get_column("target", default=None)
    return Labelled(rows["text"], classes, weights.astype(np.float32), shares, targets, given)


def strata(rows: pl.DataFrame, names: list[str], least: int) -> tuple[Ints, list[str]]:
    """The classes by which to split `usable_rows` into `least` parts, and their names."""
    whole = labelled(rows, names)
    if whole.shares is None:
        return whole.classes, names
    # A label that is always beside a rarer one has no stratum, and a lone post joins the largest.
    classes, sizes = whole.classes, np.bincount(whole.classes)
    is_lone = (sizes[classes] < least) & (whole.shares.sum(axis=0)[classes] >= least)
    used, classes = np.unique(np.where(is_lone, sizes.argmax(), classes), return_inverse=True)
    return classes, [names[number] for number in used]


def without_test(
    rows: pl.DataFrame, names: list[str], share: float, seed: int
) -> tuple[pl.DataFrame, Labelled | None]:
    """From `usable_rows`: the rest, and the posts for a test, if any can be spared."""
    marked = spared(rows["text"], labelled(rows, names).classes, names, share, seed)
    return rows.filter(~marked), labelled(rows.filter(marked), names) if marked.any() else None


def unseen(texts: pl.Series | None, held: pl.Series) -> pl.Series | None:
    """The unlabelled posts that can be read, and that repeat none of the `held` ones."""
    if texts is None:
        return None
    texts = texts.filter(readable(texts))
    return texts.filter(~repeats(texts, held))


def prepare(
    texts: Any,
    labels: Any,
    options: TrainOptions,
    *,
    targets: Any = None,
    weights: Any = None,
    validation: tuple[Any, ...] | None = None,
    unlabelled: Any = None,
    label_map: Mapping[str, str] | None = None,
    with_test: bool = False,
) -> Job:
    """`validation` holds the fields of `Examples`. Its posts leave the training and the unlabelled ones.

    `with_test` sets aside half of those, or else as many posts again as are held out for validation.
    """
    texts = as_strings(texts)
    rows = usable_rows(Examples(texts, labels, targets, weights), label_map, options.multi_label)
    names, remarks = class_names(rows["label"]), []
    if left_out := len(texts) - len(rows):
        needs = "a label" + ", a target" * (targets is not None)
        remarks.append(
            f"Left out {left_out:,} rows without {needs} or a text of at most {LONGEST_POST:,} characters."
        )
    whole = test = None
    if validation is None:
        whole = labelled(rows, names, options.balance) if rows["text"].n_unique() <= FEW_POSTS else None
        marked = held_out(rows["text"], *strata(rows, names, 2), options.validation_share, options.seed)
        rows, held = rows.filter(~marked), rows.filter(marked)
    else:
        held = usable_rows(Examples(*validation), label_map, options.multi_label)
        if ("target" in held) != ("target" in rows):
            raise InputError(
                "Only some of the posts have targets. Give `validation` as a table like the first."
            )
        if len(distinct_labels(held["label"])) < len(names):
            raise InputError("The validation posts lack a class. Give some of every class, or none at all.")
        if (repeated := repeats(rows["text"], held["text"])).any():
            rows = rows.filter(~repeated)
            remarks.append(f"Left out {repeated.sum():,} training posts that repeat a validation post.")
        if len(distinct_labels(rows["label"])) < len(names):
            raise InputError(
                "The validation posts repeat every training post of a class. Validate on other posts."
            )

    extra = unseen(None if unlabelled is None else as_strings(unlabelled), held["text"])
    if with_test and validation is None:
        share = options.validation_share
        rows, test = without_test(rows, names, min(share / (1 - share), _MOST_TEST_SHARE), options.seed)
        extra = unseen(extra, test.texts) if test else extra
    elif with_test:
        held, test = without_test(held, names, 0.5, options.seed)

    job = Job(
        labelled(rows, names, options.balance),
        labelled(held, names, options.balance),
        names,
        options,
        extra,
        [Head(len(names), "any-of")] if options.multi_label else (),
        test,
        whole,
    )
    if notice := no_label_notice(joined_labels(labels), label_map):
        (job.say if options.verbose else warnings.warn)(notice)
    for remark in remarks:
        job.say(remark)
    if not options.is_auto:  # which may use the posts in another way
        job.say_split()
    return job

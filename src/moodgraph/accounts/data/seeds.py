"""Weak labels from hashtags."""

import re
from collections.abc import Iterable, Mapping

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io import Notices
from moodgraph.labels import label_key
from moodgraph.text.normalise import normalise

SeedTags = Mapping[str, str | Iterable[str]]
# An account is a seed when one side has at least this share of its uses of the tags.
_CLEAR_SHARE = 0.75
# An assumption, not a measurement: the chance that a seed has the stance of its tags.
RELIABILITY = 0.9


def parse_seed_tags(options: Iterable[str]) -> dict[str, list[str]]:
    """Read `for=#a,#b against=#c`, in one string or several."""
    sides: dict[str, list[str]] = {}
    for option in options:
        before, *parts = re.split(r"([^\s=,;#]+)\s*=", option)
        if before.strip() or not parts:
            raise InputError(f"Cannot read `seed_tags` {option!r}. Write it like 'for=#a,#b' 'against=#c'.")
        for label, tags in zip(parts[::2], parts[1::2], strict=True):
            sides.setdefault(label, []).append(tags)
    return sides


def _side_of_tags(sides: SeedTags) -> dict[str, str]:
    side_of: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for typed, given in sides.items():
        label = spellings.setdefault(label_key(typed), typed.strip())
        written = normalise(pl.Series([given if isinstance(given, str) else " ".join(given)]))
        tags = written.str.to_lowercase().str.extract_all(r"[^\s,;#]+")[0]
        if tags.is_empty() or not tags.str.contains(r"^\w+$").all():
            raise InputError(f"Cannot read the seed tags of {label!r}. Write them like '{label}=#a,#b'.")
        for tag in tags:
            if side_of.setdefault(f"#{tag}", label) != label:
                raise InputError(f"The seed tag #{tag} is given for two stances. Keep it for one.")
    if len(spellings) < 2:
        raise InputError("Seed tags are needed for two stances or more, as in 'for=#a,#b' 'against=#c'.")
    return side_of


def seed_labels(posts: pl.DataFrame, sides: SeedTags, notices: Notices) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The labels, and the posts without the tags, from which a method would otherwise learn only the tags."""
    side_of = _side_of_tags(sides)
    posts = posts.with_columns(text=normalise(posts["text"]))
    pattern = rf"(?i)(?:{'|'.join(side_of)})\b"
    uses = (
        posts.filter(pl.col("kind") != "repost")
        .select("account", tag=pl.col("text").str.to_lowercase().str.extract_all(r"#\w+").list.unique())
        .explode("tag")
        .filter(pl.col("tag").is_in(list(side_of)))
    )
    if unused := sorted(side_of.keys() - set(uses["tag"].unique())):
        notices.add(f"No account wrote the seed tags {', '.join(unused)}.")
    counts = uses.group_by(
        "account", label=pl.col("tag").replace_strict(side_of, return_dtype=pl.String)
    ).len()
    clear = counts.filter(pl.col("len") >= _CLEAR_SHARE * pl.col("len").sum().over("account"))
    if missing := sorted(set(side_of.values()) - set(clear["label"].unique())):
        raise InputError(f"No account clearly uses the seed tags of {missing[0]!r}. Give more or other tags.")
    notices.count(
        "Accounts with seed tags of several stances, left unlabelled",
        counts["account"].n_unique() - len(clear),
    )
    notices.add(
        f"The {len(clear):,} labels from seed tags are weak: people also use a tag to mock or attack it. "
        "Any estimate of quality measures agreement with the tags, not with true stance."
    )
    labels = clear.select("account", name="account", target=pl.lit(None, pl.String), label="label")
    return labels, posts.with_columns(pl.col("text").str.replace_all(pattern, " "))

"""Class shares within groups of posts: by a column, a hashtag or a period."""

from typing import Any

import numpy as np
import polars as pl

from moodgraph.analysis.scored_posts import ScoredPosts
from moodgraph.arrays import Ints
from moodgraph.io.formats.tables import as_text

Rows = list[dict[str, Any]]

BLANK = "(blank)"
MOST_GROUPS = 500  # the largest; a page shows fewer


def class_counts(opinions: ScoredPosts, posts: Ints, groups: Ints, size: int) -> Ints:
    """[groups, classes]. Post `posts[i]` is in group `groups[i]`; a post may be in several."""
    classes = len(opinions.labels)
    cells = groups.astype(np.int64) * classes + opinions.classes[posts]
    return np.bincount(cells, minlength=size * classes).reshape(size, classes)


def group_shares(opinions: ScoredPosts, posts: Ints, groups: Ints, names: pl.Series) -> Rows:
    """A row for each name: `posts`, `share_<label>` and the mean `polarity`. An empty group has nulls."""
    counts = class_counts(opinions, posts, groups, len(names))
    sizes = counts.sum(axis=1)
    sums: dict[str, Any] = {f"share_{label}": counts[:, place] for place, label in enumerate(opinions.labels)}
    if opinions.polarity is not None:
        sums["polarity"] = np.bincount(groups, opinions.polarity[posts], len(names))
    divisor = np.where(sizes, sizes, np.nan)
    means = [pl.Series(name, (total / divisor).round(6), nan_to_null=True) for name, total in sums.items()]
    return pl.DataFrame([names, pl.Series("posts", sizes), *means]).to_dicts()


def members_of(cells: pl.Series) -> pl.DataFrame:
    """`post` and `value`, from a column with a value, or a list of them, for each post."""
    members = cells.rename("value").to_frame().with_row_index("post")
    if cells.dtype == pl.List:
        members = members.explode("value", empty_as_null=True)
    return members.with_columns(as_text(members["value"]).str.strip_chars().replace("", None))


def largest_groups(members: pl.DataFrame, most: int) -> tuple[pl.Series, pl.DataFrame, int]:
    """The names of the largest groups, their members as `post` and `group`, and how many groups there are.

    Case does not matter, and a group goes by its commonest spelling.
    """
    keyed = members.with_columns(key=pl.col("value").str.to_lowercase()).unique(["post", "key"], keep="first")
    sizes = keyed.group_by("key").len()
    top = sizes.top_k(most, by=["len", "key"], reverse=[False, True]).sort(
        "len", "key", descending=[True, False]
    )
    chosen = keyed.join(top.with_row_index("group"), on="key")
    spellings = (
        chosen.group_by("group", "value").len().sort("group", "len", "value", descending=[False, True, True])
    )
    names = spellings.filter(pl.col("group").is_first_distinct())["value"]
    return names, chosen.select("post", "group").sort("post", "group"), len(sizes)


def breakdown(opinions: ScoredPosts, members: pl.DataFrame) -> dict[str, Any] | None:
    """The largest groups as `rows`, and how many there are in `all`."""
    if members["value"].null_count() == len(members):
        return None
    names, chosen, count = largest_groups(members.with_columns(pl.col("value").fill_null(BLANK)), MOST_GROUPS)
    rows = group_shares(opinions, chosen["post"].to_numpy(), chosen["group"].to_numpy(), names)
    return {"all": count, "rows": rows}

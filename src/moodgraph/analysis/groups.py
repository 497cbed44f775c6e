"""Each label's share within groups of posts, such as brands or periods, and which of them differ."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from moodgraph.analysis.scored_posts import ScoredPosts
from moodgraph.arrays import Ints
from moodgraph.io.formats.tables import as_text
from moodgraph.scoring.results import polar_labels
from moodgraph.stats.change_points import FALSE_ALARMS, find_shifts
from moodgraph.stats.intervals import Estimate, all_pairs_z, two_sided_z

Rows = list[dict[str, Any]]

BLANK = "(blank)"
MOST_GROUPS = 500  # the largest; a page shows fewer
_COMPARED_GROUPS, _COMPARED_POSTS = (
    25,
    30,
)  # a claim is about the largest groups, if they have this many posts
_SMALLEST_GAP = 0.05
_FALSE_CLAIMS = 0.02


def class_counts(scored: ScoredPosts, posts: Ints, groups: Ints, size: int) -> Ints:
    """[groups, labels]. Post `posts[i]` is in group `groups[i]`; a post may be in several."""
    return np.column_stack(
        [np.bincount(groups[flags[posts]], minlength=size) for flags in scored.predicted.T]
    )


def estimate_shares(scored: ScoredPosts, posts: Ints, groups: Ints, size: int) -> Estimate:
    """[groups, labels], corrected if the posts are checked. NaN for an empty group."""
    return scored.estimator.within(posts, groups, size).interval()


def group_shares(scored: ScoredPosts, posts: Ints, groups: Ints, names: pl.Series) -> Rows:
    """A row for each name: `posts`, each label's `share_`, `low_` and `high_`, and the mean `polarity`.

    If the posts are checked, these are corrected, `model_<label>` has the share as counted, and `checked` the
    number of labelled posts. An empty group has nulls.
    """
    sizes = np.bincount(groups, minlength=len(names))
    divisor, shares = np.where(sizes, sizes, np.nan), estimate_shares(scored, posts, groups, len(names))
    counts, kinds = {"posts": sizes}, dict(zip(["share", "low", "high"], shares, strict=True))
    if scored.checked:
        sample = scored.checked.sample
        counts["checked"] = np.bincount(
            groups[np.isin(posts, sample.rows[~sample.skipped])], minlength=len(names)
        )
        kinds["model"] = class_counts(scored, posts, groups, len(names)) / divisor[:, None]
    means = {
        f"{kind}_{label}": cells[:, place]
        for kind, cells in kinds.items()
        for place, label in enumerate(scored.labels)
    }
    if scored.checked and (poles := polar_labels(scored.labels)):
        means["polarity"] = shares.value[:, poles[0]] - shares.value[:, poles[1]]
    elif scored.polarity is not None:
        means["polarity"] = np.bincount(groups, scored.polarity[posts], len(names)) / divisor
    numbers = [pl.Series(name, cells.round(6), nan_to_null=True) for name, cells in means.items()]
    return pl.DataFrame([names, *(pl.Series(*item) for item in counts.items()), *numbers]).to_dicts()


def pair_differences(
    scored: ScoredPosts,
    posts: Ints,
    groups: Ints,
    size: int,
    risk: float = 0.05,
    names: pl.Series | None = None,
) -> pl.DataFrame:
    """`first`, `second`, `label`, `difference`, `low` and `high`, for each pair of groups with posts.

    The chance that any interval of a label misses is `risk`. Groups go by their `names`, or else by number.
    """
    occupied = np.flatnonzero(np.bincount(groups, minlength=size))
    first, second = (occupied[side] for side in np.triu_indices(len(occupied), 1))
    gaps = scored.estimator.within(posts, groups, size).differences(
        first, second, all_pairs_z(len(occupied), risk)
    )
    names = pl.Series(np.arange(size)) if names is None else names
    return pl.DataFrame(
        {
            "first": names.gather(first.repeat(len(scored.labels))),
            "second": names.gather(second.repeat(len(scored.labels))),
            "label": pl.Series(scored.labels * len(first), dtype=pl.String),
            **{
                name: cells.ravel().round(6)
                for name, cells in zip(["difference", "low", "high"], gaps, strict=True)
            },
        }
    )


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


def cross_groups(columns: Sequence[pl.Series], posts: int) -> tuple[pl.DataFrame, Ints, Ints]:
    """The combinations of the columns' values that occur, sorted; then the posts and their groups.

    Texts are grouped as by `largest_groups`. Without columns, all the posts are in one group.
    """
    if not columns:
        return pl.DataFrame(), np.arange(posts), np.zeros(posts, np.int64)
    members, names = pl.DataFrame({"post": pl.int_range(posts, dtype=pl.UInt32, eager=True)}), []
    for place, cells in enumerate(columns):
        names.append(f"value {place}")
        if cells.dtype.is_numeric() or cells.dtype.is_temporal() or cells.dtype == pl.Boolean:
            own = cells.to_frame(names[-1]).with_row_index("post")
        else:
            each = members_of(cells).with_columns(pl.col("value").fill_null(BLANK))
            spellings, chosen, _ = largest_groups(each, len(each))
            own = chosen.select("post", spellings.gather(chosen["group"]).alias(names[-1]))
        members = members.join(own, on="post")
    keys = members.select(names).unique()
    # Numbers that a file holds as text are still in the order of their values.
    numbers = [pl.col(name).cast(pl.String).cast(pl.Float64, strict=False) for name in names]
    keys = keys.sort([key for pair in zip(numbers, names, strict=True) for key in pair], nulls_last=True)
    members = members.join(keys.with_row_index("group"), on=names, nulls_equal=True).sort("post", "group")
    keys = pl.DataFrame([keys[name].alias(cells.name) for name, cells in zip(names, columns, strict=True)])
    return keys, members["post"].to_numpy(), members["group"].to_numpy()


def clear_differences(scored: ScoredPosts, breakdowns: Mapping[Any, pl.DataFrame]) -> Rows:
    """Each breakdown's clearest gap in a label's share between two large groups, if chance cannot explain it.

    The breakdowns are frames of members by name. They are tested together, and the clearest gap comes first.
    """
    compared: dict[Hashable, tuple[pl.Series, pl.DataFrame]] = {}
    for name, members in breakdowns.items():
        names, chosen, _ = largest_groups(members.drop_nulls("value"), _COMPARED_GROUPS)
        chosen = chosen.filter(pl.len().over("group") >= _COMPARED_POSTS)
        if (size := chosen["group"].n_unique()) > 1:
            compared[name] = names.head(size), chosen
    claims = []
    for name, (names, chosen) in compared.items():
        found = scored.estimator.within(chosen["post"].to_numpy(), chosen["group"].to_numpy(), len(names))
        first, second = np.nonzero(~np.eye(len(names), dtype=bool))
        z = all_pairs_z(len(names), _FALSE_CLAIMS / len(compared) / len(scored.labels))
        gaps = found.differences(first, second, z)
        pair, label = np.unravel_index(gaps.low.round(9).argmax(), gaps.low.shape)
        gap, low, high = (float(part[pair, label]) for part in gaps)
        if low > 0 and gap >= _SMALLEST_GAP:
            highest, lowest = int(first[pair]), int(second[pair])
            claims.append(
                {
                    "name": name,
                    "label": scored.labels[label],
                    "highest": names[highest],
                    "lowest": names[lowest],
                }
                | {
                    "highest_share": float(found.value[highest, label]),
                    "lowest_share": float(found.value[lowest, label]),
                }
                | {"difference": gap, "low": low, "high": high}
            )
    return sorted(claims, key=lambda claim: -claim["low"])


def _cuts_across_authors(
    scored: ScoredPosts, posts: Ints, periods: Ints, cuts: list[int], size: int
) -> list[int]:
    """Without the shifts that a few authors' many posts could explain."""
    z = two_sided_z(FALSE_ALARMS / size)
    while cuts and scored.counting.clusters is not None:
        stretches = scored.counting.within(posts, np.searchsorted(cuts, periods, "right"), len(cuts) + 1)
        gaps = stretches.differences(np.arange(len(cuts)), np.arange(len(cuts)) + 1, z)
        margins = np.maximum(gaps.low, -gaps.high).max(axis=1)
        if margins.min() > 0:
            break
        del cuts[margins.argmin()]
    return cuts


def period_shifts(scored: ScoredPosts, posts: Ints, periods: Ints, size: int) -> Rows:
    """Where predictions change beyond chance: a new level's first `period`, and the `label` that moves.

    `before` and `after` are that label's shares, corrected if the posts are checked.
    """
    counts = class_counts(scored, posts, periods, size)
    sizes = np.bincount(periods, minlength=size)
    if scored.any_of:  # the commonest label against the rest
        common = counts[:, counts.sum(axis=0).argmax()]
        counts = np.column_stack([common, sizes - common])
    cuts = _cuts_across_authors(scored, posts, periods, [shift[0] for shift in find_shifts(counts)], size)
    stretches = np.searchsorted(cuts, periods, "right")
    sizes = np.bincount(stretches, minlength=len(cuts) + 1)
    moves = np.diff(
        class_counts(scored, posts, stretches, len(sizes)) / np.maximum(sizes, 1)[:, None], axis=0
    )
    levels = estimate_shares(scored, posts, stretches, len(sizes)).value if cuts else moves
    shifts = []
    for place, period in enumerate(cuts):
        label = int(abs(moves[place]).round(9).argmax())
        before, after = levels[place : place + 2, label].tolist()
        if (after - before) * moves[place, label] > 0:  # the sheet's labels may contradict the predictions
            shifts.append(
                {"period": period, "label": scored.labels[label], "before": before, "after": after}
                | {"posts_before": int(sizes[place]), "posts_after": int(sizes[place + 1])}
            )
    return shifts

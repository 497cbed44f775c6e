"""How much of a shift comes from a change in who is posting, and not from a change of mind."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from moodgraph.arrays import Flags, Ints

_SMALLEST_PART = 0.15  # of the shift
_SMALLEST_MOVE = 0.1  # in the named group's part of the posts
_SMALLEST_Z = 3.3  # one time in a thousand


class Grouping(NamedTuple):
    """Posts sorted into groups. `groups` holds each post's place in `values`, or -1."""

    name: str
    values: list[str]
    groups: Ints


def _explained(grouping: Grouping, posts: Ints, is_after: Flags, has_label: Flags) -> dict[str, Any] | None:
    """The whole change, less the change within groups as Mantel and Haenszel weight it."""
    size = len(grouping.values) + 1
    cells = is_after * size + grouping.groups[posts] + 1
    sizes, hits = (np.bincount(cells, weights, 2 * size).reshape(2, size) for weights in (None, has_label))
    rates, parts = hits / np.maximum(sizes, 1), sizes / sizes.sum(axis=1, keepdims=True)
    totals, overall = np.maximum(sizes.sum(axis=0), 1), float(has_label.mean())
    harmonic, pooled = sizes.prod(axis=0) / totals, hits.sum(axis=0) / totals
    change = np.diff((parts * rates).sum(axis=1))[0]
    if not change:
        return None
    # Where no group is on both sides, nothing tells a change of mind from a change of people.
    contrast = parts - harmonic / (harmonic.sum() or 1)
    part = np.diff((contrast * rates).sum(axis=1))[0] / change
    error = np.sqrt((contrast**2 / np.maximum(sizes, 1)).sum() * overall * (1 - overall)) / abs(change)
    moves = (parts[1] - parts[0])[1:]
    pushes = moves * (pooled[1:] - overall) * np.sign(change) * (abs(moves) >= _SMALLEST_MOVE)
    if part < max(_SMALLEST_PART, _SMALLEST_Z * error) or pushes.max() <= 0:
        return None
    # Of the groups that push the right way, the one that came or went most, for its size, is named.
    group = int((moves**2 / np.maximum(parts.sum(axis=0)[1:], 1e-9) * (pushes > 0)).argmax())
    return {
        "name": grouping.name,
        "value": grouping.values[group],
        "before": float(parts[0, group + 1]),
        "after": float(parts[1, group + 1]),
        "explained": round(min(float(part), 1), 6),
    }


def change_in_composition(
    posts: Ints, is_after: Flags, has_label: Flags, groupings: Sequence[Grouping]
) -> dict[str, Any] | None:
    """The first grouping whose changing mix clearly explains part of the change in `has_label`, or None.

    `value` is the group that moved most, `before` and `after` its part of the posts, and `explained` the part
    of the change that would be gone if the mix of groups had stayed the same.
    """
    found = (_explained(grouping, posts, is_after, has_label) for grouping in groupings if grouping.values)
    return next(filter(None, found), None)

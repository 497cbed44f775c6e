"""Group posts by length and pad them, so that cost follows the total length and not the longest post."""

from collections.abc import Iterator

import numpy as np

from moodgraph.arrays import Flags, Ints


def length_groups(
    sizes: Ints, most_tokens: int, most_posts: int | None = None, most_padding: int | None = None
) -> Iterator[Ints]:
    """Post numbers, shortest first, in groups that hold at most `most_tokens` once padded (or one post)."""
    order = np.argsort(sizes, kind="stable")
    ordered = np.maximum(sizes[order], 1)
    start, most_padding = 0, most_tokens if most_padding is None else most_padding
    while start < len(order):
        ahead = ordered[start : start + (most_posts or most_tokens // ordered[start])]
        padded = ahead * np.arange(1, len(ahead) + 1)
        fitting = (padded <= most_tokens) & (padded - ahead.cumsum() <= most_padding)
        count = max(int(fitting.sum()), 1)
        yield order[start : start + count]
        start += count


def windows(starts: Ints, lengths: Ints, width: int) -> tuple[Ints, Flags]:
    """Positions and mask, [posts, windows, tokens], of posts cut into equal windows of at most `width`.

    A post with fewer windows than others repeats its last, which a maximum over windows does not notice.
    """
    starts, lengths = starts[:, None, None], lengths[:, None, None]
    count = np.maximum(-(-lengths // width), 1)
    size = -(-lengths // count)
    inside = np.arange(max(size.max(), 1))
    offsets = np.minimum(np.arange(count.max())[:, None], count - 1) * size + inside
    mask = (inside < size) & (offsets < lengths)
    return np.where(mask, starts + offsets, 0), mask

"""What a clear emoji says about its post. The teacher reads emoji only by their names, and misses some."""

import numpy as np
import polars as pl
from corpus import SHARES

GLAD = "😀😃😄😁😊☺😍🥰😘🤩🥳🤗😎😋😻❤🧡💛💚💙💜💕💖💗💓💞💘👍👏🙌🎉🎊✨🌟🏆🫶"
UPSET = "😠😡🤬👿😤😞😔😟☹🙁😣😖😫😢😥😰😨😒🙄🤢🤮💔👎🖕💩🤡😾🤦"
# How likely a glad emoji is on a negative, a neutral and a positive post.
_LIKELIHOOD = np.array([0.3, 0.5, 1.0], np.float32)


def weighed_by_emoji(posts: pl.DataFrame) -> pl.DataFrame:
    """Alone, an emoji would call every post positive or negative. As evidence, it spares the neutral."""
    glad, upset = (posts["text"].str.contains(f"[{signs}]").to_numpy()[:, None] for signs in (GLAD, UPSET))
    shares = posts[SHARES].to_numpy() * np.where(glad & ~upset, _LIKELIHOOD, 1)
    shares *= np.where(upset & ~glad, _LIKELIHOOD[::-1], 1)
    return posts.with_columns(pl.DataFrame(shares / shares.sum(axis=1, keepdims=True), SHARES))
